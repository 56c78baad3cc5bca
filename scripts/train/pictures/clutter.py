"""Things that say nothing about a lesion, drawn on lesions of every kind alike."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from device.simulator import draw_hair
from pipeline.arrays import Array, Image
from pipeline.clean.hair import find_hair
from pipeline.clean.inpaint import paint_over
from pipeline.network.inputs import square_around
from scripts.train.examples import Example

_LEAST_TANGLE = 300  # pixels a side
_INKS = ((70, 40, 130), (40, 50, 140), (30, 30, 40), (110, 60, 150), (40, 110, 110))
_HAIR_COLOURS = ((20, 15, 15), (70, 45, 30), (130, 100, 80), (215, 195, 165), (245, 240, 235))


def with_hair_removed(image: Image, chance: Generator) -> Image:
    """Grow hair and remove it as the product does, which leaves smears and missed strands."""
    if chance.random() < 0.3:
        count, light = int(chance.integers(5, 40)), chance.random() < 0.3
        hairy, _ = draw_hair(image, int(chance.integers(2**31)), count, light=light)
    else:
        hairy = _with_strands(image, int(chance.integers(5, 45)), 3, chance)
    return paint_over(hairy, find_hair(hairy))


def with_tangle_removed(example: Example, chance: Generator) -> Example:
    """The same after a thick tangle over the lesion, of which the product removes only a part."""
    hairy, middle = example.image.copy(), square_around(example.mask())
    top, left = (max(0, round(centre - 0.8 * middle.side)) for centre in (middle.y, middle.x))
    side = max(_LEAST_TANGLE, round(1.6 * middle.side))
    patch = hairy[top : top + side, left : left + side]
    for _ in range(3):  # each layer has colours and a texture of its own
        patch[:] = _with_strands(patch, int(chance.integers(3, 13)), 3, chance, faintest=0.7)
    return replace(example, image=paint_over(hairy, find_hair(hairy)))


def with_marks(image: Image, mask: Array, chance: Generator) -> Image:
    """Sometimes add ink, a ruler, bubbles, or hair that was not removed."""
    height, width = mask.shape

    def anywhere() -> Array:
        return chance.uniform(0, (width, height))

    marked = image.copy()
    if chance.random() < 0.15:
        ink = _INKS[chance.integers(len(_INKS))]
        for _ in range(chance.integers(1, 5)):
            stroke = anywhere() + chance.normal(0, width / 25, (chance.integers(2, 6), 2)).cumsum(0)
            _line(marked, stroke, ink, int(chance.integers(3, width // 14)))
        cv2.copyTo(image, mask, marked)  # ink goes beside a lesion, not on it
    if chance.random() < 0.15:
        start, angle = anywhere(), chance.uniform(0, 2 * np.pi)
        along = np.array([np.cos(angle), np.sin(angle)]) * chance.uniform(3, 12)
        across = along[::-1] * (1, -1) / np.hypot(*along) * chance.uniform(3, 9)
        for tick in range(chance.integers(6, 25)):
            foot, length = start + tick * along, 2 if tick % 5 == 0 else 1
            _line(marked, np.array([foot, foot + across * length]), (35, 30, 30))
    if chance.random() < 0.12:
        for _ in range(chance.integers(1, 8)):
            x, y = anywhere().astype(int).tolist()
            cv2.circle(marked, (x, y), int(chance.integers(1, 10)), (245, 240, 240), 1, cv2.LINE_AA)
    opacity = chance.uniform(0.4, 0.9)
    marked = cv2.addWeighted(marked, opacity, image, 1 - opacity, 0)
    if chance.random() < 0.15:
        return _with_strands(marked, int(chance.integers(1, 16)), 1, chance)
    return marked


def _with_strands(
    image: Image, count: int, thickest: int, chance: Generator, faintest: float = 0.3
) -> Image:
    """Wandering strands of one or two colours: long or stubble, straight or curly."""
    height, width = image.shape[:2]
    colours = chance.integers(len(_HAIR_COLOURS), size=2)
    length, curl = width * chance.uniform(0.15, 1.2), chance.exponential(0.12)
    drawn = image.copy()
    for _ in range(count):
        headings = chance.uniform(0, 2 * np.pi) + chance.normal(0, curl, 24).cumsum()
        path = np.column_stack([np.cos(headings), np.sin(headings)]).cumsum(0) * length / 24
        path += chance.uniform(0, (width, height)) - path[12]
        colour = _HAIR_COLOURS[chance.choice(colours)]
        _line(drawn, path, colour, int(chance.integers(1, thickest + 1)))
    opacity = chance.uniform(faintest, 0.95)
    return cv2.addWeighted(drawn, opacity, image, 1 - opacity, 0)


def _line(canvas: Image, points: Array, colour: tuple[int, ...], thickness: int = 1) -> None:
    cv2.polylines(canvas, [points.astype(np.int32)], False, colour, thickness, cv2.LINE_AA)
