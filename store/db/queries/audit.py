"""Reading the audit trail."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from store.db.database import Store

LISTED = "listed"  # the action of seeing a patient in a list
# Lists make many lines. A query with this condition passes them by, through an index.
IS_ACT = f"action != '{LISTED}'"


@dataclass(frozen=True)
class TrailLine:
    """One act in the audit trail, with the names of what it concerns."""

    time: str
    clinician: str
    action: str
    account: str | None
    device: str  # the id of the one that it was done on
    room: str | None  # that device's name as it is now, if it has one
    patient: str | None  # the code as it is now; for a list, all of its codes
    lesion: int | None  # its number


def trail_lines(
    store: Store, about: Sequence[str] | None, *, count: int, skip: int
) -> list[TrailLine]:
    """Return acts, latest first: all of them, or only those about the given record ids.

    A look at a list is one event for each patient, all with the same time. They make one line, and
    `count` and `skip` count times, so that no page ends in the middle of a list.
    """
    where = "?1 NOT NULL" if about is None else "about IN (SELECT value FROM json_each(?1))"
    sql = f"""SELECT time, events.clinician, action, account, writer, rooms.name,
            group_concat(code, ', '), number
        FROM (SELECT * FROM events WHERE {where} AND time IN (
            SELECT DISTINCT time FROM events WHERE {where} ORDER BY time DESC LIMIT ?2 OFFSET ?3
        )) AS events
        CROSS JOIN changes ON changes.id = events.change
        LEFT JOIN rooms ON rooms.id = writer
        LEFT JOIN captures ON captures.id = about
        LEFT JOIN lesions ON lesions.id = coalesce(captures.lesion, about)
        LEFT JOIN patients ON patients.id = coalesce(lesions.patient, overview_of, about)
        GROUP BY time, writer, iif(action = '{LISTED}', events.clinician, events.id)
        ORDER BY time DESC, max(counter) DESC"""
    return [TrailLine(*row) for row in store.rows(sql, json.dumps(about), count, skip)]


def latest_event_time(store: Store) -> str | None:
    time: str | None = store.value("SELECT max(time) FROM events")
    return time
