"""The log of changes, through which every shared record is written.

A change's hash covers only a digest of its content, so the content can be erased while the chain
stays whole. The content is salted, so that it cannot then be guessed from its digest.
"""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from store.database import Store
from store.records import Adoption, Border, Capture, Judgement, Record, Showing, now, random_id

_TABLES = {kind.table: kind for kind in Record.__subclasses__()}


@dataclass(frozen=True)
class Change:
    id: str
    writer: str
    counter: int
    predecessor: str | None  # the hash of the writer's previous change
    supersedes: str  # JSON: the ids of the changes that this one amends
    kind: str  # the record's table
    subject: str  # the record's id
    content: str  # JSON: salt, clinician, time and record

    @property
    def content_hash(self) -> str:
        return _sha256(self.content)

    @property
    def hash(self) -> str:
        place = [self.id, self.writer, self.counter, self.predecessor, self.supersedes]
        return _sha256(json.dumps([*place, self.kind, self.subject, self.content_hash]))


def write(store: Store, record: Record, clinician: str) -> None:
    """Add or amend a record as this device's next change. Call it inside a transaction."""
    counter, predecessor = json.loads(store.setting("last_change") or "[0, null]")
    current = store.value(f"SELECT change FROM {record.table} WHERE id = ?", record.id)
    content = {"salt": random_id(), "clinician": clinician, "time": now(), "record": vars(record)}
    change = Change(
        id=random_id(),
        writer=store.device,
        counter=counter + 1,
        predecessor=predecessor,
        supersedes=json.dumps([current] if current else []),
        kind=record.table,
        subject=record.id,
        content=json.dumps(content),
    )
    apply(store, change)
    store.set_setting("last_change", json.dumps([change.counter, change.hash]))


def apply(store: Store, change: Change) -> None:
    """Append a change, this device's or another's, and bring the tables up to date with it."""
    if not store.db.conn.in_transaction:
        raise RuntimeError("a change must be applied inside Store.transaction()")
    record = _TABLES[change.kind](**json.loads(change.content)["record"])
    hashes = {"content_hash": change.content_hash, "hash": change.hash}
    _insert(store, "changes", vars(change) | hashes)
    row = vars(record) | {"change": change.id}
    updates = ", ".join(f"{column} = excluded.{column}" for column in row if column != "id")
    _insert(store, record.table, row, f"ON CONFLICT (id) DO UPDATE SET {updates}")
    if isinstance(record, Border):
        store.db.execute("DELETE FROM signatures WHERE capture = ?", [record.id])
    # A press, a judgement or a refit must not cost a reload of the atlas.
    new_capture = isinstance(record, Capture) and not record.covered and change.supersedes == "[]"
    if not new_capture and not isinstance(record, Showing | Judgement | Adoption):
        store.set_setting("atlas_revision", change.id)


def history(store: Store, kind: type[Record], subject: str) -> list[dict[str, Any]]:
    """The content of each change to a record, in the order in which they were applied."""
    sql = "SELECT content FROM changes WHERE kind = ? AND subject = ? AND content IS NOT NULL"
    rows = store.db.execute(f"{sql} ORDER BY rowid", [kind.table, subject])
    return [json.loads(content) for (content,) in rows]


def _insert(store: Store, table: str, row: dict[str, Any], conflict: str = "") -> None:
    sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) {conflict}"
    store.db.execute(sql, list(row.values()))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
