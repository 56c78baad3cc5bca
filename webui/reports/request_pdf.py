"""Pathology requests as one PDF. Each patient begins a page, which travels with their pots."""

from collections.abc import Iterator
from typing import Any

from clinic.reports.requests import Request, Requested
from pipeline.text import Text
from webui.common.language import day, translate
from webui.records import wording
from webui.records.sheet import LEFT, LINE, WIDTH
from webui.reports import maps
from webui.reports.letter import CAPTION, GAP, SHAPE, SIZE_NOTE, Letter

_PICTURE = 90  # millimetres wide
_HEIGHT = _PICTURE * SHAPE


def request_pdf(requests: list[Request], letterhead: Any) -> bytes:
    pdf = Letter(letterhead)
    for request in requests:
        number = request.accession_number
        details = [
            number and Text("Accession number %(number)s", number=number),
            Text("Specimens: %(count)s", count=len(request.specimens)),
        ]
        title = Text("Pathology request of %(day)s", day=day(request.day))
        pdf.begin(title, request.patient, details)
        for each in request.specimens:
            _specimen(pdf, each)
        if any(each.picture and each.picture.diameter_mm for each in request.specimens):
            pdf.paragraph(SIZE_NOTE, 8)
        pdf.ln(LINE)
        pdf.fact(Text("Signature"), "_" * 40)
    return bytes(pdf.output())


def _specimen(pdf: Letter, requested: Requested) -> None:
    specimen, place, facts = requested.specimen, requested.place, list(_facts(requested))
    label = requested.chart.labels[specimen.lesion]
    lines = 3 + sum(pdf.count_lines(each, WIDTH, 10) for each in facts)
    pdf.make_room(lines * LINE + _HEIGHT + CAPTION + GAP)
    pdf.rule()
    number = specimen.number or translate(Text("No specimen number"))
    pdf.paragraph(f"{number} · {wording.place(place)}", 13, "B", height=7)
    pdf.paragraph(f"{wording.specimen(specimen)} · {wording.lesion(label)}")
    for each in facts:
        pdf.paragraph(each)
    pdf.ln(1)
    pdf.plate(requested.picture, LEFT + 1, _PICTURE, Text("Not photographed"))
    if place.map_x is not None and place.map_y is not None:
        mark = maps.Mark(place.map_x % 1, place.map_y, label)
        maps.body_sheet(pdf, int(place.map_x), [mark], LEFT + _PICTURE + 5 * GAP, _HEIGHT)
    pdf.set_y(pdf.get_y() + _HEIGHT + CAPTION)


def _facts(requested: Requested) -> Iterator[str]:
    chart, ticked = requested.chart, requested.checklist
    if requested.impression:
        yield wording.in_full(requested.impression)
    if ticked:
        yield Text(
            "Findings of %(day)s: %(ticked)s", day=day(ticked.day), ticked=wording.findings(ticked)
        )
    if chart.disputed:
        yield Text("Diagnoses in conflict")
    elif chart.diagnosis and not chart.reports:
        yield wording.in_full(chart.diagnosis)
    else:
        for reported in (each for each in chart.taken_specimens if each.id in chart.reports):
            yield Text(
                "Earlier: %(specimen)s", specimen=wording.specimen_and_report(chart, reported)
            )
