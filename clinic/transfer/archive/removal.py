"""Undoing an import. What the clinic has worked on since then is kept."""

from collections import defaultdict
from dataclasses import dataclass

from clinic.common.audit import Action, Clinician, commit
from clinic.records import erasure
from pipeline.errors import RecordError
from store.db.change import IMPORT
from store.db.database import Store
from store.db.queries import imports
from store.db.queries.imports import Written
from store.db.records import Capture, Erasure, Lesion
from store.db.scrub import scrub
from store.ids import random_id


@dataclass(frozen=True)
class Removed:
    """What the removal of an import did."""

    images: int
    kept: int = 0  # photographs that stay, as somebody has worked on them or on their lesions


def remove(store: Store, collection: str, clinician: Clinician) -> Removed:
    """Remove an import of either kind. It can be imported again."""
    if (is_of_patients := imports.is_of_patients(store, collection)) is False:
        return Removed(erasure.remove_import(store, collection, clinician))
    with store.transaction():
        by_patient = defaultdict(list)
        for lesion in imports.lesions_written_by(store, IMPORT + collection):
            by_patient[store.need(Lesion, lesion).patient or ""].append(lesion)
        if not (by_patient or is_of_patients):
            names = ", ".join(imports.collection_sizes(store)) or "–"
            raise RecordError(
                "no collection is named %(name)s. There are: %(names)s",
                name=collection,
                names=names,
            )
        before = imports.collection_sizes(store).get(collection, 0)
        markers = (_marker(store, collection, *each) for each in by_patient.items())
        commit(store, clinician, Action.IMPORT_REMOVED, None, *filter(None, markers))
        kept = imports.collection_sizes(store).get(collection, 0)
    scrub(store)
    return Removed(before - kept, kept)


def _marker(store: Store, collection: str, patient: str, lesions: list[str]) -> Erasure | None:
    """Return the marker that removes an import's part in one patient, if any of that can go.

    It names the lesions and the patient that go, so that what another room has added to them
    meanwhile comes up as a conflict. It names no photograph, as those may be imported again.
    """
    author = IMPORT + collection
    subjects: list[str] = []
    changes: list[Written] = []
    for lesion in lesions:
        written = imports.written_about(store, lesion)
        if not _is_untouched(written) or imports.dependents(store, lesion):
            continue
        filed = imports.captures_filed_under(store, lesion)
        own = {each for each in filed if store.need(Capture, each).collection == collection}
        if filed - own:  # another import needs the lesion
            changes += [
                each
                for each in written
                if each.subject in own
                or (each.author == author and each.table not in (Lesion.table, Capture.table))
            ]
        else:
            subjects.append(lesion)
            changes += written
    written = imports.written_about(store, patient)
    if _is_untouched(written) and imports.dependents(store, patient) <= {*subjects}:
        subjects.append(patient)
        changes += written
    ids = " ".join(each.id for each in changes)
    return Erasure(random_id(), " ".join(subjects), ids) if changes else None


def _is_untouched(written: list[Written]) -> bool:
    return all(each.author.startswith(IMPORT) for each in written)
