"""What lies behind a figure: its lesions, and the ten that were shown for one of them."""

import json
from dataclasses import dataclass

from clinic.common.audit import Action, Clinician, log_or_keep
from clinic.figures.figure import Figure, Group
from clinic.figures.figures import Figures
from clinic.neighbours.search import Neighbour
from clinic.records import lesions, patients
from clinic.records.lesions import Brief, Chart
from pipeline.errors import NotFoundError
from store.db.database import Store
from store.db.queries import figures as queries
from store.db.queries.cases import find_case
from store.db.queries.figures import Shown
from store.db.records import Patient

PAGE = 12  # lesions, each with a picture to load


@dataclass(frozen=True)
class Listed:
    """A lesion with its patient."""

    patient: Patient
    brief: Brief


@dataclass(frozen=True)
class GroupView:
    """One page of the lesions in one bar of a figure."""

    figure: Figure
    group: Group
    rows: list[Listed]
    has_more: bool


@dataclass(frozen=True)
class ReviewView:
    """A confirmed lesion, and those of its first ten that are still cases."""

    shown: Shown
    neighbours: list[Neighbour]
    gone: int


def lesions_of(store: Store, group: Group, clinician: Clinician) -> list[Listed]:
    """Return all of a group's lesions, and put their patients in the audit trail."""
    with store.snapshot():
        rows = [_listed(store, each) for each in queries.by_code(store, group.lesions)]
    if seen := {each.patient.id for each in rows}:
        log_or_keep(store, clinician, Action.LISTED, *seen)
    return rows


def _listed(store: Store, lesion: str) -> Listed:
    patient = patients.root(store, lesions.root(store, lesion).patient)
    label = lesions.numbered(store, patient.id)[lesion]
    return Listed(patient, lesions.brief_of(store, lesion, label))


def group_view(store: Store, figures: Figures, figure: str, group: str, page: int) -> GroupView:
    found = figures.figure(figure)
    if group not in found.groups:
        raise NotFoundError
    with store.snapshot():
        rest = queries.by_code(store, found.groups[group].lesions)[page * PAGE :]
        rows = [_listed(store, each) for each in rest[:PAGE]]
    return GroupView(found, found.groups[group], rows, len(rest) > PAGE)


def review_view(store: Store, chart: Chart) -> ReviewView:
    if not (found := queries.first_showings(store, [chart.lesion.id])):
        raise NotFoundError
    ten = json.loads(found[0].cases)
    neighbours = [
        Neighbour(case, distance, {}, rank)
        for rank, (capture, distance) in enumerate(ten, 1)
        if (case := find_case(store, capture))
    ]
    return ReviewView(found[0], neighbours, len(ten) - len(neighbours))
