"""A pathology request: one day's specimens that await their report, patient by patient."""

from dataclasses import dataclass

from clinic.atlas.analysis_cache import Pictures
from clinic.records import diagnoses, lesions, work_lists
from clinic.records.lesions import Chart
from clinic.reports import findings, identity
from clinic.reports.plates import Plate, best_of_last_day, plate
from pipeline.errors import RecordError
from store.clock import today
from store.db.database import Store
from store.db.queries import work
from store.db.records import Checklist, Impression, Lesion, Patient, Specimen


@dataclass(frozen=True)
class RequestsView:
    """The days that have awaited specimens, and the specimens of the chosen day."""

    days: dict[str, int]  # how many each has, latest first
    day: str | None  # None if no specimen is awaited
    rows: list[work_lists.Row]


@dataclass(frozen=True)
class Requested:
    """One specimen, with what the pathologist should know of it."""

    specimen: Specimen
    chart: Chart
    place: Lesion  # the very lesion that it was taken from, if that is a placed part of a merge
    picture: Plate | None
    checklist: Checklist | None  # the latest
    impression: Impression | None


@dataclass(frozen=True)
class Request:
    """One patient's specimens of one day."""

    patient: Patient  # as `identity.identified` gives it
    day: str
    accession_number: str | None
    specimens: list[Requested]


def requests_view(store: Store, day: str) -> RequestsView:
    """List the days. Unless `day` is one of them, the latest that has come is chosen."""
    with store.snapshot():
        days = work.awaited_days(store)
        past = [each for each in days if each <= today()]
        chosen = day if day in days else max(past, default=min(days, default=None))
        items = work.awaited_on(store, chosen or "")
        return RequestsView(days, chosen, [work_lists.row_of(store, item) for item in items])


def requests(store: Store, pictures: Pictures, day: str) -> list[Request]:
    """Return a request for each patient who has an awaited specimen of this day."""
    by_patient: dict[str, list[Requested]] = {}
    for item in work.awaited_on(store, day):
        each = _requested(store, pictures, store.need(Specimen, item.id))
        by_patient.setdefault(each.chart.patient.id, []).append(each)
    if not by_patient:
        raise RecordError("no specimen of that day is awaiting histology")
    return [
        Request(
            identity.identified(store, patient),
            day,
            identity.accession_number(store, patient, day),
            specimens,
        )
        for patient, specimens in by_patient.items()
    ]


def _requested(store: Store, pictures: Pictures, specimen: Specimen) -> Requested:
    chart, part = lesions.chart(store, specimen.lesion), store.need(Lesion, specimen.lesion)
    shown = best_of_last_day(
        store, pictures, diagnoses.photographs_by(chart, part.id, specimen.day)
    )
    ticked = [each for each in findings.standing(store, chart.lesion.id) if each.lesion == part.id]
    return Requested(
        specimen,
        chart,
        part if part.site else chart.lesion,
        plate(store, pictures, shown) if shown else None,
        ticked[-1] if ticked else None,
        diagnoses.impression_of(store, part.id),
    )
