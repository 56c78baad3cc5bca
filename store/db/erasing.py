"""Which changes an erasure reaches, and which records a room must keep from it.

An erasure lists the patients, lesions and captures that the eraser saw under one name. Meanwhile
another room may have parted a wrong merge, or filed a photograph under someone else. When that room
hears of the erasure, it writes a reprieve for those records before it blanks anything. Every
device then takes their content back from that room's copy, and an administrator is asked.
"""

import json
from collections.abc import Iterator

from store.db.change import COLUMNS, Change
from store.db.database import Store
from store.db.queries import patients
from store.db.records import Capture, Erasure, Lesion, Patient, Record, Reprieve
from store.ids import derived_id

_MARKERS = (Erasure.table, Reprieve.table)


def is_erased(store: Store, change: Change) -> bool:
    """Tell whether the content of a change must go.

    An erasure reaches the changes that it lists, and the other changes to its records unless they
    are clinical work. Version 0.3.0 listed no changes, so its erasures reach all of its own work.
    """
    if change.kind in _MARKERS:
        return False
    sql = """SELECT 1 FROM erased WHERE id IN (?1, ?2, ?3)
        AND (id = ?1 OR NOT ?4 OR (old AND ?5))
        AND NOT EXISTS (SELECT 1 FROM spared
            WHERE spared.id IN (?2, ?3) AND spared.erasure = erased.erasure)"""
    record = change.record
    return bool(
        store.value(sql, change.id, change.subject, record.owner, record.clinical, change.is_old)
    )


def note_marker(store: Store, change: Change) -> None:
    """Enter the ids that an erasure or a reprieve lists in the table `erased` or `spared`."""
    marker = change.record
    if isinstance(marker, Reprieve):
        sql = "INSERT OR IGNORE INTO spared SELECT value, ? FROM json_each(?)"
        store.run(sql, marker.erasure, json.dumps(marker.subjects.split()))
    elif isinstance(marker, Erasure):
        sql = "INSERT OR IGNORE INTO erased SELECT value, ?, ?, ? FROM json_each(?)"
        for ids, are_records in (marker.subjects, True), (marker.changes, False):
            store.run(sql, marker.id, are_records, change.is_old, json.dumps(ids.split()))


def reached_by(store: Store, erasure: Erasure) -> list[Change]:
    """Return the changes whose content must go now that this erasure has been noted."""
    ids = [*erasure.subjects.split(), *erasure.changes.split()]
    return [change for change in changes_concerning(store, ids) if is_erased(store, change)]


def changes_concerning(store: Store, ids: list[str]) -> list[Change]:
    """Return the changes with these ids, and those to these records or to what they own."""
    sql = f"""SELECT {COLUMNS} FROM changes
        WHERE (id = ?1 OR subject = ?1 OR owner = ?1) AND content NOT NULL"""
    rows = {row[0]: row for each in ids for row in store.rows(sql, each)}
    return [Change(*rows[key]) for key in sorted(rows)]


def reprieves_needed(store: Store, marker: Change) -> Iterator[Reprieve]:
    """Yield a reprieve for each record that an administrator must be asked about."""
    erasure = marker.record
    assert isinstance(erasure, Erasure)
    listed = {*erasure.subjects.split()}
    unseen = _unseen_moves(store, marker, erasure)
    doubted = _doubted_patients(store, erasure, unseen)
    for change in unseen:
        if isinstance(change.record, Capture):
            doubted[change.subject] = [change.subject]
        elif isinstance(change.record, Lesion):
            sql = "SELECT id FROM captures WHERE lesion = ?"
            doubted[change.subject] = [change.subject, *store.column(sql, change.subject)]
    kept: set[str] = set()
    for about, records in doubted.items():
        subjects = (listed & {*records}) - kept
        kept |= subjects
        is_spared = "SELECT 1 FROM spared WHERE id = ? AND erasure = ?"
        if not all(store.value(is_spared, each, erasure.id) for each in subjects):
            key = derived_id("reprieve", erasure.id, about)
            yield Reprieve(key, erasure.id, about, " ".join(sorted(subjects)))
    for twin in _twins(store, listed - kept, listed):
        key = derived_id("reprieve", erasure.id, twin)
        if not store.get(Reprieve, key):
            yield Reprieve(key, erasure.id, twin, "")


def _twins(store: Store, erased: set[str], listed: set[str]) -> list[str]:
    """Return the patients who may be the erased person too, though the erasure does not list them.

    They have the same code, or were merged with that person out of the eraser's sight.
    """
    sql = """SELECT DISTINCT twin.id FROM json_each(?) CROSS JOIN patients AS own ON own.id = value
        JOIN patients AS twin ON twin.code = own.code OR twin.root = own.root ORDER BY 1"""
    return [twin for twin in store.column(sql, json.dumps([*erased])) if twin not in listed]


def _unseen_moves(store: Store, marker: Change, erasure: Erasure) -> list[Change]:
    """Return the changes that say whose an erased record is, and that the eraser had not seen."""
    sql = (
        f"SELECT {COLUMNS} FROM changes WHERE subject = ? AND content NOT NULL AND kind IN (?,?,?)"
    )
    tables = Patient.table, Lesion.table, Capture.table
    rows = (row for each in erasure.subjects.split() for row in store.rows(sql, each, *tables))
    moves = [change for change in (Change(*row) for row in rows) if _is_move(change)]
    moves.sort(key=lambda change: tables.index(change.kind))
    if not marker.is_old:
        seen = {*erasure.changes.split()}
        return [change for change in moves if change.id not in seen]
    # Version 0.3.0 did not list what it had seen. It cannot have seen what a later version wrote,
    # what has never been on a stick, or what was done after the erasure.
    on_a_stick = "SELECT 1 FROM changes JOIN bundled ON change = changes.rowid WHERE id = ?"
    return [
        change
        for change in moves
        if not change.is_old
        or not store.value(on_a_stick, change.id)
        or change.said["time"] > marker.said["time"]
        or _is_ahead_of_eraser(store, change, marker)
    ]


def _is_ahead_of_eraser(store: Store, change: Change, marker: Change) -> bool:
    """Tell whether an old move put a record where the eraser cannot have seen it."""
    listed = marker.said["record"]["subjects"].split()
    record: Record | None = store.get(type(change.record), change.subject)
    if change.writer == marker.writer:
        return False
    if isinstance(record, Capture):
        # An erasure of a patient lists the lesion of every capture that it lists.
        return len(listed) > 1 and (record.lesion or record.overview_of) not in listed
    if isinstance(record, Patient):
        # An erasure lists several patients only if they were merged.
        roots = store.column(
            "SELECT DISTINCT root FROM patients WHERE id IN (SELECT value FROM json_each(?))",
            json.dumps(listed),
        )
        return len(roots) > 1 and record.alias_of is None
    return False


def _is_move(change: Change) -> bool:
    """Tell whether a change merges, parts, renames, refiles or brings back its record."""
    fields = {*change.said.get("fields", ())}
    if isinstance(change.record, Patient):
        return bool(fields & {"alias_of", "code"})
    if isinstance(change.record, Capture):
        return "lesion" in fields or ("discarded" in fields and not change.record.discarded)
    return "patient" in fields


def _doubted_patients(store: Store, erasure: Erasure, unseen: list[Change]) -> dict[str, list[str]]:
    """Map each listed patient who may not be the person named to all of that patient's records."""
    moves = [change for change in unseen if change.kind == Patient.table]
    if not moves and not _may_have_been_parted(store, erasure):
        return {}
    sql = "SELECT id, root FROM patients WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
    roots = dict(store.rows(sql, json.dumps(erasure.subjects.split())))
    named = erasure.patient or _never_merged(store, list(roots))
    named_root = roots.get(named)
    renamed = any("code" in c.said["fields"] and roots.get(c.subject) == named_root for c in moves)
    # If it has been merged into a record that is not listed, its data may be that patient's.
    is_sure = named_root in roots and not renamed
    return {
        root: patients.everything_of(store, root)
        for root in roots.values()
        if not (is_sure and root == named_root)
    }


def _may_have_been_parted(store: Store, erasure: Erasure) -> bool:
    """Tell whether a listed patient has an unseen change that can no longer be read.

    A parting is written on the record that leaves. If another erasure has taken that record, the
    parting has gone with it, though the other patient is still here.
    """
    sql = """SELECT id FROM changes WHERE subject IN (SELECT value FROM json_each(?))
        AND kind = 'patients' AND content IS NULL"""
    blank = store.column(sql, json.dumps(erasure.subjects.split()))
    return bool({*blank} - {*erasure.changes.split()})


def _never_merged(store: Store, listed: list[str]) -> str | None:
    """Return the record that an erasure by 0.3.0 named: the one that the rest were merged into."""
    sql = """SELECT 1 FROM changes WHERE subject = ? AND kind = 'patients'
        AND json_extract(content, '$.record.alias_of') NOT NULL"""
    found = [patient for patient in listed if not store.value(sql, patient)]
    return found[0] if len(found) == 1 else None
