"""Queries about lesions. Merged lesions are `parts`, which are shown under one `root`."""

from collections import defaultdict
from string import ascii_lowercase

from store.db.change import COLUMNS, Change
from store.db.database import Store
from store.db.queries.photographs import Grade
from store.db.records import Capture, Diagnosis, Impression, Lesion, LesionRecord, Pin, Report

_PARTS = "(SELECT id FROM lesions WHERE root = ?1)"
_OF_PATIENT = "patient IN (SELECT id FROM patients WHERE root = ?1)"
# A pin counts while its photograph is an overview of the lesion's own patient, and not discarded.
_PIN_COUNTS = """EXISTS (SELECT 1 FROM captures
    CROSS JOIN patients AS shown ON shown.id = overview_of
    CROSS JOIN lesions AS pinned ON pinned.id = pins.lesion
    CROSS JOIN patients AS own ON own.id = pinned.patient
    WHERE captures.id = pins.overview AND NOT discarded AND shown.root = own.root)"""


def root(store: Store, lesion: str | None) -> Lesion:
    """Return the lesion, or the lesion that it has been merged into."""
    return store.need(Lesion, store.value("SELECT root FROM lesions WHERE id = ?", lesion))


def parts(store: Store, lesion: str) -> list[Lesion]:
    """Return a root, and then the lesions that are merged into it."""
    return store.select(Lesion, "root = ?1 ORDER BY id != ?1, number, id", lesion)


def all_of_patient(store: Store, patient: str) -> list[Lesion]:
    """Return every lesion of a patient's root in order, merged parts included."""
    return store.select(Lesion, f"{_OF_PATIENT} ORDER BY number, id", patient)


def labels(store: Store, patient: str) -> dict[str, str]:
    """Map every lesion of a patient's root to its label, in order.

    A label is the lesion's number, with a letter if two rooms gave out the same number.
    """
    by_number = defaultdict(list)
    sql = f"SELECT id, number FROM lesions WHERE {_OF_PATIENT} ORDER BY number, id"
    for lesion, number in store.rows(sql, patient):
        by_number[number].append(lesion)
    found = {}
    for number, lesions in by_number.items():
        for place, lesion in enumerate(lesions):
            turns, letter = divmod(place, len(ascii_lowercase))
            suffix = ascii_lowercase[letter] * (turns + 1) if len(lesions) > 1 else ""
            found[lesion] = f"{number}{suffix}"
    return found


def roots_of_patient(store: Store, patient: str) -> set[str]:
    return {*store.column(f"SELECT root FROM lesions WHERE {_OF_PATIENT}", patient)}


def highest_number(store: Store, patient: str) -> int:
    return int(store.value(f"SELECT max(number) FROM lesions WHERE {_OF_PATIENT}", patient) or 0)


def holds_anything(store: Store, lesion: str) -> bool:
    """Tell whether a root has a photograph, a place, a pin or any clinical work."""
    sql = f"""SELECT 1 FROM captures WHERE lesion IN {_PARTS} AND NOT discarded
        UNION ALL SELECT 1 FROM lesions WHERE root = ?1 AND site NOT NULL
        UNION ALL SELECT 1 FROM changes WHERE owner IN {_PARTS} AND kind NOT IN ('events', 'pins')
        UNION ALL SELECT 1 FROM pins WHERE lesion IN {_PARTS} AND {_PIN_COUNTS}
        UNION ALL SELECT 1 FROM changes WHERE subject IN {_PARTS} AND kind != 'lesions'"""
    return bool(store.value(sql, lesion))


def captures(store: Store, lesion: str) -> list[Capture]:
    """Return a root's photographs that are not discarded, earliest first."""
    return store.select(Capture, f"lesion IN {_PARTS} AND NOT discarded ORDER BY taken_at", lesion)


def last_capture(store: Store, lesion: str) -> Capture | None:
    """Return the best photograph of the last day on which a root could be seen in one."""
    grade = f"coalesce((SELECT grade FROM grades WHERE capture = captures.id), {Grade.GOOD:d})"
    where = f"""lesion IN {_PARTS} AND NOT discarded ORDER BY {grade} > {Grade.NO_LESION:d} DESC,
        coalesce(day, substr(taken_at, 1, 10)) DESC, {grade} DESC, taken_at DESC LIMIT 1"""
    return next(iter(store.select(Capture, where, lesion)), None)


def pins_of_patient(store: Store, patient: str) -> list[Pin]:
    """Return the pins of a patient's root, those on the latest overview last."""
    where = f"""lesion IN (SELECT id FROM lesions WHERE {_OF_PATIENT}) AND {_PIN_COUNTS}
        ORDER BY (SELECT taken_at FROM captures WHERE id = overview), id"""
    return store.select(Pin, where, patient)


def case_captures(store: Store, lesion: str) -> set[str]:
    """Return the ids of a root's photographs that are in the atlas."""
    return {*store.column("SELECT capture FROM cases WHERE lesion = ?", lesion)}


def records[R: LesionRecord](store: Store, kind: type[R], lesion: str) -> list[R]:
    """Return the specimens, reports or other records of this kind that a root's parts have."""
    return store.select(kind, f"lesion IN {_PARTS} ORDER BY id", lesion)


def impression(store: Store, lesion: str) -> Impression | None:
    """Return the gravest impression that stands for any of a root's parts."""
    found = store.select(Impression, f"id IN {_PARTS} AND NOT withdrawn ORDER BY id", lesion)
    return max(found, key=lambda each: each.precedence, default=None)


def diagnosis(store: Store, lesion: str) -> Report | Diagnosis | None:
    """Return the report or other confirmed diagnosis that holds for a root."""
    for reported, diagnosed in store.rows(
        "SELECT reported, diagnosed FROM lesions WHERE id = ?", lesion
    ):
        return store.get(Report, reported) if reported else store.get(Diagnosis, diagnosed)
    return None


def is_disputed(store: Store, lesion: str) -> bool:
    """Tell whether two rooms gave a root different diagnoses, and nobody has chosen yet."""
    return bool(store.value("SELECT disputed FROM lesions WHERE id = ?", lesion))


def last_change(store: Store, kind: type[Report | Diagnosis], record: str) -> str | None:
    """Return the id of the change that a report or diagnosis now comes from."""
    change: str | None = store.value(f"SELECT change FROM {kind.table} WHERE id = ?", record)
    return change


def changes(store: Store, part: str) -> list[Change]:
    """Return the changes to one lesion and to the work on it, without its audit trail or pins."""
    rest = "AND content NOT NULL AND kind NOT IN ('events', 'pins')"
    sql = f"""SELECT {COLUMNS} FROM statements WHERE owner = ?1 {rest}
        UNION SELECT {COLUMNS} FROM changes WHERE subject = ?1 {rest}"""
    return [Change(*row) for row in store.rows(sql, part)]
