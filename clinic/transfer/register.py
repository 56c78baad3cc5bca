"""The register: one row for each lesion of the clinic's own patients, for a spreadsheet."""

from collections.abc import Iterable
from dataclasses import dataclass

from clinic.common.body_map import figure_and_side
from clinic.records import lesions, patients
from clinic.records.lesions import Chart
from clinic.records.patients import Listed
from store.db.database import Store
from store.db.records import Report

_NO_NUMBER = "no number"  # stands for a specimen that has none, so that the cell is not empty


@dataclass(frozen=True)
class Line:
    """One lesion. The fields are the register's columns, and None is an empty cell."""

    patient: str
    lesion: str
    site: str | None
    first_photographed: str | None
    diagnosis: str | None
    confirmed_by: str | None
    awaiting_histology: str | None
    follow_up_due: str | None
    needs_further_treatment: str | None
    in_conflict: str | None
    malignancy: str | None
    subtype: str | None
    invasion: str | None
    breslow_mm: float | None
    ulceration: str | None
    margins: str | None
    impression: str | None
    specimens: str | None
    last_photographed: str | None
    photographs: int
    initials: str | None
    birth_year: int | None
    merged_codes: str | None
    side: str | None
    sex: str | None
    phototype: int | None
    own_history: str | None
    family_history: str | None


def lines_of(store: Store, patient: str) -> list[Line]:
    """Return the lines of one patient's lesions, in the order of their labels."""
    charts = (lesions.chart(store, lesion) for lesion in lesions.in_round(store, patient))
    listed = patients.listed(store, patient)
    return [_line(chart, listed) for chart in charts]


def _line(chart: Chart, listed: Listed) -> Line:
    days = [capture.local_day for capture in chart.captures]
    said = chart.diagnosis
    report = said if isinstance(said, Report) else None
    ulcerated = report.ulcerated if report else None
    return Line(
        patient=chart.patient.code,
        lesion=chart.label,
        site=chart.lesion.site,
        first_photographed=min(days, default=None),
        diagnosis=said.diagnosis if said else None,
        confirmed_by=said.confirmed_by if said else None,
        awaiting_histology=_listed(each.number or _NO_NUMBER for each in chart.awaited),
        follow_up_due=min((each.follow_up.due for each in chart.open_bookings), default=None),
        needs_further_treatment="yes" if chart.untreated else None,
        in_conflict="yes" if chart.disputed else None,
        malignancy=said.malignancy if said else None,
        subtype=said.subtype if said else None,
        invasion=report.invasion if report else None,
        breslow_mm=report.breslow_mm if report else None,
        ulceration=None if ulcerated is None else "present" if ulcerated else "absent",
        margins=report.margins if report else None,
        impression=chart.impression.diagnosis if chart.impression else None,
        specimens=_listed(each.number or _NO_NUMBER for each in chart.taken_specimens),
        last_photographed=max(days, default=None),
        photographs=len(days),
        initials=next((part.initials for part in listed.parts if part.initials), None),
        birth_year=next((part.birth_year for part in listed.parts if part.birth_year), None),
        merged_codes=_listed(listed.codes[1:]),
        side=figure_and_side(chart.lesion.map_x, chart.lesion.map_y)[1],
        sex=next((part.sex for part in listed.parts if part.sex), None),
        phototype=next((part.phototype for part in listed.parts if part.phototype), None),
        own_history=_answer(part.own_history for part in listed.parts),
        family_history=_answer(part.family_history for part in listed.parts),
    )


def _answer(answers: Iterable[bool | None]) -> str | None:
    """Return what merged records say to one question. One "yes" outweighs any "no"."""
    given = [answer for answer in answers if answer is not None]
    if not given:
        return None
    return "yes" if any(given) else "no"


def _listed(texts: Iterable[str]) -> str | None:
    return "; ".join(texts) or None
