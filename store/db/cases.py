"""The cases: the captures that a confirmed diagnosis covers."""

import json
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

from pipeline.network.model import Model, signature_version
from store.db.database import Store
from store.ids import is_public_id, random_id

_WITH_SIGNATURES = "cases LEFT JOIN signatures AS s ON s.capture = cases.capture AND version = ?"


class Case(NamedTuple):
    """A capture that a confirmed diagnosis covers.

    It is a tuple because that is ten times as fast to make as a frozen dataclass, and an atlas
    may load 100,000.
    """

    capture: str
    image: str
    name: str | None
    collection: str | None
    credit: str | None
    licence: str | None
    age: str | None
    sex: str | None
    lesion: str
    source_id: str | None
    source_patient: str | None
    site: str | None
    fold: int | None
    patient: str | None
    diagnosis: str
    malignancy: str
    confirmed_by: str
    subtype: str | None
    whole_field: bool
    skin_tone: str | None = None

    @property
    def person(self) -> str:
        """The patient's id. If the patient is unknown, the lesion's id stands in for it."""
        return self.patient or self.source_patient or self.lesion

    @property
    def identities(self) -> set[str]:
        """Names of its image, lesion and person. Cases that share one cannot test each other."""
        return {self.image, self.lesion, self.person, public_name(self.name) or self.image}


def public_name(file_name: str | None) -> str | None:
    """Return the ISIC archive's id of an image, or of the 2019 challenge's smaller copy of one."""
    stem = (file_name or "").partition(".")[0].upper().removesuffix("_DOWNSAMPLED")
    return stem if is_public_id(stem) else None


def lesions_by_public_name(store: Store) -> dict[str, str]:
    """Map the public name of each imported image, such as ISIC_0000001, to its lesion."""
    rows = store.db.execute(
        "SELECT name, lesion FROM captures WHERE name NOT NULL AND lesion NOT NULL"
    )
    return {public: lesion for name, lesion in rows if (public := public_name(name))}


@dataclass(frozen=True)
class Revision:
    """A mark that changes whenever the cases may have changed."""

    era: tuple[str, str | None]  # the signatures' version and the last erasure or lost image
    serial: int  # within an era, only the lesions touched since a serial differ


def revision(store: Store) -> Revision:
    era = (signature_version(store.model), store.setting("last_loss"))
    return Revision(era, store.value("SELECT max(serial) FROM touched") or 0)


def begin_era(store: Store) -> None:
    """Note that something was erased or lost, so that every loaded atlas is read anew."""
    store.set_setting("last_loss", random_id())


def touched_since(store: Store, serial: int) -> list[str]:
    """Return the lesions whose cases may have changed since this serial of a `Revision`."""
    return store.column("SELECT lesion FROM touched WHERE serial > ?", serial)


def read_cases(
    store: Store, model: Model | None, lesions: Sequence[str] | None = None
) -> Generator[tuple[Case, bytes | None]]:
    """Yield every case, or the cases of some lesions, each with its signature by this model.

    Until it is exhausted or closed, this thread sees no later write and can make none.
    """
    columns = ", ".join(name if name == "whole_field" else f"cases.{name}" for name in Case._fields)
    sql = f"SELECT {columns}, signature FROM {_WITH_SIGNATURES} WHERE {_of(lesions)}"
    with closing(store.db.execute(sql, [signature_version(model), json.dumps(lesions)])) as rows:
        for row in rows:
            yield Case._make(row[:-1]), row[-1]


def undescribed(
    store: Store, model: Model | None, lesions: Sequence[str] | None = None
) -> list[str]:
    """Return the captures of the cases that have no signature by this model."""
    sql = f"SELECT cases.capture FROM {_WITH_SIGNATURES} WHERE s.capture IS NULL AND {_of(lesions)}"
    return store.column(sql, signature_version(model), json.dumps(lesions))


def _of(lesions: Sequence[str] | None) -> str:
    return "? NOT NULL" if lesions is None else "lesion IN (SELECT value FROM json_each(?))"


def count_by(store: Store, *columns: str) -> list[Counter[Any]]:
    """Count, for each of these fields of `Case`, how many cases have each value."""
    names, counts = ", ".join(columns), [Counter[Any]() for _ in columns]
    sql = f"SELECT {names}, count(*) FROM {_WITH_SIGNATURES} GROUP BY {names}"
    for *values, number in store.rows(sql, signature_version(store.model)):
        for count, value in zip(counts, values, strict=True):
            count[value] += number
    return counts
