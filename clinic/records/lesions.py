"""A patient's lesions: what is known of each, its place, and merging two records of one lesion.

Merged lesions are shown as one, under their root. Each is then a part, and keeps its own records.
Whatever is entered names one part, so that parting them again changes nobody's history.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from clinic.common.audit import Action, Clinician, commit
from clinic.common.body_map import Spot, typed_spot
from clinic.records import patients
from pipeline.errors import RecordError
from store.clock import today
from store.db.database import Store
from store.db.queries import lesions as queries
from store.db.queries import work
from store.db.queries.work import Finding
from store.db.records import (
    Capture,
    Diagnosis,
    FollowUp,
    Impression,
    Lesion,
    Patient,
    Record,
    Report,
    Specimen,
)
from store.ids import random_id

OVERDUE_DAYS = 21  # after a specimen is taken


def overdue_before() -> str:
    """Return the day before which a specimen must have been taken to be overdue."""
    return (date.fromisoformat(today()) - timedelta(OVERDUE_DAYS)).isoformat()


@dataclass(frozen=True)
class Booking:
    """A follow-up, with what has become of it."""

    follow_up: FollowUp
    fulfilled_by: str | None  # a capture

    @property
    def is_open(self) -> bool:
        return not (self.fulfilled_by or self.follow_up.cancelled)

    @property
    def state(self) -> str:
        """One of done, cancelled, overdue and open."""
        if self.fulfilled_by:
            return "done"
        if self.follow_up.cancelled:
            return "cancelled"
        return "overdue" if self.follow_up.due < today() else "open"


@dataclass(frozen=True)
class Brief:
    """A lesion's state, as a card or the top of its record shows it."""

    lesion: Lesion  # as `placed_root` gives it
    label: str  # its number, and a letter where two rooms gave out the same number
    parts: list[Lesion]  # the root, and then the lesions that are merged into it
    last: Capture | None  # the best of its latest photographs
    diagnosis: Report | Diagnosis | None  # the confirmed one that holds
    disputed: bool
    impression: Impression | None
    awaited: list[Specimen]  # earliest first, as are the next two
    bookings: list[Booking]
    findings: list[Finding]

    @property
    def open_bookings(self) -> list[Booking]:
        return [booking for booking in self.bookings if booking.is_open]

    @property
    def overdue(self) -> list[Specimen]:
        """The awaited specimens whose report should have come by now."""
        return [specimen for specimen in self.awaited if specimen.day < overdue_before()]

    @property
    def untreated(self) -> list[Finding]:
        """The findings that put it on the list "Needs further treatment"."""
        return [finding for finding in self.findings if not finding.closed]


@dataclass(frozen=True)
class Chart(Brief):
    """All that a lesion's record holds today. `timeline` tells how it came to be."""

    patient: Patient
    labels: dict[str, str]  # of all the patient's lesions and parts
    captures: list[Capture]  # earliest first
    in_atlas: set[str]  # captures
    specimens: dict[str, Specimen]  # by id, earliest first
    reports: dict[str, Report]  # those that stand, by their specimen's id

    @property
    def lead(self) -> Capture | None:
        """The photograph to show first. One in the atlas is preferred, as a later may be a scar."""
        shown = [each for each in self.captures if each.id in self.in_atlas]
        return shown[-1] if shown else self.last

    @property
    def taken_specimens(self) -> list[Specimen]:
        """The specimens that are taken or planned. A cancelled one counts if it has a report."""
        return [s for s in self.specimens.values() if s.id in self.reports or not s.cancelled]


def root(store: Store, lesion: str | None) -> Lesion:
    """Return the lesion, or the lesion that it has been merged into."""
    return queries.root(store, lesion)


def placed_root(store: Store, lesion: str) -> Lesion:
    """Return the root, to be shown: if it has no place, it is given that of a merged part."""
    record = root(store, lesion)
    placed = next((part for part in queries.parts(store, record.id) if part.site), record)
    return replace(record, site=placed.site, map_x=placed.map_x, map_y=placed.map_y)


def only_part(store: Store, lesion: str) -> str:
    """Return the lesion's id, or "" if it is merged with another and a part has to be chosen."""
    return lesion if len(queries.parts(store, root(store, lesion).id)) == 1 else ""


def named_part(store: Store, part: str) -> Lesion:
    """Return the very lesion that an entry is for, and refuse the entry if it names none."""
    if not part:
        raise RecordError("choose which of the merged lesions this belongs to")
    lesion = store.need(Lesion, part)
    patients.root(store, lesion.patient)
    return lesion


def numbered(store: Store, patient: str) -> dict[str, str]:
    """Map a patient's lesions to their labels, in order. A merged lesion is there once."""
    roots = queries.roots_of_patient(store, patient)
    return {each: label for each, label in queries.labels(store, patient).items() if each in roots}


def in_round(store: Store, patient: str) -> dict[str, str]:
    """Return `numbered` without the empty lesions, whose only photograph was moved or discarded."""
    labels = numbered(store, patient)
    return {each: label for each, label in labels.items() if queries.holds_anything(store, each)}


def brief_of(store: Store, lesion: str, label: str) -> Brief:
    """Return the state of a root."""
    parts = queries.parts(store, lesion)
    return Brief(
        placed_root(store, lesion),
        label,
        parts,
        queries.last_capture(store, lesion),
        queries.diagnosis(store, lesion),
        queries.is_disputed(store, lesion),
        queries.impression(store, lesion),
        work.awaited(store, lesion),
        bookings(store, lesion),
        [finding for part in parts for finding in work.findings(store, part.id)],
    )


def bookings(store: Store, lesion: str) -> list[Booking]:
    """Return all the follow-ups of a root, earliest first."""
    return [Booking(*each) for each in work.follow_ups(store, lesion)]


def of_patient(store: Store, patient: str) -> list[Brief]:
    return [brief_of(store, *each) for each in in_round(store, patient).items()]


def chart(store: Store, lesion: str) -> Chart:
    """Return the record of a patient's lesion, or of the lesion that it is merged into."""
    record = root(store, lesion)
    patient = patients.root(store, record.patient)
    labels = queries.labels(store, patient.id)
    specimens = sorted(queries.records(store, Specimen, record.id), key=lambda each: each.day)
    reports = queries.records(store, Report, record.id)
    return Chart(
        **vars(brief_of(store, record.id, labels[record.id])),
        patient=patient,
        labels=labels,
        captures=queries.captures(store, record.id),
        in_atlas=queries.case_captures(store, record.id),
        specimens={specimen.id: specimen for specimen in specimens},
        reports={report.id: report for report in reports if not report.withdrawn},
    )


def next_lesion(store: Store, patient: str, spot: Spot | None = None) -> Lesion:
    """Return a new lesion with the patient's next number. It is not yet written."""
    patient = patients.root(store, patient).id
    lesion = Lesion(random_id(), patient, number=queries.highest_number(store, patient) + 1)
    return replace(lesion, site=spot.site, map_x=spot.x, map_y=spot.y) if spot else lesion


def place(store: Store, part: str, site: str, point: Sequence[str], clinician: Clinician) -> None:
    """Say where a lesion is. `point` is on the body map, or is two empty texts."""
    spot = typed_spot(site, point)
    with store.transaction():
        record = replace(named_part(store, part), site=spot.site, map_x=spot.x, map_y=spot.y)
        commit(store, clinician, Action.AMENDED, record.id, record)


def merge(store: Store, lesion: str, into: str, clinician: Clinician) -> None:
    """Declare two of a patient's lesions one. Nothing is moved, so it can be undone."""
    with store.transaction():
        own, other = root(store, lesion), root(store, into)
        if own == other or patients.root(store, own.patient) != patients.root(store, other.patient):
            raise RecordError("choose another lesion of the same patient")
        commit(store, clinician, Action.MERGED, own.id, replace(own, alias_of=other.id))


def unmerge(store: Store, lesion: str, clinician: Clinician, taking: Collection[str] = ()) -> None:
    """Part a lesion from the one that it was merged into.

    It takes its own records, and also the photographs in `taking`: a press during the merge cannot
    ask which part it shows, so it files under the root.
    """
    with store.transaction():
        part, old_root = store.need(Lesion, lesion), root(store, lesion)
        if part == old_root:
            raise RecordError("that record is not merged into another")
        changed: list[Record] = [replace(part, alias_of=None)]
        if old_root.alias_of:  # two rooms merged them each way round
            changed.append(replace(old_root, alias_of=None))
        changed += [
            replace(capture, lesion=lesion, covered=False, change_confirmed=False)
            for capture in queries.captures(store, old_root.id)
            if capture.id in taking and capture.lesion != lesion
        ]
        commit(store, clinician, Action.UNMERGED, lesion, *changed)
