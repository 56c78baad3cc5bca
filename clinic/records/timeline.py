"""A lesion's timeline: its photographs and everything that was entered, corrected or withdrawn."""

from collections import defaultdict
from dataclasses import dataclass

from clinic.records.lesions import Chart
from store.db.change import Change, heads
from store.db.database import Store
from store.db.queries import lesions as queries
from store.db.queries import teaching
from store.db.records import (
    HISTOPATHOLOGY,
    NO_ACTION,
    Capture,
    Decision,
    Diagnosis,
    Fulfilment,
    Lesion,
    Note,
    Record,
    Report,
    Specimen,
    TeachingNote,
)


@dataclass(frozen=True)
class Entry:
    """One version of one record."""

    time: str
    clinician: str
    record: Record
    part: str  # the lesion that it belongs to
    stands: bool  # no later version has replaced it


@dataclass(frozen=True)
class Visit:
    """The photographs of one day."""

    time: str  # of the first
    captures: list[Capture]  # latest first


def of_chart(store: Store, chart: Chart) -> list[Entry | Visit]:
    """Return the timeline of a lesion with all its parts, latest first."""
    days = defaultdict(list)
    for capture in chart.captures:
        days[capture.local_day].append(capture)
    visits = [Visit(taken[0].taken_at or "", taken[::-1]) for taken in days.values()]
    entered = [entry for part in chart.parts for entry in entries(store, part.id)]
    parts = {capture.id: capture.lesion or "" for capture in chart.captures}
    for said in teaching.first_impressions(store, list(parts)):
        entered.append(Entry(said.time, said.clinician, said, parts[said.capture], True))
    both: list[Entry | Visit] = [*entered, *visits]
    return sorted(both, key=lambda each: each.time, reverse=True)


def entries(store: Store, part: str) -> list[Entry]:
    """Return what was entered about this very lesion, latest first."""
    histories = defaultdict(list)
    for change in sorted(queries.changes(store, part), key=lambda change: change.order):
        histories[change.kind, change.subject].append(change)
    found = []
    for history in histories.values():
        standing = [head.record for head in heads(history)]
        previous = None
        for change in filter(_is_worth_telling, history):
            record = change.record
            if record != previous or isinstance(record, Lesion):
                stands = record in standing or isinstance(record, Lesion | Decision)
                time = _time_of(store, change)
                found.append(Entry(time, change.said["clinician"], record, part, stands))
            previous = record
    return sorted(found, key=lambda entry: entry.time)[::-1]


def _time_of(store: Store, change: Change) -> str:
    """Return when a change was made or, for what an import brought in, when that happened."""
    record = change.record
    if change.is_imported and isinstance(record, Note):
        return record.time
    is_tissue = change.is_imported and isinstance(record, Specimen | Report)
    if is_tissue and (specimen := store.get(Specimen, record.id)):
        return f"{specimen.day}T23:59:{int(isinstance(record, Report)):02}"  # after its photographs
    return str(change.said["time"])


def _is_worth_telling(change: Change) -> bool:
    """Leave out what the timeline tells in another way, such as a carried entry of 0.3.0."""
    record = change.record
    if isinstance(record, Lesion):
        return "alias_of" in change.said.get("fields", ())
    if isinstance(record, Decision):
        return record.action == NO_ACTION
    if isinstance(record, Diagnosis):
        is_old_impression = change.is_old and record.confirmed_by is None
        return record.confirmed_by != HISTOPATHOLOGY and not is_old_impression
    return not isinstance(record, Fulfilment | TeachingNote)
