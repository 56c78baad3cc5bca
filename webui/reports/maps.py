"""The body map and overview photographs on paper, with numbered lesions. Lengths are in mm."""

import io
import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple
from xml.etree import ElementTree

from flask import get_template_attribute

from clinic.skin_check.pins import Board
from webui.records.sheet import Sheet

_UNITS = 200  # across a sheet of the screen's body map
_RING, _BADGE = 0.7, 2.2  # the radii of a lesion's ring, and of its number
_WINDOW = 0.42  # the share of a sheet that a close-up shows: a whole trunk
_FEW = 6  # so many numbers in that area can still be told apart without a close-up
_TRIES = 16  # directions in which a number is tried, at each distance from its ring


class Mark(NamedTuple):
    """A lesion's label at a point, which is given in shares of a picture's width and height."""

    x: float
    y: float
    label: str


class Crowd(NamedTuple):
    """Marks that lie close together, and the top left corner of the frame around them."""

    x: float
    y: float
    marks: list[Mark]


def body_sheet(
    pdf: Sheet,
    number: int,
    marks: Sequence[Mark],
    x: float,
    side: float,
    crowds: Sequence[Crowd] = (),
) -> None:
    """Draw one sheet of the body map at this height. The marks of `crowds` get only a frame."""
    y, scale = pdf.get_y(), side / _UNITS
    figures, names = _sheet(number)
    pdf.image(io.BytesIO(figures), x, y, side, side)
    pdf.set_font("sans", "", max(5, 18 * scale))
    for name in names:
        across, down = (float(name.attrib[each]) * scale for each in "xy")
        _centred(pdf, x + across, y + down, name.text or "")
    for crowd in crowds:
        pdf.rect(x + crowd.x * side, y + crowd.y * side, _WINDOW * side, _WINDOW * side)
        for mark in crowd.marks:
            pdf.circle(x + mark.x * side, y + mark.y * side, _RING / 2, "F")
    _number(pdf, marks, (x, y, side, side), fill="DF")


def close_up(pdf: Sheet, number: int, crowd: Crowd, x: float, side: float) -> None:
    """Draw the frame around a crowd, enlarged, at this height."""
    y, whole = pdf.get_y(), side / _WINDOW
    with pdf.rect_clip(x, y, side, side):
        corner = x - crowd.x * whole, y - crowd.y * whole
        pdf.image(io.BytesIO(_sheet(number)[0]), *corner, whole, whole)
    pdf.rect(x, y, side, side)
    marks = [
        Mark((each.x - crowd.x) / _WINDOW, (each.y - crowd.y) / _WINDOW, each.label)
        for each in crowd.marks
    ]
    _number(pdf, marks, (x, y, side, side), fill="DF")


def _sheet(number: int) -> tuple[bytes, list[ElementTree.Element]]:
    """Return the figures of a sheet as an SVG file, and the words beside them.

    They come from the screen's own body map, so that the two never differ.
    """
    drawn = get_template_attribute("records/maps.html", "sheet")(number, [])
    svg = ElementTree.fromstring(str(drawn))
    for name in (names := svg.findall("text")):
        svg.remove(name)
    for shape in svg.iter():
        fill = "#e6e6e6" if "data-site" in shape.attrib else "none"
        shape.attrib |= {"fill": fill, "stroke": "#a0a0a0", "stroke-width": "0.5"}
    svg.set("xmlns", "http://www.w3.org/2000/svg")
    return ElementTree.tostring(svg), names


def find_crowds(marks: Sequence[Mark]) -> tuple[list[Crowd], list[Mark]]:
    """Return the groups of marks that are too close to be numbered in place, and the rest."""
    crowds, rest, reach = [], list(marks), 0.45 * _WINDOW
    while rest:
        around = ([m for m in rest if max(abs(m.x - c.x), abs(m.y - c.y)) <= reach] for c in rest)
        if len(most := max(around, key=len)) <= _FEW:
            break
        across, down = [each.x for each in most], [each.y for each in most]
        x, y = ((min(each) + max(each) - _WINDOW) / 2 for each in (across, down))
        crowds.append(Crowd(min(max(x, 0), 1 - _WINDOW), min(max(y, 0), 1 - _WINDOW), most))
        rest = [each for each in rest if each not in most]
    return crowds, rest


def overview(pdf: Sheet, board: Board, jpeg: bytes, x: float, side: float) -> float:
    """Draw an overview with its pins inside a square at this height. Return its own height."""
    width = side / max(board.shape, 1)
    box = x + (side - width) / 2, pdf.get_y(), width, width * board.shape
    pdf.image(io.BytesIO(jpeg), *box)
    marks = [Mark(each.pin.x or 0, each.pin.y or 0, each.label) for each in board.pinned]
    _number(pdf, marks, box, fill="D")
    return box[3]


def _number(
    pdf: Sheet, marks: Sequence[Mark], box: tuple[float, float, float, float], fill: str
) -> None:
    left, top, width, height = box
    points = [complex(mark.x * width, mark.y * height) for mark in marks]
    places, corner = badge_places(points, complex(width, height)), complex(left, top)
    with pdf.local_context(line_width=0.2, fill_color=0):
        for point, place in zip(points, places, strict=True):
            start = corner + point + (place - point) * _RING / abs(place - point)
            pdf.line(start.real, start.imag, left + place.real, top + place.imag)
            pdf.circle(left + point.real, top + point.imag, _RING, fill)
    pdf.set_font("sans", "B", 6)
    for mark, place in zip(marks, places, strict=True):
        with pdf.local_context(line_width=0.2, fill_color=255):
            pdf.circle(left + place.real, top + place.imag, _BADGE, "DF")
        _centred(pdf, left + place.real, top + place.imag + 0.75, mark.label)


def badge_places(points: Sequence[complex], size: complex) -> list[complex]:
    """Return for each point the nearest place where its number covers no other number or point.

    A number stays inside the picture of this `size`, unless that is full.
    """
    places: list[complex] = []
    for point in points:
        for attempt in count():
            ring, turn = divmod(attempt, _TRIES)
            reach, angle = (2 + ring) * _BADGE, 2 * math.pi * (turn - 2) / _TRIES
            place = point + reach * complex(math.cos(angle), math.sin(angle))
            is_inside = (
                _BADGE <= place.real <= size.real - _BADGE
                and _BADGE <= place.imag <= size.imag - _BADGE
            )
            if (
                (is_inside or reach > abs(size))
                and all(abs(place - other) > 2 * _BADGE for other in places)
                and all(abs(place - other) > _BADGE + _RING for other in points)
            ):
                places.append(place)
                break
    return places


def _centred(pdf: Sheet, x: float, y: float, text: str) -> None:
    pdf.text(x - pdf.get_string_width(text) / 2, y, text)
