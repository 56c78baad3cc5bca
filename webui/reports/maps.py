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
_RING, _BADGE = 0.9, 2.2  # the radii of a lesion's ring, and of its number
_TRIES = 16  # directions in which a number is tried, at each distance from its ring


class Mark(NamedTuple):
    """A lesion's label at a point, which is given in shares of a picture's width and height."""

    x: float
    y: float
    label: str


def body_sheet(pdf: Sheet, number: int, marks: Sequence[Mark], x: float, side: float) -> None:
    """Draw one sheet of the screen's own body map at this height, so that the two never differ."""
    svg = ElementTree.fromstring(
        str(get_template_attribute("records/maps.html", "sheet")(number, []))
    )
    y, scale, names = pdf.get_y(), side / _UNITS, svg.findall("text")
    for name in names:
        svg.remove(name)
    for shape in svg.iter():
        fill = "#e6e6e6" if "data-site" in shape.attrib else "none"
        shape.attrib |= {"fill": fill, "stroke": "#808080", "stroke-width": "0.5"}
    svg.set("xmlns", "http://www.w3.org/2000/svg")
    pdf.image(io.BytesIO(ElementTree.tostring(svg)), x, y, side, side)
    pdf.set_font("sans", "", max(5, 18 * scale))
    for name in names:
        across, down = (float(name.attrib[each]) * scale for each in "xy")
        _centred(pdf, x + across, y + down, name.text or "")
    _number(pdf, marks, (x, y, side, side), fill="DF")


def overview(pdf: Sheet, board: Board, jpeg: bytes, x: float, side: float) -> float:
    """Draw an overview with its pins inside a square at this height. Return its own height."""
    width = side / max(board.shape, 1)
    box = x, pdf.get_y(), width, width * board.shape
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
