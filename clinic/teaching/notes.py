"""Teaching notes. Every learner sees them, so they must not say whose a case is."""

import re

from clinic.atlas.browse import case_of
from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from pipeline.errors import RecordError
from store.db.cases import Case
from store.db.database import Store
from store.db.queries import patients
from store.db.queries.teaching import teaching_note
from store.db.records import Capture, TeachingNote

_LONGEST = 500  # characters
_SHORTEST_CODE = 3  # a shorter one, such as 7, is too often an ordinary part of a note


def note_of(store: Store, case: Case) -> str | None:
    """Return the note of a case, which is the same for all photographs of its lesion."""
    found = teaching_note(store, case.lesion)
    return found.text if found else None


def save(store: Store, capture: str, text: str, clinician: Clinician) -> None:
    """Write or correct a case's note. An empty text removes it."""
    text = form_values.line(text, _LONGEST)
    with store.transaction():
        case = case_of(store, capture)
        for code in (each.code for each in patients.parts(store, case.patient or "")):
            is_named = re.search(rf"(?<!\w){re.escape(code)}(?!\w)", text, re.IGNORECASE)
            if is_named and len(code) >= _SHORTEST_CODE:
                raise RecordError("every learner sees this note: leave the patient's code out")
        part = store.need(Capture, capture).lesion or case.lesion  # which keeps it after a parting
        was = teaching_note(store, case.lesion) or TeachingNote(part, None)
        if (new := TeachingNote(was.id, text or None)) != was:
            commit(store, clinician, Action.TEACHING_NOTE, was.id, new)
