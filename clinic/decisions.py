"""What is to be done with a lesion: excise, follow up, or nothing."""

from dataclasses import replace
from datetime import date
from itertools import pairwise

from clinic import entries
from clinic.audit import Action, Clinician, commit
from clinic.lesions import GROUP, Chart, chart, diagnosis_change
from pipeline.errors import RecordError
from store import changes
from store.database import Store
from store.records import ACTIONS, EXCISE, FOLLOW_UP, NO_ACTION, Decision


def decide(
    store: Store, lesion: str, action: str, day: str, specimen: str, clinician: Clinician
) -> None:
    if action not in ACTIONS:
        raise RecordError("choose a decision")
    today = date.today()
    when = None if action == NO_ACTION else entries.day(day)
    if action == FOLLOW_UP and when and when <= today:
        raise RecordError("a follow-up must be on a later day")
    specimen = entries.line(specimen, 40) if action == EXCISE else ""
    with store.transaction():
        was = chart(store, lesion)
        lesion, old, on = was.lesion.id, was.decision, when.isoformat() if when else None
        if action == FOLLOW_UP and was.awaits_histology and old and (old.day or "") <= str(today):
            raise RecordError(
                "its histology is awaited: enter it, or choose No action if it was never excised"
            )
        is_amendment = old and (old.action, old.day) == (action, on)
        after = old.after if old and is_amendment else diagnosis_change(store, lesion)
        decided = store.column(f"SELECT id FROM decisions WHERE id IN {GROUP}", lesion) or [lesion]
        details = (action, today.isoformat(), on, specimen or None, after)
        commit(
            store,
            clinician,
            Action.DECIDED,
            lesion,
            *(Decision(each, *details) for each in decided),
        )


def is_planned(chart: Chart) -> bool:
    """Whether an excision is still to come."""
    day = chart.decision.day if chart.decision and chart.awaits_histology else None
    return bool(day and day > date.today().isoformat())


def keep_awaiting(store: Store, lesion: str, clinician: Clinician) -> None:
    """The diagnosis that now stands is no answer to the decision. Call it inside a transaction."""
    for each in store.select(Decision, f"id IN {GROUP}", lesion):
        changes.write(store, replace(each, after=diagnosis_change(store, lesion)), clinician.name)


def earlier_decisions(store: Store, lesion: str) -> list[Decision]:
    """Latest first."""
    members = store.column(f"SELECT id FROM {GROUP}", lesion)
    found = []
    for member in members:
        past = [c.record for c in changes.history(store, Decision, member)]
        stated = [replace(each, after=None) for each in past if isinstance(each, Decision)]
        found += [old for old, new in pairwise(stated) if old != new][::-1]
    return found
