"""The log of changes, through which every shared record is written.

The tables follow from the set of changes alone, so devices that hold the same set agree.
"""

import json
from dataclasses import replace
from typing import Any

from store.clock import now
from store.db import carrying, erasing, projections
from store.db.cases import begin_era
from store.db.change import COLUMNS, FORMAT, Change, heads, is_disputed, outcome, sha256
from store.db.database import Store
from store.db.migrations import UNFINISHED
from store.db.records import (
    HISTOPATHOLOGY,
    KINDS,
    Capture,
    Decision,
    Diagnosis,
    Erasure,
    Lesion,
    Record,
    Report,
)
from store.db.scrub import LOG_SHUFFLED
from store.ids import random_id

_ROW = f"({COLUMNS}, hash, owner, file) VALUES ({'?, ' * 11}?)"
_DEVICE = "Lesionary"  # stands for the clinician, in a change that no person asked for


def write(store: Store, record: Record, clinician: str, *, time: str | None = None) -> None:
    """Add or amend a record as this device's next change. Call it inside a transaction.

    Only a made-up past, such as the demo's, gives the `time`.
    """
    counter, predecessor = json.loads(store.setting("last_change") or "[0, null]")
    earlier = about(store, record.table, record.id)
    said: dict[str, Any] = {"format": FORMAT, "salt": random_id(), "clinician": clinician}
    said |= {"time": time or now(), "record": vars(record)}
    if earlier:
        said["depth"] = 1 + max(change.depth for change in earlier)
    if record.together is not None and earlier and (was := store.get(type(record), record.id)):
        said["fields"] = _amended_fields(was, record)
    content = json.dumps(said)
    change = Change(
        id=random_id(),
        writer=store.device,
        counter=counter + 1,
        predecessor=predecessor,
        supersedes=json.dumps([head.id for head in heads(earlier)]),
        kind=record.table,
        subject=record.id,
        content_hash=sha256(content),
        content=content,
    )
    store.set_setting("last_change", json.dumps([change.counter, change.hash]))
    apply(store, change)


def _amended_fields(was: Record, record: Record) -> list[str]:
    """Return the fields that differ, with those that must change along with them."""
    fields = {name for name, value in vars(was).items() if getattr(record, name) != value}
    if fields.intersection(record.together or ()):
        fields.update(record.together or ())
    fields.update([name for name, basis in record.depends.items() if basis in fields])
    return sorted(fields)


def apply(store: Store, change: Change) -> bool:
    """Take in a change, this device's or another's, at any time. Return whether it was new.

    A known change gets its content back if that had rotted here, or was erased and is reprieved.
    """
    if change.content and erasing.is_erased(store, change):
        change = replace(change, content=None)
    owner = change.record.owner if change.content else None
    sql = f"INSERT OR IGNORE INTO changes {_ROW}"
    is_new = bool(store.run(sql, *change.row, change.hash, owner, change.file))
    if is_new or (change.content and _mend(store, change, owner)):
        others = about(store, change.kind, change.subject, but=change.id)
        _settle(store, change.kind, change.subject, [*others, change])
        if change.content:
            _obey_marker(store, change)
    return is_new


def _mend(store: Store, change: Change, owner: str | None) -> bool:
    """Put back the content of a known change. Return whether it differed."""
    sql = """UPDATE changes SET content = ?1, owner = ?2, file = ?3
        WHERE id = ?4 AND content_hash = ?5 AND content IS NOT ?1"""
    if not store.run(sql, change.content, owner, change.file, change.id, change.content_hash):
        return False
    _forget_bundle_states(store, change)
    store.set_setting(LOG_SHUFFLED, 1)
    return True


def _obey_marker(store: Store, change: Change) -> None:
    """Act on an erasure or a reprieve. Any other change needs nothing more."""
    erasing.note_marker(store, change)
    if isinstance(change.record, Erasure):
        for reprieve in list(erasing.reprieves_needed(store, change)):
            write(store, reprieve, _DEVICE)
        _blank(store, erasing.reached_by(store, change.record))


def gaps(store: Store, after: int = 0) -> list[int]:
    """Return the places in the log of changes whose predecessor has not arrived."""
    sql = """SELECT rowid FROM changes AS own WHERE rowid > ? AND predecessor NOT NULL
        AND NOT EXISTS (SELECT 1 FROM changes WHERE writer = own.writer
            AND counter = own.counter - 1 AND hash = own.predecessor) ORDER BY rowid"""
    return store.column(sql, after)


def about(store: Store, table: str, subject: str, *, but: str = "") -> list[Change]:
    """Return every change to a record, with those that were carried over from 0.3.0."""
    sql = f"SELECT {COLUMNS} FROM statements WHERE subject = ? AND kind = ? AND id != ?"
    return [Change(*row) for row in store.rows(sql, subject, table, but)]


def history(store: Store, kind: type[Record], subject: str) -> list[Change]:
    """Return the changes to a record that have not been erased, earliest first."""
    kept = (change for change in about(store, kind.table, subject) if change.content)
    return sorted(kept, key=lambda change: change.order)


def finish_upgrade(store: Store) -> None:
    """Work out, for a store of 0.3.0 that has just been given today's schema, what that adds."""
    if not store.setting(UNFINISHED):
        return
    store.run("DELETE FROM settings WHERE name = ?", UNFINISHED)
    for erasure in store.column("SELECT id FROM erasures"):
        for change in history(store, Erasure, erasure):
            erasing.note_marker(store, change)
    for lesion in store.select(Lesion, "source_patient NOT NULL"):
        store.run("UPDATE lesions SET source_code = ? WHERE id = ?", lesion.source_code, lesion.id)
    # Gravity now decides which of two rooms' diagnoses is shown.
    sql = "SELECT subject FROM changes WHERE kind = 'diagnoses' GROUP BY 1 HAVING count(*) > 1"
    for lesion_id in store.column(sql):
        _update_row(store, Diagnosis.table, lesion_id, about(store, Diagnosis.table, lesion_id))
    sql = """SELECT id FROM lesions WHERE patient NOT NULL AND (alias_of NOT NULL
        OR diagnosed NOT NULL OR id IN (SELECT id FROM diagnoses UNION SELECT id FROM decisions))"""
    for lesion_id in store.column(sql):
        _carry(store, lesion_id)
        projections.recompute(store, lesion_id)
    store.run(
        "INSERT OR REPLACE INTO touched (lesion) SELECT id FROM lesions WHERE patient NOT NULL"
    )


def _settle(store: Store, table: str, subject: str, changes: list[Change]) -> None:
    """Bring a record's row up to date with its changes, and then what was carried over from it."""
    reported = _carried_lesions_showing(store, subject) if table == Capture.table else set()
    _update_row(store, table, subject, changes)
    if table in (Lesion.table, Decision.table, Diagnosis.table):
        _carry(store, subject)
    elif table == Capture.table:
        for lesion in reported | _carried_lesions_showing(store, subject):
            _carry(store, lesion)


def _update_row(store: Store, table: str, subject: str, changes: list[Change]) -> None:
    with projections.kept_right(store, KINDS[table], subject):
        if (result := outcome(changes)) is None:
            store.run(f"DELETE FROM {table} WHERE id = ?", subject)
            return
        record, last = result
        row = vars(record) | {"change": last.id}
        if isinstance(record, Diagnosis | Report):
            row["disputed"] = is_disputed(changes)
        elif isinstance(record, Lesion):
            row["source_code"] = record.source_code
        updates = ", ".join(f"{column} = excluded.{column}" for column in row if column != "id")
        store.run(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
            f" ON CONFLICT (id) DO UPDATE SET {updates}",
            *row.values(),
        )


def _carried_lesions_showing(store: Store, capture: str) -> set[str]:
    """Return the capture's lesion if that has a report from 0.3.0, which may cover the capture."""
    sql = """SELECT owner FROM captures JOIN carried ON owner = lesion
        WHERE captures.id = ? AND kind = 'reports'"""
    return {*store.column(sql, capture)}


def _carry(store: Store, lesion: str) -> None:
    """Translate a lesion's old decisions and diagnoses anew, and update the records they make."""
    was = {Change(*r) for r in store.rows(f"SELECT {COLUMNS} FROM carried WHERE owner = ?", lesion)}
    translated: set[Change] = set()
    if store.value("SELECT patient FROM lesions WHERE id = ?", lesion):
        diagnoses = history(store, Diagnosis, lesion)
        has_report = any(c.said["record"]["confirmed_by"] == HISTOPATHOLOGY for c in diagnoses)
        sql = "SELECT id FROM captures WHERE lesion = ?"
        captures = store.column(sql, lesion) if has_report else []
        photographs = [history(store, Capture, capture) for capture in captures]
        decisions = history(store, Decision, lesion)
        translated = {*carrying.translate(lesion, decisions, diagnoses, photographs)}
    if translated == was:
        return
    store.run("DELETE FROM carried WHERE owner = ?", lesion)
    for change in translated:
        store.run(f"INSERT INTO carried {_ROW}", *change.row, change.hash, lesion, None)
    for table, subject in sorted({(change.kind, change.subject) for change in translated ^ was}):
        _update_row(store, table, subject, about(store, table, subject))


def _blank(store: Store, changes: list[Change]) -> None:
    """Erase the content of these changes, with their rows and the images that only they use."""
    for change in changes:
        sql = "UPDATE changes SET content = NULL, owner = NULL, file = NULL WHERE id = ?"
        store.run(sql, change.id)
        _forget_bundle_states(store, change)
    for table, subject in dict.fromkeys((change.kind, change.subject) for change in changes):
        _settle(store, table, subject, about(store, table, subject))
    for file in {change.file for change in changes if change.file}:
        unused = "NOT EXISTS (SELECT 1 FROM changes WHERE file = ?1)"
        for table in "images", "lacking":
            store.run(f"DELETE FROM {table} WHERE sha256 = ?1 AND {unused}", file)
    if changes:
        begin_era(store)


def _forget_bundle_states(store: Store, change: Change) -> None:
    """Have the next sync work out anew the state of each bundle that holds this change."""
    holders = "SELECT bundle FROM changes JOIN bundled ON change = changes.rowid WHERE id = ?"
    store.run(f"UPDATE bundles SET state = NULL WHERE id IN ({holders})", change.id)
