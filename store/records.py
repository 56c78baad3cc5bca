"""The shared records. Each is one row of the table that it names, with the same fields."""

import re
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import ClassVar

_NAMESPACE = uuid.UUID("6f0b3c0e-5a43-4d0b-9d55-0c6e1f7a2b91")


def random_id() -> str:
    return uuid.uuid4().hex


def derived_id(*parts: str) -> str:
    """An id that every device works out alike, so that one import made twice is one."""
    return uuid.uuid5(_NAMESPACE, "\0".join(parts)).hex


def is_public_id(name: str) -> bool:
    """The ISIC archive's and HAM10000's ids hold in any table; others only in their own."""
    return re.fullmatch(r"(IL|IP|ISIC|HAM)_[0-9]{7}", name, re.IGNORECASE) is not None


def now() -> str:
    """The wall time, for people to read. It never orders anything."""
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True)
class Record:
    table: ClassVar[str]
    id: str


@dataclass(frozen=True)
class Patient(Record):
    table = "patients"
    code: str
    initials: str | None = None
    birth_year: int | None = None
    alias_of: str | None = None


@dataclass(frozen=True)
class Lesion(Record):
    table = "lesions"
    patient: str | None = None
    site: str | None = None
    alias_of: str | None = None
    source_id: str | None = None  # this and the next two are a collection's own
    source_patient: str | None = None
    fold: int | None = None


@dataclass(frozen=True)
class Capture(Record):
    table = "captures"
    image: str  # SHA-256 of the file
    lesion: str | None = None  # None while it waits, unassigned
    covered: bool = False  # by its lesion's diagnosis: not an old baseline, not the scar
    taken_at: str | None = None
    clinician: str | None = None
    device: str | None = None
    light_mode: str | None = None
    magnification: float | None = None
    mm_per_pixel: float | None = None
    collection: str | None = None  # this and the rest are for imported images
    name: str | None = None
    credit: str | None = None
    licence: str | None = None
    age: str | None = None
    sex: str | None = None


@dataclass(frozen=True)
class Diagnosis(Record):
    """A lesion's diagnosis; `id` is the lesion's."""

    table = "diagnoses"
    diagnosis: str
    malignancy: str
    confirmed_by: str | None  # None is one clinician's impression
    source_words: str | None = None
    subtype: str | None = None


@dataclass(frozen=True)
class Border(Record):
    """A border that a person drew, which is never recomputed; `id` is the capture's."""

    table = "borders"
    mask: str  # SHA-256 of the mask file


@dataclass(frozen=True)
class Showing(Record):
    """What a clinician was shown for a capture."""

    table = "showings"
    capture: str
    weights: str  # JSON
    cases: str  # JSON: [capture id, distance] for each, nearest first


@dataclass(frozen=True)
class Judgement(Record):
    """One clinician's word on whether a case looks like a capture."""

    table = "judgements"
    capture: str
    compared_with: str
    similar: bool


@dataclass(frozen=True)
class Adoption(Record):
    """The weights in use; `id` is the ranking's name."""

    table = "adoptions"
    weights: str | None  # JSON, or None for the shipped ones, as in the next
    previous: str | None
    reason: str
    evidence: int  # how many cases and judgements there were
    rolled_back: bool = False
