"""Pictures for people: a lesion with its border, and a sheet of it beside its neighbours."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont, ImageOps

from pipeline.analysis import Analysis
from pipeline.arrays import Image
from pipeline.fonts import font_file

_TILE = (256, 192)
_COLUMNS, _GAP, _LINE = 5, 12, 20
_PAPER, _INK = (28, 29, 31), (236, 236, 236)


def with_border(analysis: Analysis) -> Image:
    """The field of view with its border, drawn in white on black to show on any skin."""
    picture = analysis.view.image.copy()
    line = cv2.approxPolyDP(analysis.lesion.border, 0.8, True)
    for colour, width in (((0, 0, 0), 3), ((255, 255, 255), 1)):
        cv2.polylines(picture, [line], True, colour, width, cv2.LINE_AA)
    return picture


def sheet(
    query: tuple[Image, str], neighbours: Sequence[tuple[Image, str]], notes: Sequence[str]
) -> Image:
    """The query beside its neighbours, each over a caption of up to three lines."""
    across, down = _TILE[0] + _GAP, _TILE[1] + 3 * _LINE + 2 * _GAP
    rows = max(2, math.ceil(len(neighbours) / _COLUMNS))
    size = ((2 + _COLUMNS) * across + _GAP, rows * down + len(notes) * _LINE + 2 * _GAP)
    page = Pillow.new("RGB", size, _PAPER)
    pen, font = ImageDraw.Draw(page), ImageFont.truetype(font_file(), 14)

    def place(picture: Image, caption: str, x: int, y: int, box: tuple[int, int]) -> None:
        page.paste(ImageOps.pad(Pillow.fromarray(picture), box, color=_PAPER), (x, y))
        strip = Pillow.new("RGB", (box[0], 3 * _LINE), _PAPER)  # clips a caption that is too long
        ImageDraw.Draw(strip).text((0, 0), caption, _INK, font)
        page.paste(strip, (x, y + box[1] + _GAP // 2))

    place(*query, _GAP, _GAP, (2 * across - _GAP, down + _TILE[1]))
    for rank, neighbour in enumerate(neighbours):
        row, column = divmod(rank, _COLUMNS)
        place(*neighbour, (2 + column) * across + _GAP, row * down + _GAP, _TILE)
    pen.text((_GAP, rows * down + _GAP), "\n".join(notes), _INK, font)
    return np.asarray(page)
