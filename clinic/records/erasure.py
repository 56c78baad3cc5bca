"""Erase for good: here at once, and on every device and stick that a sync reaches.

What another room changed meanwhile is kept, and an administrator is asked: see `store.db.erasing`.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from clinic.common.audit import Action, Clinician, commit
from clinic.records import captures, patients
from pipeline.errors import NotFoundError, RecordError
from store.db.damage import delete_set_aside
from store.db.database import Store
from store.db.queries import holdings, work
from store.db.records import Capture, Erasure, Lesion, Patient, Reprieve
from store.db.scrub import scrub
from store.ids import random_id

_IDS = 20_000  # changes to imported records in one marker


@dataclass(frozen=True)
class Question:
    """A record that was kept from an erasure, until an administrator says what to do with it."""

    id: str
    kind: str  # patient, twin, lesion or capture; a twin may be the erased person's second record
    about: str  # the record's id
    patient: Patient | None  # whose it is now
    picture: str | None  # a capture


def erase_patient(
    store: Store, patient: str | None, clinician: Clinician, imported: Sequence[Lesion] = ()
) -> None:
    """Erase a patient, with the records that are merged with them and these imported lesions.

    `patient` is the very record that was named. It is None if imports are all that there is.
    """
    with store.transaction():
        lesions = [each.id for each in imported]
        markers = _import_markers(store, lesions + holdings.captures_of(store, lesions))
        if patient:
            markers.append(_marker(store, patients.everything_of(store, patient), patient))
        commit(store, clinician, Action.ERASED, None, *markers)
    scrub(store)
    delete_set_aside(store.folder)  # nothing can be erased from within a damaged store


def is_held(store: Store, capture: str) -> bool:
    """Tell whether a photograph was filed in one room while another room erased its patient."""
    return work.is_held(store, capture)


def erase_capture(store: Store, capture: str, clinician: Clinician) -> None:
    """Erase a photograph that is discarded or held."""
    with store.transaction():
        if not (captures.filed(store, capture).capture.discarded or is_held(store, capture)):
            raise RecordError("discard the photograph first")
        commit(store, clinician, Action.ERASED, None, _marker(store, [capture]))
    scrub(store)


def need_leftover(store: Store, lesion: str) -> None:
    """Raise unless work on this lesion was entered in one room while another erased its patient."""
    if not work.is_leftover(store, lesion):
        raise NotFoundError


def erase_leftover(store: Store, lesion: str, clinician: Clinician) -> None:
    """Erase the work on a lesion that has outlived its patient."""
    with store.transaction():
        need_leftover(store, lesion)
        marker = _marker(store, [lesion])
        if not store.get(Lesion, lesion):  # it is erased already, and a reprieve may yet restore it
            marker = replace(marker, subjects="")
        commit(store, clinician, Action.ERASED, None, marker)
    scrub(store)


def question(store: Store, reprieve: str) -> Question:
    """Return what an administrator is asked about a reprieve."""
    record = store.need(Reprieve, reprieve)
    about, patient = record.about, None
    if store.get(Capture, about):
        return Question(reprieve, "capture", about, captures.filed(store, about).patient, about)
    if lesion := store.get(Lesion, about):
        with suppress(NotFoundError):
            patient = patients.root(store, lesion.patient)
        picture = next(iter(holdings.captures_of(store, [about])), None)
        return Question(reprieve, "lesion", about, patient, picture)
    kind = "patient" if record.subjects else "twin"
    return Question(reprieve, kind, about, store.get(Patient, about), None)


def keep(store: Store, reprieve: str, clinician: Clinician) -> None:
    """Answer a question: the record is not the erased person's, so it stays."""
    with store.transaction():
        record = store.need(Reprieve, reprieve)
        commit(store, clinician, Action.KEPT, record.about, replace(record, settled=True))


def erase_kept(store: Store, reprieve: str, clinician: Clinician) -> None:
    """Answer a question: the photograph or lesion is the erased person's after all."""
    with store.transaction():
        asked = question(store, reprieve)
        if asked.kind not in ("capture", "lesion"):
            raise RecordError("type the patient's code to confirm")
        subjects = [asked.about, *holdings.captures_of(store, [asked.about])]
        commit(store, clinician, Action.ERASED, None, _marker(store, subjects))
    scrub(store)


def remove_import(store: Store, collection: str, clinician: Clinician) -> int:
    """Remove an imported collection, and return how many images went. It can be imported again."""
    with store.transaction():
        if not (taken := holdings.captures_in(store, collection)):
            raise RecordError("no collection is named %(name)s", name=collection)
        markers = _import_markers(store, holdings.lesions_only_in(store, collection) + taken)
        commit(store, clinician, Action.IMPORT_REMOVED, None, *markers)
    scrub(store)
    return len(taken)


def _marker(store: Store, subjects: list[str], patient: str | None = None) -> Erasure:
    """Return a marker that erases these records, and says which changes to them were seen."""
    seen = holdings.changes_to(store, subjects)
    return Erasure(random_id(), " ".join(subjects), " ".join(seen), patient)


def _import_markers(store: Store, records: list[str]) -> list[Erasure]:
    """Return markers that list only changes, as a later import may use the same record ids."""
    changes = holdings.changes_to(store, records)
    return [
        Erasure(random_id(), "", " ".join(changes[start : start + _IDS]))
        for start in range(0, len(changes), _IDS)
    ]
