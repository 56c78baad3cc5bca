"""A lesion's findings: the criteria of the 7-point checklist that a clinician has ticked.

The device never ticks one, and adds up no score, as a score would be advice.
"""

from collections.abc import Collection
from dataclasses import replace

from clinic.common.audit import Action, Clinician, commit
from clinic.records import lesions
from clinic.records.lesions import Chart
from pipeline.errors import NotFoundError, RecordError
from store.clock import today
from store.db.database import Store
from store.db.queries import lesions as queries
from store.db.records import CRITERIA, Checklist
from store.ids import random_id


def standing(store: Store, lesion: str) -> list[Checklist]:
    """Return a root's checklists that are not withdrawn, earliest first."""
    found = (each for each in queries.records(store, Checklist, lesion) if not each.withdrawn)
    return sorted(found, key=lambda each: each.day)


def of_chart(store: Store, chart: Chart, checklist: str) -> Checklist:
    """Return one of a lesion's checklists."""
    found = store.need(Checklist, checklist)
    if found.lesion not in (part.id for part in chart.parts):
        raise NotFoundError
    return found


def of_today(store: Store, part: str) -> Checklist | None:
    """Return what has been ticked today for this very lesion. An earlier day's is never offered."""
    own = standing(store, lesions.root(store, part).id)
    return next((each for each in own if (each.lesion, each.day) == (part, today())), None)


def tick(store: Store, part: str, ticked: Collection[str], clinician: Clinician) -> None:
    """Record today's findings, in place of any that were ticked earlier today."""
    with store.transaction():
        lesion = lesions.named_part(store, part).id
        if was := of_today(store, lesion):
            correct(store, was.id, ticked, clinician)
        else:
            record = Checklist(random_id(), lesion, today(), _in_order(ticked))
            commit(store, clinician, Action.FINDINGS, lesion, record)


def correct(store: Store, checklist: str, ticked: Collection[str], clinician: Clinician) -> None:
    """Replace the ticks of a checklist, which keeps its day. A withdrawn one stands again."""
    with store.transaction():
        was = store.need(Checklist, checklist)
        if (new := replace(was, ticked=_in_order(ticked), withdrawn=False)) != was:
            commit(store, clinician, Action.FINDINGS, was.lesion, new)


def withdraw(store: Store, checklist: str, clinician: Clinician) -> None:
    with store.transaction():
        if not (was := store.need(Checklist, checklist)).withdrawn:
            commit(store, clinician, Action.FINDINGS, was.lesion, replace(was, withdrawn=True))


def _in_order(ticked: Collection[str]) -> str:
    if {*ticked} - {*CRITERIA}:
        raise RecordError("that is not one of the choices")
    return " ".join(each for each in CRITERIA if each in ticked)
