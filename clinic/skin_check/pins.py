"""Pins: where a patient's lesions are on their overview photographs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from clinic.records import captures, lesions, patients
from pipeline.codec import decode
from pipeline.errors import NotFoundError, RecordError, UnreadableImageError
from store.db.database import Store
from store.db.images import load_image
from store.db.queries import lesions as queries
from store.db.records import Capture, Patient, Pin, Record
from store.ids import derived_id


@dataclass(frozen=True)
class Pinned:
    """A pin, with the lesion that it is shown as."""

    pin: Pin
    lesion: str  # the root
    label: str


@dataclass(frozen=True)
class Board:
    """An overview photograph with its pins."""

    overview: Capture
    shape: float  # the photograph's height over its width
    pinned: list[Pinned]


def owner(store: Store, overview: str) -> Patient:
    """Return the patient whom an overview shows. Any other photograph is refused."""
    filed = captures.filed(store, overview)
    if not (filed.patient and filed.capture.overview_of) or filed.capture.discarded:
        raise NotFoundError
    return filed.patient


def of_patient(store: Store, patient: str) -> list[Pinned]:
    """Return the pins of a patient's root, those on the latest overview last."""
    labels, pins = queries.labels(store, patient), queries.pins_of_patient(store, patient)
    roots = (lesions.root(store, each.lesion).id for each in pins)
    return [Pinned(each, root, labels[root]) for each, root in zip(pins, roots, strict=True)]


def board(store: Store, overview: str) -> Board:
    pinned = of_patient(store, owner(store, overview).id)
    record = store.need(Capture, overview)
    width, height = decode(load_image(store, record.image), min_side=1).size
    return Board(record, height / width, [each for each in pinned if each.pin.overview == overview])


def latest_board(store: Store, patient: str, lesion: str) -> Board | None:
    """Return the latest readable overview on which a root is pinned, if there is one."""
    for each in reversed(of_patient(store, patient)):
        if each.lesion == lesion:
            with suppress(NotFoundError, UnreadableImageError):
                return board(store, each.pin.overview)
    return None


def pin(
    store: Store, overview: str, lesion: str | None, point: Sequence[str], clinician: Clinician
) -> None:
    """Pin a lesion, or move its pin. With no `lesion`, a new one is made, to be photographed."""
    if not all(point):
        raise RecordError("tap the lesion on the photograph")
    x, y = (form_values.number(share, 0, 1) for share in point)
    with store.transaction():
        patient = owner(store, overview)
        record = lesions.root(store, lesion) if lesion else lesions.next_lesion(store, patient.id)
        if patients.root(store, record.patient) != patient:
            raise RecordError("choose another lesion of the same patient")
        new: list[Record] = [] if lesion else [record]
        made = Pin(derived_id("pin", record.id, overview), record.id, overview, x, y)
        commit(store, clinician, Action.AMENDED, record.id, *new, made)


def unpin(store: Store, pin: str, clinician: Clinician) -> None:
    """Take a pin out. A lesion that has nothing else then leaves the round."""
    with store.transaction():
        was = store.need(Pin, pin)
        commit(store, clinician, Action.AMENDED, was.lesion, replace(was, x=None, y=None))
