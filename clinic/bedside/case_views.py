"""What the pages about cases show, each gathered by one call."""

from dataclasses import dataclass

from clinic.atlas.browse import Shelf, case_of, shelf
from clinic.atlas.weights import current
from clinic.bedside.answering import people_of
from clinic.bedside.impressions import holds_back
from clinic.bedside.station import Station
from clinic.common.audit import Clinician
from clinic.learning import judgements
from clinic.neighbours.compare import Comparison, compare
from clinic.neighbours.search import Answer, Neighbour, search
from clinic.records import captures
from clinic.records.captures import Filed
from pipeline.errors import EmptyAtlasError, RecordError
from store.db.cases import Case
from store.sites import NOT_COVERED


@dataclass(frozen=True)
class SideBySide:
    """A capture beside one case."""

    filed: Filed
    case: Case
    comparison: Comparison
    verdict: bool | None  # whether this clinician has judged them similar
    found: Neighbour | None  # the case, if the result on the screen holds it
    order: list[Neighbour]  # to step through: the result's cases, or its differential


@dataclass(frozen=True)
class Likenesses:
    """A case, and the cases that are most like it."""

    case: Case
    neighbours: list[Neighbour] | None  # None while the atlas is being prepared


def answer_on_screen(station: Station, capture: str) -> Answer | None:
    """Return the capture's result, if that is what the bedside shows."""
    screen = station.screen
    is_shown = screen.capture == capture and not holds_back(station.store, screen)
    return screen.answer if is_shown else None


def side_by_side(
    station: Station, capture: str, case: str, clinician: Clinician, *, in_differential: bool
) -> SideBySide:
    store, filed = station.store, station.look_at_capture(capture)
    order = []
    if answer := answer_on_screen(station, capture):
        order = answer.firsts if in_differential else answer.neighbours
    return SideBySide(
        filed=filed,
        case=case_of(store, case),
        comparison=compare(store, station.pictures, capture, case),
        verdict=judgements.verdict(store, capture, case, clinician),
        found=next((each for each in order if each.case.capture == case), None),
        order=order,
    )


def more_like(station: Station, capture: str) -> Likenesses:
    """Search with a case. Its own patient is left out, and so is the one being examined."""
    store, screen, case = station.store, station.screen, case_of(station.store, capture)
    if case.site in NOT_COVERED:
        raise RecordError("lesions of the nails and mucosa are not searched")
    shown = captures.filed(store, screen.capture).patient if screen.capture else None
    examined = shown.id if shown else screen.target.patient
    people = [case.person, *people_of(store, case.patient), *people_of(store, examined)]
    signature = station.pictures.signature(capture)
    with station.worker.atlas_at_rest() as atlas:
        if atlas is None:
            return Likenesses(case, None)
        weights = current(store, atlas.model)
        try:
            answer = search(atlas, signature, weights, people=people, differential=False)
        except EmptyAtlasError:
            return Likenesses(case, [])
    return Likenesses(case, answer.neighbours)


def atlas_shelf(station: Station, diagnosis: str, site: str, page: int) -> Shelf | None:
    """Return one page of the atlas, or None while the atlas is being prepared."""
    with station.worker.atlas_at_rest() as atlas:
        return shelf(atlas, diagnosis, site, page) if atlas else None
