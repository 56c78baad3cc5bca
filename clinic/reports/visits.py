"""A visit: all that was done for one patient on one day, gathered for its report.

What is entered about a lesion belongs to the visit until that lesion is seen at another. So
findings that are ticked next morning, and an excision that is planned for next week, are reported.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from clinic.atlas.analysis_cache import Pictures
from clinic.common.audit import NOBODY
from clinic.common.bulk import each_in_parallel
from clinic.records import lesions, patients, timeline
from clinic.records.lesions import Booking, Chart
from clinic.reports import findings, identity
from clinic.reports.plates import Plate, best_of_last_day, plate
from clinic.skin_check import pins
from clinic.skin_check.pins import Board
from pipeline.errors import NotFoundError, UnreadableImageError
from store.clock import today
from store.db.database import Store
from store.db.records import Capture, Checklist, Decision, Patient


@dataclass(frozen=True)
class VisitsView:
    """A patient's visits, and the one that is chosen."""

    patient: Patient  # as `identity.identified` gives it
    days: dict[str, int]  # how many lesions each has, latest first
    day: str | None  # None if there has been no visit
    accession_number: str | None


@dataclass(frozen=True)
class Seen:
    """One lesion at a visit."""

    chart: Chart
    picture: Plate | None  # of that day
    previous: Plate | None  # of the last day before
    checklists: list[Checklist]
    no_action: bool
    bookings: list[Booking]  # those made at the visit, and any other that is open


@dataclass(frozen=True)
class Visit:
    """What a visit's report holds."""

    patient: Patient  # as `identity.identified` gives it
    day: str
    accession_number: str | None
    clinicians: list[str]  # who took its photographs
    lesions: list[Seen]
    overviews: list[tuple[Board, bytes]]  # each with its JPEG
    charts: list[Chart]  # of those lesions, and of any other that still needs something


def visits_view(store: Store, patient: Patient, day: str) -> VisitsView:
    """List the visits. Unless `day` is one of them, the latest is chosen."""
    days = _lesions_by_day(store, patient.id, _charts(store, patient.id))
    chosen = day if day in days else max(days, default=None)
    return VisitsView(
        identity.identified(store, patient.id),
        {each: len(seen) for each, seen in days.items()},
        chosen,
        identity.accession_number(store, patient.id, chosen or ""),
    )


def visit(store: Store, pictures: Pictures, patient: Patient, day: str) -> Visit:
    """Gather the visit of one day, with the reports that have come since."""
    charts = _charts(store, patient.id)
    days = _lesions_by_day(store, patient.id, charts)
    if (seen := days.get(day)) is None:
        raise NotFoundError
    taken = [each for chart in seen for each in chart.captures if each.local_day == day]
    return Visit(
        identity.identified(store, patient.id),
        day,
        identity.accession_number(store, patient.id, day),
        list(dict.fromkeys(filter(None, map(_photographer, taken)))),
        each_in_parallel(partial(_seen, store, pictures, days, day), seen),
        _overviews(store, pictures, patient.id, day),
        [c for c in charts if c in seen or c.awaited or c.untreated or c.open_bookings],
    )


def _photographer(capture: Capture) -> str | None:
    """Return who took a photograph, unless it was imported or the screen was locked."""
    return None if capture.collection or capture.clinician == NOBODY.name else capture.clinician


def _charts(store: Store, patient: str) -> list[Chart]:
    return [lesions.chart(store, lesion) for lesion in lesions.in_round(store, patient)]


def _lesions_by_day(store: Store, patient: str, charts: list[Chart]) -> dict[str, list[Chart]]:
    """Map the day of each visit to the lesions that were seen.

    A photograph or an operation makes a visit. A decision does not, as it may be entered at the
    desk. But on the day of a visit, it shows that its lesion was seen without a photograph.
    """
    days = {overview.local_day for overview in patients.overviews(store, patient)}
    entered = []
    for chart in charts:
        own = {each.day for each in chart.taken_specimens if each.day <= today()}
        own |= {each.local_day for each in chart.captures}
        days |= own
        own |= {each.day for each in findings.standing(store, chart.lesion.id)}
        own |= {each.follow_up.booked for each in chart.bookings if each.state != "cancelled"}
        entered.append(own.union(_no_action_days(store, chart)))
    return {
        day: [chart for chart, own in zip(charts, entered, strict=True) if day in own]
        for day in sorted(days, reverse=True)
    }


def _no_action_days(store: Store, chart: Chart) -> list[str]:
    records = (entry.record for part in chart.parts for entry in timeline.entries(store, part.id))
    return [each.decided for each in records if isinstance(each, Decision)]


def _seen(
    store: Store, pictures: Pictures, days: dict[str, list[Chart]], day: str, chart: Chart
) -> Seen:
    later = (each for each, seen in days.items() if each > day and chart in seen)
    next_visit = min(later, default="9999")

    def belongs(entered: str) -> bool:
        return day <= entered < next_visit

    def best(taken: list[Capture]) -> Plate | None:
        chosen = best_of_last_day(store, pictures, taken)
        return plate(store, pictures, chosen) if chosen else None

    booked = (each for each in chart.bookings if each.state != "cancelled")
    return Seen(
        chart,
        best([each for each in chart.captures if each.local_day == day]),
        best([each for each in chart.captures if each.local_day < day]),
        [each for each in findings.standing(store, chart.lesion.id) if belongs(each.day)],
        any(map(belongs, _no_action_days(store, chart))),
        [each for each in booked if each.is_open or belongs(each.follow_up.booked)],
    )


def _overviews(
    store: Store, pictures: Pictures, patient: str, day: str
) -> list[tuple[Board, bytes]]:
    """Return the day's overviews or, if it has none, those of the last day that has."""
    earlier = [each for each in patients.overviews(store, patient) if each.local_day <= day]
    last, found = max((each.local_day for each in earlier), default=None), []
    for each in reversed(earlier):
        if each.local_day == last:
            with suppress(NotFoundError, UnreadableImageError):
                found.append((pins.board(store, each.id), pictures.jpeg(each.id, "screen")))
    return found
