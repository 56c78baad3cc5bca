"""The facts that the clinic's figures are counted from. Only its own patients have a part in them.

A fact names a lesion by its root, and has a day and a clinician by which it can be left out.
"""

import json
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from store.db.change import IMPORT
from store.db.database import Store

_LISTED = "(SELECT value FROM json_each(?1))"
_OWN = "CROSS JOIN patients ON patients.id = part.patient"
_TAKEN = "captures WHERE taken_at NOT NULL AND NOT discarded"
_DAY = "coalesce(captures.day, date(taken_at, 'localtime'))"


def _author(table: str, wanted: bool) -> str:
    """Return SQL for the clinician who made a row of this table, whoever has corrected it.

    That takes a look into the log for each row, so it is left out unless it is `wanted`.
    """
    select = f"SELECT json_extract(content, '$.clinician') FROM {{}} WHERE subject = {table}.id"
    made = f"{select.format('changes')} AND kind = '{table}' AND supersedes = '[]'"
    carried = f"{select.format('carried')} AND kind = '{table}' ORDER BY counter"
    return f"coalesce(({made}), ({carried}))" if wanted else "NULL"


class Photographed(NamedTuple):
    """What one clinician photographed on one day."""

    lesions: list[str]  # one for each photograph
    day: str
    clinician: str | None


class Operation(NamedTuple):
    """A specimen that is not cancelled, or that has a report."""

    lesion: str
    day: str
    clinician: str | None
    id: str
    procedure: str | None
    is_reported: bool


class Histology(NamedTuple):
    """The gravest standing report of a lesion."""

    diagnosis: str
    malignancy: str
    invasion: str | None
    breslow_mm: float | None
    is_disputed: bool


class Booked(NamedTuple):
    """A follow-up."""

    lesion: str
    day: str  # on which it is due
    clinician: str | None
    cancelled: bool
    done_on: str | None


class Said(NamedTuple):
    """One version of an impression or a report, or a first impression."""

    clinician: str
    time: str
    diagnosis: str
    malignancy: str
    withdrawn: bool = False  # for a first impression, its photograph is discarded
    day: str = ""  # of the photograph, for a first impression

    @property
    def is_imported(self) -> bool:
        """Whether an import wrote it, so that its time says nothing."""
        return self.clinician.startswith(IMPORT)


class Shown(NamedTuple):
    """The first ten that were shown for one of a confirmed lesion's photographs."""

    lesion: str
    day: str
    clinician: str | None
    capture: str
    diagnosis: str
    malignancy: str
    cases: str  # as in `Showing`


def photographs(store: Store) -> list[Photographed]:
    """Return the photographs that are filed under a lesion, and not discarded."""
    sql = "SELECT id, root FROM lesions NOT INDEXED WHERE +patient IN (SELECT id FROM patients)"
    roots = dict(store.rows(sql))
    taken = f"clinician, group_concat(lesion) FROM {_TAKEN}"
    sql = f"""SELECT day, {taken} AND day NOT NULL GROUP BY 1, 2
        UNION ALL SELECT {_DAY}, {taken} AND day IS NULL GROUP BY 1, 2"""
    found = (
        Photographed(list(filter(None, map(roots.get, (parts or "").split(",")))), day, clinician)
        for day, clinician, parts in store.rows(sql)
    )
    return [each for each in found if each.lesions]


def operations(store: Store, *, with_clinicians: bool) -> list[Operation]:
    """Return every specimen that counts, earliest first."""
    author = _author("specimens", with_clinicians)
    sql = f"""SELECT part.root, day, {author}, specimens.id, procedure, reports.id NOT NULL
        FROM specimens CROSS JOIN lesions AS part ON part.id = specimens.lesion {_OWN}
        LEFT JOIN reports ON reports.id = specimens.id AND NOT withdrawn
        WHERE NOT cancelled OR reports.id NOT NULL ORDER BY day, specimens.id"""
    return [Operation(*row) for row in store.rows(sql)]


def histology(store: Store) -> dict[str, Histology]:
    """Return the histology of each root that has a report."""
    sql = """SELECT root.id, diagnosis, malignancy, invasion, breslow_mm, root.disputed
        FROM reports CROSS JOIN lesions AS part ON part.id = reports.lesion
        CROSS JOIN lesions AS root ON root.id = part.root WHERE root.reported = reports.id"""
    return {row[0]: Histology(*row[1:]) for row in store.rows(sql)}


def follow_ups(store: Store, *, with_clinicians: bool) -> list[Booked]:
    sql = f"""SELECT part.root, due, {_author("follow_ups", with_clinicians)}, cancelled, {_DAY}
        FROM follow_ups CROSS JOIN lesions AS part ON part.id = follow_ups.lesion {_OWN}
        LEFT JOIN captures ON captures.id = fulfilled_by"""
    return [Booked(*row) for row in store.rows(sql)]


def versions(store: Store, table: str, subjects: Collection[str]) -> dict[str, list[Said]]:
    """Map each of these reports or impressions to all of its versions, earliest first."""
    fields = "'$.clinician', '$.time', '$.record.diagnosis', '$.record.malignancy'"
    select = f"SELECT subject, json_extract(content, {fields}, '$.record.withdrawn')"
    where = f"WHERE subject IN {_LISTED} AND kind = ?2 AND content NOT NULL"
    sql = f"{select} FROM changes {where} UNION ALL {select} FROM carried {where}"
    found = defaultdict(list)
    for subject, said in store.rows(sql, json.dumps([*subjects]), table):
        found[subject].append(Said(*json.loads(said)))
    return {subject: sorted(said, key=lambda each: each.time) for subject, said in found.items()}


def parts_of(store: Store, lesions: Collection[str]) -> dict[str, str]:
    """Map these roots, and the lesions that are merged into them, to their roots."""
    return dict(
        store.rows(f"SELECT id, root FROM lesions WHERE root IN {_LISTED}", json.dumps([*lesions]))
    )


def first_impressions(store: Store, lesions: Collection[str]) -> list[tuple[str, Said]]:
    """Return the first impressions of these roots' photographs, earliest first."""
    sql = f"""SELECT root, said.clinician, time, diagnosis, malignancy, discarded, {_DAY}
        FROM lesions CROSS JOIN captures ON captures.lesion = lesions.id
        CROSS JOIN first_impressions AS said ON capture = captures.id
        WHERE root IN {_LISTED} ORDER BY time"""
    return [(row[0], Said(*row[1:])) for row in store.rows(sql, json.dumps([*lesions]))]


def confirmed(store: Store) -> list[str]:
    """Return the roots that have a confirmed diagnosis."""
    sql = """SELECT id FROM lesions NOT INDEXED
        WHERE patient NOT NULL AND root = id AND coalesce(reported, diagnosed) NOT NULL"""
    return store.column(sql)


def first_showings(store: Store, lesions: Collection[str]) -> list[Shown]:
    """Return, for each of these roots, the first ten of its last case that was searched."""
    # The time of a showing is in the log, which is read only if the photograph has several.
    time = """SELECT json_extract(content, '$.time') FROM changes WHERE id = shown.change"""
    several = "SELECT count(*) > 1 FROM showings WHERE capture = own.capture"
    sql = f"""SELECT own.lesion, {_DAY}, clinician, own.capture, diagnosis, malignancy, shown.cases
        FROM cases AS own CROSS JOIN captures ON captures.id = own.capture
        CROSS JOIN showings AS shown ON shown.capture = own.capture
        WHERE own.lesion IN {_LISTED} AND instr(weights, '"by": "overall"')
        ORDER BY taken_at, iif(({several}), ({time}), NULL) DESC"""
    last = {row[0]: Shown(*row) for row in store.rows(sql, json.dumps([*lesions]))}
    return list(last.values())


def verdicts(store: Store, captures: Collection[str]) -> dict[str, tuple[str, str]]:
    """Return the diagnosis and malignancy of those of these captures that are still cases."""
    sql = f"SELECT capture, diagnosis, malignancy FROM cases WHERE capture IN {_LISTED}"
    return {row[0]: row[1:] for row in store.rows(sql, json.dumps([*captures]))}


def clinicians(store: Store) -> set[str]:
    """Return everyone who has taken a photograph, or recorded work that the figures count."""
    sql = f"""SELECT clinician FROM {_TAKEN}
        UNION SELECT {_author("specimens", True)} FROM specimens
        UNION SELECT {_author("follow_ups", True)} FROM follow_ups
        UNION SELECT clinician FROM first_impressions
        UNION SELECT json_extract(content, '$.clinician') FROM impressions
            CROSS JOIN changes ON subject = impressions.id AND kind = 'impressions'"""
    return {name for name in store.column(sql) if name and not name.startswith(IMPORT)}


def years(store: Store) -> list[str]:
    """Return the years that have a photograph or a specimen, latest first."""
    sql = f"""SELECT substr({_DAY}, 1, 4) FROM {_TAKEN}
        UNION SELECT substr(day, 1, 4) FROM specimens WHERE NOT cancelled ORDER BY 1 DESC"""
    return store.column(sql)


def by_code(store: Store, lesions: Collection[str]) -> list[str]:
    """Return each of these roots once, in the order of their patients' codes and their numbers."""
    sql = f"""SELECT part.id FROM lesions AS part {_OWN}
        WHERE part.id IN {_LISTED} AND part.root = part.id ORDER BY code, number, part.id"""
    return store.column(sql, json.dumps([*lesions]))
