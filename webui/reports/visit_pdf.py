"""A visit as a PDF, for the family doctor or the file. It shows no neighbours and no notes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from clinic.records.lesions import Chart
from clinic.reports.visits import Seen, Visit
from clinic.skin_check.pins import Board
from pipeline.text import Text
from webui.common.language import day, translate
from webui.records import wording
from webui.records.sheet import LEFT, WIDTH
from webui.reports import maps
from webui.reports.letter import CAPTION, GAP, SHAPE, SIZE_NOTE, Letter

_PICTURE, _LINE, _SIZE = 37, 4.2, 9  # two lengths in millimetres, and the text's size in points
_TEXT_LEFT = LEFT + 2 * (_PICTURE + GAP)
_Drawing = Callable[[float, float], None]  # takes its left edge and its side


def visit_pdf(visit: Visit, letterhead: Any) -> bytes:
    pdf = Letter(letterhead)
    details = [
        visit.accession_number
        and Text("Accession number %(number)s", number=visit.accession_number),
        ", ".join(visit.clinicians) and Text("Seen by %(name)s", name=", ".join(visit.clinicians)),
        Text("Lesions: %(count)s", count=len(visit.lesions)),
    ]
    pdf.begin(Text("Skin examination of %(day)s", day=day(visit.day)), visit.patient, details)
    _summary(pdf, visit)
    overviews = [partial(_overview, pdf, *each) for each in visit.overviews]
    _in_rows(pdf, [*_body_sheets(pdf, visit), *overviews])
    for each in visit.lesions:
        _lesion(pdf, each, list(_facts(each, visit.day)))
    if any(plate and plate.diameter_mm for s in visit.lesions for plate in (s.picture, s.previous)):
        pdf.paragraph(SIZE_NOTE, 8)
    return bytes(pdf.output())


def _summary(pdf: Letter, visit: Visit) -> None:
    """Say first what still has to be done, so that nobody has to find it among thirty lesions."""
    labels = defaultdict(list)
    for chart in visit.charts:
        for work in _open_work(chart):
            labels[work].append(chart.label)
    if labels:
        pdf.paragraph(Text("Still to do"), 10, "B")
        for work, own in labels.items():
            whose = Text("Lesions %(numbers)s", numbers=", ".join(own))
            name = translate(whose) if len(own) > 1 else wording.lesion(own[0])
            pdf.paragraph(f"{name} · {work}", _SIZE, height=_LINE)
        pdf.ln(GAP)


def _open_work(chart: Chart) -> Iterator[str]:
    if chart.untreated:
        yield translate(wording.LISTS["treatment"])
    for specimen in chart.awaited:
        yield wording.specimen_and_report(chart, specimen)
    for booking in chart.open_bookings:
        yield wording.follow_up(booking.follow_up)


def _body_sheets(pdf: Letter, visit: Visit) -> list[_Drawing]:
    marks = defaultdict(list)
    for chart in visit.charts:
        x, y = chart.lesion.map_x, chart.lesion.map_y
        if x is not None and y is not None:
            marks[int(x)].append(maps.Mark(x % 1, y, chart.label))
    drawings: list[_Drawing] = []
    for sheet in sorted(marks):
        crowds, rest = maps.find_crowds(marks[sheet])
        drawings.append(partial(maps.body_sheet, pdf, sheet, rest, crowds=crowds))
        drawings += [partial(maps.close_up, pdf, sheet, crowd) for crowd in crowds]
    return drawings


def _overview(pdf: Letter, board: Board, jpeg: bytes, x: float, side: float) -> None:
    height = maps.overview(pdf, board, jpeg, x, side)
    name = Text("Overview of %(day)s", day=day(board.overview.local_day))
    pdf.caption(x + side / 2, pdf.get_y() + height, name)


def _in_rows(pdf: Letter, drawings: list[_Drawing]) -> None:
    """Lay out squares: two to a row in the first, where the body is, and then three."""
    across = 2
    while drawings:
        side = (WIDTH - (across - 1) * GAP) / across
        pdf.make_room(side + CAPTION)
        for place, draw in enumerate(drawings[:across]):
            draw(LEFT + place * (side + GAP), side)
        pdf.set_y(pdf.get_y() + side + CAPTION)
        drawings, across = drawings[across:], 3


def _lesion(pdf: Letter, seen: Seen, lines: list[str]) -> None:
    title, width = _title(seen.chart), LEFT + WIDTH - _TEXT_LEFT
    text_height = _LINE * (1 + sum(pdf.count_lines(each, width, _SIZE) for each in lines))
    picture_height = _PICTURE * SHAPE + CAPTION
    pdf.make_room(max(text_height, picture_height) + GAP)
    pdf.rule()
    top, page = pdf.get_y(), pdf.page_no()
    pdf.plate(seen.picture, LEFT, _PICTURE, Text("Not photographed"))
    pdf.plate(seen.previous, LEFT + _PICTURE + GAP, _PICTURE, Text("None earlier"))
    for text, style in (title, "B"), *((each, "") for each in lines):
        pdf.set_x(_TEXT_LEFT)
        pdf.paragraph(text, _SIZE, style, _LINE)
    if pdf.page_no() == page:
        pdf.set_y(max(pdf.get_y(), top + picture_height - 1))


def _title(chart: Chart) -> str:
    return f"{wording.lesion(chart.label)} · {wording.place(chart.lesion)}"


def _facts(seen: Seen, visit_day: str) -> Iterator[str]:
    chart = seen.chart
    if chart.disputed:
        yield Text("Diagnoses in conflict")
    elif said := chart.diagnosis or chart.impression:
        yield wording.diagnosis(said) if chart.reports else wording.in_full(said)
    for each in seen.checklists:
        ticked = wording.findings(each)
        if each.day == visit_day:
            yield Text("Findings: %(ticked)s", ticked=ticked)
        else:
            yield Text("Findings of %(day)s: %(ticked)s", day=day(each.day), ticked=ticked)
    if seen.no_action:
        yield Text("No action")
    for specimen in chart.taken_specimens:
        is_doubted = chart.disputed and specimen.id in chart.reports
        yield (
            wording.specimen(specimen)
            if is_doubted
            else wording.specimen_and_report(chart, specimen)
        )
    if chart.untreated:
        yield wording.LISTS["treatment"]
    for booking in seen.bookings:
        yield f"{wording.follow_up(booking.follow_up)}: {wording.booking_state(booking)}"
