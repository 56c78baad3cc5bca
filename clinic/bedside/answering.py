"""Answer for the capture on the screen, or say why not, and record what was shown."""

import json
import logging
import sqlite3

from clinic.atlas.inspection import doubts_of
from clinic.atlas.weights import current
from clinic.bedside.display import Display
from clinic.bedside.screen import Outcome, Question, Screen, Stage
from clinic.neighbours.search import Answer, search
from clinic.records import captures, patients
from clinic.records.captures import Filed
from pipeline.analysis import Analysis
from pipeline.errors import EmptyAtlasError, StoreError
from pipeline.names import SPOILING, Fault
from store.atlas.atlas import Atlas
from store.atlas.facets import ANY, Filter
from store.db import change_log
from store.db.database import Store
from store.db.derived import Derived, drawn_border, save_derived
from store.db.records import Showing
from store.ids import random_id
from store.sites import NOT_COVERED, REGIONS

_SIMILAR_AGE = 10  # years either way; public tables round ages to five

logger = logging.getLogger(__name__)


def answer_for(store: Store, atlas: Atlas, screen: Screen, analysis: Analysis) -> Outcome:
    """Search the screen's capture, unless something about it rules a search out."""
    filed = captures.filed(store, screen.capture or "")
    faults = tuple(fault for fault in analysis.faults if fault != Fault.NO_LESION)
    if filed.lesion and filed.lesion.site in NOT_COVERED:
        return Outcome(Stage.NOT_COVERED, cautions=faults)
    if Fault.NOT_DERMOSCOPY in faults and not screen.question.insist:
        return Outcome(Stage.NOT_DERMOSCOPY)
    if analysis.whole_field:
        return Outcome(Stage.NO_LESION, cautions=faults)
    if SPOILING.intersection(faults) and not screen.question.insist:
        return Outcome(Stage.POOR_PICTURE, cautions=faults)
    question, only = screen.question, _filter(screen.question, filed)
    weights = current(store, atlas.model, question.by)
    people = people_of(store, filed.patient.id if filed.patient else screen.target.patient)
    try:
        answer = search(
            atlas, analysis.signature, weights, top=question.top, people=people, only=only
        )
    except EmptyAtlasError:
        return Outcome(Stage.EMPTY_ATLAS if only == ANY else Stage.FILTERED_OUT, cautions=faults)
    doubts = doubts_of(analysis, drawn=bool(drawn_border(store, filed.capture.id)))
    return Outcome(Stage.ANSWERED, answer, (*faults, *doubts))


def record(
    store: Store, display: Display, screen: Screen, derived: Derived, answer: Answer | None
) -> None:
    """Keep the capture's signature and preview, and the cases that are about to be shown.

    If the store cannot be written, that is logged: the clinician still gets the result.
    """
    capture = screen.capture or ""
    try:
        with store.transaction():
            save_derived(store, capture, derived)
            is_current = display.screen.turn == screen.turn
            if answer and is_current and screen.clinician:
                cases = json.dumps([(n.case.capture, n.distance) for n in answer.last_page])
                showing = Showing(random_id(), capture, answer.weights.to_json(), cases)
                change_log.write(store, showing, screen.clinician.name)
    except (StoreError, sqlite3.DatabaseError):
        logger.exception("a result could not be recorded")


def people_of(store: Store, patient: str | None) -> list[str]:
    """Return every id under which the atlas may hold this patient's lesions."""
    if patient is None:
        return []
    imported = patients.imported_lesions(store, patient)
    return [patient, *(lesion.source_patient or "" for lesion in imported)]


def similar_ages(filed: Filed) -> tuple[int, int] | None:
    """Return the ages that are near the patient's on the day of a capture, if that is known."""
    if not (filed.patient and filed.patient.birth_year):
        return None
    age = int(filed.capture.local_day[:4]) - filed.patient.birth_year
    return max(0, age - _SIMILAR_AGE), age + _SIMILAR_AGE


def _filter(question: Question, filed: Filed) -> Filter:
    return Filter(
        sites=REGIONS[question.region] if question.region else (),
        histology=question.histology,
        ages=similar_ages(filed) if question.similar_age else None,
    )
