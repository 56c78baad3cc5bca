"""A lesion's notes, and the decision to take no action. Every earlier version is kept."""

from dataclasses import replace

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from clinic.records import lesions
from clinic.records.lesions import Chart
from pipeline.errors import NotFoundError, RecordError
from store.clock import now, today
from store.db.database import Store
from store.db.queries import lesions as queries
from store.db.records import NO_ACTION, Decision, Note
from store.ids import random_id

_LONGEST = 1000  # characters


def add_note(store: Store, part: str, text: str, clinician: Clinician) -> Note:
    with store.transaction():
        lesion = lesions.named_part(store, part).id
        note = Note(random_id(), lesion, _checked(text), clinician.name, now())
        commit(store, clinician, Action.NOTED, lesion, note)
    return note


def standing(store: Store, chart: Chart) -> list[Note]:
    """Return a lesion's notes that are not withdrawn, latest first."""
    found = (note for note in queries.records(store, Note, chart.lesion.id) if not note.withdrawn)
    return sorted(found, key=lambda note: note.time, reverse=True)


def of_chart(store: Store, chart: Chart, note: str) -> Note:
    """Return one of a lesion's notes."""
    found = store.need(Note, note)
    if found.lesion not in (part.id for part in chart.parts):
        raise NotFoundError
    return found


def correct_note(store: Store, note: str, text: str, clinician: Clinician) -> None:
    """Replace the text of a note. A withdrawn note then stands again."""
    with store.transaction():
        was = store.need(Note, note)
        if (record := replace(was, text=_checked(text), withdrawn=False)) != was:
            commit(store, clinician, Action.NOTE_CORRECTED, was.lesion, record)


def withdraw_note(store: Store, note: str, clinician: Clinician) -> None:
    with store.transaction():
        if not (was := store.need(Note, note)).withdrawn:
            record = replace(was, withdrawn=True)
            commit(store, clinician, Action.NOTE_CORRECTED, was.lesion, record)


def _checked(text: str) -> str:
    if not (text := form_values.line(text, _LONGEST)):
        raise RecordError("the note is empty")
    return text


def decide_no_action(store: Store, part: str, clinician: Clinician) -> None:
    """Record that a lesion was seen and needs nothing new. It cancels nothing."""
    with store.transaction():
        lesion = lesions.named_part(store, part).id
        if store.get(Decision, lesion) != (decision := Decision(lesion, NO_ACTION, today())):
            commit(store, clinician, Action.DECIDED, lesion, decision)
