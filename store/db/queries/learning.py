"""Reading clinicians' judgements, for the refit and for export."""

from typing import NamedTuple

from store.db.database import Store


class JudgedPair(NamedTuple):
    """A capture and a case that a clinician has called similar or not."""

    capture: str
    person: str  # whose the capture is; where nobody knows, its lesion or the capture itself
    case: str
    similar: bool


def count_judgements(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM judgements WHERE NOT withdrawn"))


def latest_judgements(store: Store) -> list[JudgedPair]:
    """Return the standing judgements of every capture that is not discarded, latest first."""
    sql = """
        SELECT capture,
            coalesce(patients.root, lesions.source_patient, lesions.id, capture),
            compared_with, similar
        FROM judgements JOIN captures ON captures.id = capture
        LEFT JOIN lesions AS filed ON filed.id = captures.lesion
        LEFT JOIN lesions ON lesions.id = filed.root
        LEFT JOIN patients ON patients.id = lesions.patient
        WHERE NOT discarded AND NOT judgements.withdrawn ORDER BY judgements.rowid DESC"""
    return [JudgedPair(*row) for row in store.rows(sql)]


class Origin(NamedTuple):
    """Where a capture comes from: one of the clinic's patients, a collection, or neither."""

    patient: str | None  # the root
    in_collection: bool
    public_name: str | None  # its file's name, if it is of a collection


def origin_of(store: Store, capture: str) -> Origin:
    sql = """
        SELECT patients.root, captures.collection NOT NULL AND lesions.id NOT NULL, captures.name
        FROM captures
        LEFT JOIN lesions AS filed ON filed.id = captures.lesion
        LEFT JOIN lesions ON lesions.id = filed.root
        LEFT JOIN patients ON patients.id = lesions.patient WHERE captures.id = ?"""
    patient, imported, name = next(iter(store.rows(sql, capture)), (None, False, None))
    is_public = bool(imported) and patient is None
    return Origin(patient, is_public, name if is_public else None)
