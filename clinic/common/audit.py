"""The audit trail: who viewed, changed, exported or erased what."""

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from weakref import WeakKeyDictionary

from pipeline.errors import StoreError
from store.clock import now
from store.db import change_log
from store.db.database import Store
from store.db.queries.audit import LISTED, TrailLine, trail_lines
from store.db.records import Event, Record
from store.ids import random_id

PAGE = 50
_kept: WeakKeyDictionary[Store, list[Event]] = WeakKeyDictionary()
_keeping = threading.Lock()


@dataclass(frozen=True)
class Clinician:
    """Whoever an action is recorded under."""

    name: str
    admin: bool = False


CONSOLE = Clinician("console", admin=True)
NOBODY = Clinician("locked")  # pressed the button while the screen was locked


class Action(StrEnum):
    """What a line of the audit trail says was done."""

    SIGNED_IN = "signed in"
    PIN_FAILED = "pin failed"
    ACCOUNT_ADDED = "account added"
    ACCOUNT_REMOVED = "account removed"
    PIN_SET = "pin set"
    RECOVERED = "recovered"
    KEY_SET = "key set"
    CLOCK_SET = "clock set"
    CALIBRATED = "calibrated"
    LETTERHEAD = "letterhead"
    VIEWED = "viewed"
    LISTED = LISTED
    CREATED = "created"
    AMENDED = "amended"
    CONSENT = "consent"
    MERGED = "merged"
    UNMERGED = "unmerged"
    CAPTURED = "captured"
    ASSIGNED = "assigned"
    DISCARDED = "discarded"
    RESTORED = "restored"
    BORDER = "border"
    NOTED = "noted"
    DECIDED = "decided"
    NOTE_CORRECTED = "note corrected"
    SPECIMEN = "specimen"
    SPECIMEN_CANCELLED = "specimen cancelled"
    REPORTED = "reported"
    REPORT_WITHDRAWN = "report withdrawn"
    TREATMENT = "treatment"
    FOLLOW_UP = "follow-up"
    FOLLOW_UP_CANCELLED = "follow-up cancelled"
    FOLLOW_UP_DONE = "follow-up done"
    DIAGNOSED = "diagnosed"
    FINDINGS = "findings"
    IMPRESSION = "impression"
    TEACHING_NOTE = "teaching note"
    REGISTER = "register"
    KEPT = "kept"
    PDF = "pdf"
    VISIT_REPORT = "visit report"
    REQUEST = "pathology request"
    DICOM = "dicom"
    SHARED = "shared"
    IMPORTED = "imported"
    IMPORT_REMOVED = "import removed"
    SYNCED = "synced"
    HELD_ACCEPTED = "held accepted"
    HELD_REJECTED = "held rejected"
    WRITTEN_OFF = "written off"
    ERASED = "erased"


def commit(
    store: Store,
    clinician: Clinician,
    action: Action,
    about: str | None = None,
    *records: Record,
    account: str | None = None,
) -> None:
    """Write records with their line in the trail. Call it inside a transaction."""
    for record in (*records, Event(random_id(), action, clinician.name, now(), about, account)):
        change_log.write(store, record, clinician.name)


def log(store: Store, clinician: Clinician, action: Action, about: str | None = None) -> None:
    """Write one line in the trail, for an action that changes no record."""
    with store.transaction():
        commit(store, clinician, action, about)


def log_each(store: Store, clinician: Clinician, action: Action, patients: Iterable[str]) -> None:
    """Write a line in the trail of each of these patients."""
    with store.transaction():
        for patient in patients:
            commit(store, clinician, action, patient)


def log_or_keep(
    store: Store, clinician: Clinician, action: Action, *about: str, account: str | None = None
) -> None:
    """Log an act that must work on a full disk. Its line then waits in memory for the next call."""
    with _keeping:
        waiting, time = _kept.setdefault(store, []), now()
        for each in about or [None]:
            waiting.append(Event(random_id(), action, clinician.name, time, each, account))
        with suppress(StoreError):
            with store.transaction():
                for event in waiting:
                    change_log.write(store, event, event.clinician)
            waiting.clear()


def trail(store: Store, about: Sequence[str] | None = None, page: int = 0) -> list[TrailLine]:
    """Return one page of the trail, latest first: everything, or what concerns these records."""
    return trail_lines(store, about, count=PAGE, skip=page * PAGE)
