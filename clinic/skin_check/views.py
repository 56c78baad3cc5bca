"""What the pages about a whole patient show, each gathered by one call."""

from dataclasses import dataclass, replace

from clinic.atlas.analysis_cache import Pictures
from clinic.records import captures, lesions, over_time, patients
from clinic.records.captures import Filed
from clinic.records.lesions import Brief, Chart
from clinic.records.over_time import Step
from clinic.records.views import PatientView, patient_view
from clinic.skin_check import choosing, grading, orders, pins, rounds
from clinic.skin_check.orders import Order
from clinic.skin_check.pins import Board
from clinic.skin_check.rounds import Round
from pipeline.codec import data_url
from pipeline.errors import NotFoundError
from store.db.database import Store
from store.db.queries import lesions as lesion_queries
from store.db.queries import photographs
from store.db.records import Capture, Patient

_MOST_EARLIER = 11  # photographs over time: the first, and the latest
_IN_VIEW = 40  # lesions on the smallest screen, before it is scrolled


@dataclass(frozen=True)
class SurveyView(PatientView):
    """All of a patient's lesions. Those that the order cannot rank come last, by number."""

    round: Round
    order: Order | None  # None for the order by number
    previews: dict[str, str]  # `data:` addresses by capture, for the lesions first in view


def survey_view(store: Store, patient: Patient, by: str) -> SurveyView:
    with store.snapshot():
        record, today = patient_view(store, patient), rounds.of_patient(store, patient.id)
        is_ranked = by in (orders.UNLIKE, orders.CHANGED)
        order = orders.ordered(store, _on_the_skin(today), by) if is_ranked else None
    places = {lesion: place for place, lesion in enumerate(order.ranked if order else [])}
    briefs = sorted(record.lesions, key=lambda each: places.get(each.lesion.id, len(places)))
    files = photographs.previews(store, [each.last.id for each in briefs[:_IN_VIEW] if each.last])
    return SurveyView(
        **vars(replace(record, lesions=briefs)),
        round=today,
        order=order,
        previews={capture: data_url(file) for capture, file in files.items()},
    )


def prepare_survey(store: Store, pictures: Pictures, patient: str, by: str) -> None:
    """Do some of the work that an order of this patient's lesions still needs."""
    today = rounds.of_patient(store, patients.root(store, patient).id)
    orders.prepare(store, pictures, _on_the_skin(today), by)


def _on_the_skin(today: Round) -> list[str]:
    return [lesion for lesion in today.labels if lesion not in today.excised]


@dataclass(frozen=True)
class AimingView:
    """What helps to find the current lesion, beside the live picture."""

    round: Round
    here: Brief | None  # None for a new lesion or an overview
    placed: list[Brief]  # the patient's lesions, for the body map
    board: Board | None  # the latest overview on which the current lesion is pinned


def aiming_view(store: Store, patient: str, lesion: str | None) -> AimingView:
    with store.snapshot():
        label = lesions.numbered(store, patient).get(lesion or "")
        here = lesions.brief_of(store, lesion, label) if lesion and label else None
        return AimingView(
            rounds.of_patient(store, patient),
            here,
            lesions.of_patient(store, patient),
            pins.latest_board(store, patient, here.lesion.id) if here else None,
        )


def has_earlier_visit(store: Store, filed: Filed) -> bool:
    """Tell whether a photograph's lesion was photographed on another day too."""
    own = lesion_queries.captures(store, filed.lesion.id) if filed.lesion else []
    return any(each.local_day != filed.capture.local_day for each in own)


@dataclass(frozen=True)
class OverTimeView:
    """A lesion's earlier photographs, and the change from one of them to a later one."""

    shown: list[Capture]  # earliest first; the last is the later one
    chosen: int  # the place of the earlier one among them
    step: Step


def over_time_view(
    store: Store, pictures: Pictures, chart: Chart, named: list[str], since: int | None
) -> OverTimeView:
    """Compare the two photographs that are `named`, or else the best pair.

    With `since`, the earlier photograph is the one at that place on the slider.
    """
    own = chart.captures
    pair = [each for each in own if each.id in named]
    if len(pair) != 2:
        pair = grading.settled(store, pictures, own, choosing.best_pair)
    if not pair:
        raise NotFoundError
    earlier, later = pair

    def others(taken: list[Capture], grades: choosing.Grades) -> list[Capture]:
        found = choosing.series(taken, grades, later)
        found = [each for each in found if each.local_day != earlier.local_day]
        return found[:1] + found[1:][2 - _MOST_EARLIER :]

    past = [earlier, *grading.settled(store, pictures, own, others)]
    past.sort(key=lambda each: each.taken_at or "")
    chosen = past.index(earlier) if since is None else min(max(since, 0), len(past) - 1)
    return OverTimeView([*past, later], chosen, over_time.step(pictures, past[chosen], later))


@dataclass(frozen=True)
class FilingView:
    """A capture, and the lesions of one patient that it could be filed under."""

    filed: Filed
    patient: Patient
    others: list[Brief]  # than the one that it is filed under
    reference: Capture | None  # what that one looked like before


def filing_view(store: Store, pictures: Pictures, capture: str, patient: Patient) -> FilingView:
    filed = captures.filed(store, capture)
    own = filed.lesion.id if filed.lesion and filed.patient == patient else None
    others = [each for each in lesions.of_patient(store, patient.id) if each.lesion.id != own]
    reference = grading.reference(store, pictures, filed.capture) if own else None
    return FilingView(filed, patient, others, reference)


@dataclass(frozen=True)
class PinningView:
    """An overview with its pins, and the lesions that could be pinned on it."""

    patient: Patient
    board: Board
    lesions: list[Brief]


def pinning_view(store: Store, filed: Filed) -> PinningView:
    patient = pins.owner(store, filed.capture.id)
    board = pins.board(store, filed.capture.id)
    return PinningView(patient, board, lesions.of_patient(store, patient.id))
