"""Queries about the work that waits for a clinic: what is open, and the lists of it.

What makes a specimen awaited or a finding untreated is written here once, for the lists, a lesion's
record and the register alike. Neither condition looks at another part of a merged lesion, so no
merge takes anything off a list. Whether a follow-up is fulfilled is kept by `projections`.
"""

from dataclasses import dataclass
from typing import Any

from store.db.database import Store
from store.db.records import FollowUp, Specimen

_IS_REPORTED = "EXISTS (SELECT 1 FROM reports WHERE reports.id = specimen.id AND NOT withdrawn)"
_IS_AWAITED = f"NOT specimen.cancelled AND NOT {_IS_REPORTED}"
_COUNTS = f"(NOT specimen.cancelled OR {_IS_REPORTED})"

# Each melanoma or involved margin that no later operation has answered, closed or not.
_FINDINGS = f"""SELECT reports.id, reports.lesion, reports.change, taken.day, taken.number
    FROM reports LEFT JOIN specimens AS taken USING (id)
    WHERE NOT withdrawn AND (diagnosis = 'melanoma' OR margins = 'involved') AND NOT EXISTS (
        SELECT 1 FROM specimens AS specimen
        WHERE specimen.lesion = reports.lesion AND specimen.procedure = 're-excision' AND {_COUNTS}
            AND (specimen.day > taken.day
                OR specimen.day = taken.day AND taken.procedure IS NOT 're-excision'))
    UNION ALL SELECT id, id, change, NULL, NULL FROM diagnoses
    WHERE diagnosis = 'melanoma' AND confirmed_by != 'histopathology' AND NOT EXISTS (
        SELECT 1 FROM specimens AS specimen WHERE specimen.lesion = diagnoses.id AND {_COUNTS})"""
_IS_CLOSED = (
    "EXISTS (SELECT 1 FROM closures WHERE closures.id = found.id AND finding = found.change)"
)

_PARTS = "(SELECT id FROM lesions WHERE root = ?1)"
_PATIENT = "CROSS JOIN patients ON patients.id = part.patient"
_HELD = """SELECT id FROM captures WHERE lesion IN gone
    UNION SELECT id FROM captures WHERE overview_of IN gone
    UNION SELECT captures.id FROM lesions CROSS JOIN captures ON lesion = lesions.id
        WHERE patient IN gone"""
# Lesions that are erased, or whose patient is, and on which another room did work meanwhile.
_LEFTOVERS = """SELECT id
    FROM (SELECT id FROM gone UNION SELECT id FROM lesions WHERE patient IN gone) AS lost
    WHERE EXISTS (
            SELECT 1 FROM changes WHERE owner = lost.id AND kind NOT IN ('events', 'showings',
                'judgements', 'pins'))
        OR EXISTS (SELECT 1 FROM changes WHERE subject = lost.id AND content NOT NULL
            AND kind IN ('diagnoses', 'impressions', 'decisions'))
        OR EXISTS (SELECT 1 FROM lesions WHERE id = lost.id AND site NOT NULL
            AND NOT EXISTS (SELECT 1 FROM captures WHERE lesion = lost.id))"""

# Each gives the fields of `Item`, most pressing first.
_LISTS = {
    "histology": f"""SELECT 'specimen', specimen.id, part.root, day, specimen.number
        FROM specimens AS specimen CROSS JOIN lesions AS part ON part.id = specimen.lesion
        {_PATIENT} WHERE {_IS_AWAITED} ORDER BY day, specimen.id""",
    "treatment": f"""SELECT 'finding', found.id, part.root, day, found.number
        FROM ({_FINDINGS}) AS found CROSS JOIN lesions AS part ON part.id = found.lesion {_PATIENT}
        WHERE NOT {_IS_CLOSED} ORDER BY day, found.id""",
    "due": f"""SELECT 'follow-up', follow_up.id, part.root, due, NULL
        FROM follow_ups AS follow_up CROSS JOIN lesions AS part ON part.id = follow_up.lesion
        {_PATIENT} WHERE due <= :today AND NOT cancelled AND fulfilled_by IS NULL
        ORDER BY due, follow_up.id""",
    "unassigned": """SELECT 'capture', id, NULL, taken_at, NULL FROM captures
        WHERE lesion IS NULL AND discarded = 0 AND overview_of IS NULL ORDER BY taken_at DESC""",
    "stable": f"""SELECT 'lesion', part.id, part.id, followed_from, NULL
        FROM lesions AS part {_PATIENT}
        WHERE followed_from NOT NULL AND reported IS NULL AND diagnosed IS NULL AND NOT EXISTS (
            SELECT 1 FROM lesions CROSS JOIN specimens ON specimens.lesion = lesions.id
            WHERE lesions.root = part.id AND NOT cancelled) ORDER BY followed_from""",
    "conflicts": f"""SELECT 'reprieve', id, NULL, NULL, NULL FROM reprieves
            WHERE NOT settled AND about NOT IN ({_HELD})
                AND EXISTS (SELECT 1 FROM changes WHERE subject = about AND content NOT NULL
                    AND kind IN ('patients', 'lesions', 'captures'))
        UNION ALL SELECT 'patient', min(root), NULL, NULL, NULL FROM patients
            GROUP BY code HAVING min(root) != max(root)
        UNION ALL SELECT 'lesion', part.id, part.id, NULL, NULL FROM lesions AS part {_PATIENT}
            WHERE disputed
        UNION ALL SELECT 'imported', id, NULL, NULL, NULL FROM lesions
            WHERE disputed AND patient IS NULL
        UNION ALL SELECT 'capture', id, NULL, taken_at, NULL FROM captures WHERE id IN ({_HELD})
        UNION ALL SELECT 'leftover', id, NULL, NULL, NULL FROM ({_LEFTOVERS})""",
    "discarded": """SELECT 'capture', id, NULL, taken_at, NULL FROM captures
        WHERE discarded ORDER BY taken_at DESC""",
}
NAMES = tuple(_LISTS)


@dataclass(frozen=True)
class Item:
    """One entry of a work list."""

    kind: str  # of record
    id: str
    lesion: str | None  # the root of its lesion, if that is a patient's
    day: str | None  # an ISO date or time
    specimen: str | None  # its number


@dataclass(frozen=True)
class Finding:
    """A melanoma or an involved margin that no later operation has answered."""

    id: str  # of the report, or of the diagnosis
    lesion: str  # the part that it belongs to
    change: str  # the version of it that stands
    closed: bool


def items(store: Store, name: str, today: str, most: int, skipped: int = 0) -> list[Item]:
    """Return one stretch of a work list."""
    sql = f"{_LISTS[name]} LIMIT :most OFFSET :skipped"
    return [Item(*row) for row in _rows(store, sql, today=today, most=most, skipped=skipped)]


def count(store: Store, name: str, today: str, most: int) -> int:
    """Count the entries of a work list, but no further than `most`."""
    sql = f"SELECT count(*) FROM ({_LISTS[name]} LIMIT :most)"
    return int(_rows(store, sql, today=today, most=most)[0][0])


def _rows(store: Store, sql: str, **values: object) -> list[Any]:
    return store.db.conn.execute(sql, values).fetchall()


def awaited_days(store: Store) -> dict[str, int]:
    """Count the awaited specimens of each day, latest first."""
    sql = f"SELECT day, count(*) FROM ({_LISTS['histology']}) GROUP BY 1 ORDER BY 1 DESC"
    return dict(store.rows(sql))


def awaited_on(store: Store, day: str) -> list[Item]:
    """Return the awaited specimens that were taken on this day, or are planned for it."""
    sql = f"SELECT * FROM ({_LISTS['histology']}) WHERE day = ? ORDER BY number, id"
    return [Item(*row) for row in store.rows(sql, day)]


def count_awaited_since(store: Store, day: str) -> int:
    """Count the awaited specimens that were taken before this day."""
    return int(store.value(f"SELECT count(*) FROM ({_LISTS['histology']}) WHERE day < ?", day))


def awaited(store: Store, lesion: str) -> list[Specimen]:
    """Return a root's awaited specimens, earliest first."""
    sql = f"""SELECT {", ".join(Specimen.columns())} FROM specimens AS specimen
        WHERE lesion IN {_PARTS} AND {_IS_AWAITED} ORDER BY day, id"""
    return [Specimen(*row) for row in store.rows(sql, lesion)]


def last_specimen_number(store: Store) -> str | None:
    """Return the number of the specimen that was last recorded or corrected on this device."""
    sql = """SELECT number FROM specimens CROSS JOIN changes ON changes.id = change
        WHERE number NOT NULL AND writer = ? ORDER BY counter DESC LIMIT 1"""
    number: str | None = store.value(sql, store.device)
    return number


def follow_ups(store: Store, lesion: str) -> list[tuple[FollowUp, str | None]]:
    """Return a root's follow-ups, earliest first, each with the capture that fulfils it, if any."""
    columns = ", ".join(f"follow_up.{name}" for name in FollowUp.columns())
    sql = f"""SELECT {columns}, fulfilled_by FROM lesions AS part
        CROSS JOIN follow_ups AS follow_up ON follow_up.lesion = part.id
        WHERE part.root = ? ORDER BY due, follow_up.id"""
    return [(FollowUp(*row[:-1]), row[-1]) for row in store.rows(sql, lesion)]


def findings(store: Store, part: str) -> list[Finding]:
    """Return the findings of one lesion, without those of any that is merged with it."""
    sql = f"""SELECT id, lesion, change, {_IS_CLOSED} FROM ({_FINDINGS}) AS found
        WHERE lesion = ? ORDER BY day, id"""
    return [Finding(*row) for row in store.rows(sql, part)]


def is_held(store: Store, capture: str) -> bool:
    """Tell whether a capture is filed under a patient or lesion that has been erased."""
    return bool(store.value(f"SELECT 1 FROM ({_HELD}) WHERE id = ?", capture))


def is_leftover(store: Store, lesion: str) -> bool:
    """Tell whether work on this lesion has outlived the erasure of its patient."""
    return bool(store.value(f"SELECT 1 FROM ({_LEFTOVERS}) WHERE id = ?", lesion))
