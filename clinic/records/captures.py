"""Filing a photograph: under a lesion, as an overview, or unassigned; and filing it again."""

from dataclasses import dataclass, replace

from clinic.common.audit import Action, Clinician, commit
from clinic.common.body_map import Spot
from clinic.records import follow_ups, lesions, patients
from pipeline.errors import NotFoundError
from store.clock import now, today
from store.db import change_log, images
from store.db.database import Store
from store.db.queries.calibrations import Optics
from store.db.records import Capture, Lesion, Patient, Record
from store.ids import random_id


@dataclass(frozen=True)
class Target:
    """Where a photograph goes. With a patient and nothing else, that is a new lesion."""

    patient: str | None = None
    lesion: str | None = None
    overview: bool = False
    spot: Spot | None = None  # where the new lesion is, if that was said before the press


NOWHERE = Target()


@dataclass(frozen=True)
class Filed:
    """A photograph, with the patient and lesion that it is shown under."""

    capture: Capture
    patient: Patient | None
    lesion: Lesion | None
    label: str | None  # the lesion's


def filed(store: Store, capture: str) -> Filed:
    """Return one of the clinic's own photographs, and whose it is."""
    record = store.need(Capture, capture)
    if record.taken_at is None:
        raise NotFoundError
    try:
        lesion = lesions.placed_root(store, record.lesion) if record.lesion else None
        patient = patients.root(store, lesion.patient if lesion else record.overview_of)
    except NotFoundError:
        return Filed(record, None, None, None)
    label = lesions.numbered(store, patient.id)[lesion.id] if lesion else None
    return Filed(record, patient, lesion, label)


def save(
    store: Store, file: bytes, target: Target, optics: Optics, clinician: Clinician
) -> Capture:
    """Keep a new photograph, and fulfil the follow-ups that were waiting for it."""
    with store.transaction():
        capture = Capture(
            random_id(),
            images.add_image(store, file),
            taken_at=now(),
            day=today(),
            clinician=clinician.name,
            device=store.device,
            **vars(optics),
        )
        try:
            capture, new = _under(store, capture, target)
        except NotFoundError:  # erased this instant: the photograph waits, unassigned
            new = []
        commit(store, clinician, Action.CAPTURED, capture.id, *new, capture)
        _fulfil(store, capture, file, clinician)
    return capture


def assign(store: Store, capture: str, target: Target, clinician: Clinician) -> None:
    """Move a photograph. The diagnosis of its new lesion covers it only once someone says so."""
    with store.transaction():
        was = filed(store, capture)
        record, new = _under(store, replace(was.capture, discarded=False), target)
        if was.lesion and record.lesion == was.lesion.id:  # it stays with its own part of a merge
            record = replace(record, lesion=was.capture.lesion)
        if record.lesion != was.capture.lesion:
            record = replace(record, covered=False, change_confirmed=False, day=record.local_day)
        if record != was.capture:
            commit(store, clinician, Action.ASSIGNED, capture, *new, record)
            _fulfil(store, record, images.intact(store, record.image) or b"", clinician)


def confirm_change(store: Store, capture: str, clinician: Clinician) -> None:
    """Say that a photograph does show its lesion, however unlike the earlier ones it looks."""
    with store.transaction():
        was = filed(store, capture)
        if not was.lesion:
            raise NotFoundError
        if not was.capture.change_confirmed:
            confirmed = replace(was.capture, change_confirmed=True)
            commit(store, clinician, Action.ASSIGNED, capture, confirmed)


def _fulfil(store: Store, capture: Capture, file: bytes, clinician: Clinician) -> None:
    for fulfilment in follow_ups.fulfilled_by(store, capture, file):
        change_log.write(store, fulfilment, clinician.name)


def set_discarded(store: Store, capture: str, discarded: bool, clinician: Clinician) -> None:
    """Put a photograph out of sight and out of the atlas, or bring it back."""
    with store.transaction():
        record = replace(filed(store, capture).capture, discarded=discarded)
        action = Action.DISCARDED if discarded else Action.RESTORED
        commit(store, clinician, action, capture, record)


def _under(store: Store, capture: Capture, target: Target) -> tuple[Capture, list[Record]]:
    """Return the capture filed under the target, with the new lesion if it needs one."""
    if target.lesion:
        return replace(capture, lesion=lesions.root(store, target.lesion).id, overview_of=None), []
    if target.patient and not target.overview:
        lesion = lesions.next_lesion(store, target.patient, target.spot)
        return replace(capture, lesion=lesion.id, overview_of=None), [lesion]
    patient = patients.root(store, target.patient).id if target.patient else None
    return replace(capture, lesion=None, overview_of=patient), []
