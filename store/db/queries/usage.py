"""How much the store holds, and how fast it grows."""

from dataclasses import dataclass
from datetime import datetime

from store.db.database import Store
from store.db.queries.audit import IS_ACT


@dataclass(frozen=True)
class Counts:
    """How many records of some kinds there are."""

    captures: int
    unassigned_captures: int
    patients: int  # merged records count as one
    lacking_images: int


def count_records(store: Store) -> Counts:
    return Counts(
        captures=store.value("SELECT count(*) FROM captures"),
        unassigned_captures=store.value("SELECT count(*) FROM captures WHERE lesion IS NULL"),
        patients=store.value("SELECT count(*) FROM patients WHERE root = id"),
        lacking_images=store.value("SELECT count(*) FROM lacking"),
    )


def presses_since(store: Store, since: datetime) -> tuple[int, datetime | None]:
    """Return how many photographs any device has taken since a UTC time, and the first's time."""
    sql = f"""SELECT count(*), min(time) FROM events
        WHERE time > ? AND {IS_ACT} AND action = 'captured'"""
    count, first = store.rows(sql, since.isoformat())[0]
    return count, datetime.fromisoformat(first) if first else None


def recent_image_size(store: Store) -> float:
    """Return the mean size in bytes of the latest fifty images, or 0 if there is none."""
    sql = "SELECT avg(length(file)) FROM images WHERE rowid > (SELECT max(rowid) - 50 FROM images)"
    return float(store.value(sql) or 0)
