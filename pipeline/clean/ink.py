"""Skin-marker ink on a lesion.

Gentian violet absorbs green most and blue least. Deep melanin is blue, not violet, and blood is
never as blue; but both come close, and they are findings. So only ink that cannot be either is
painted over: what is more violet than any lesion, and what runs on from the skin outside.
"""

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes
from pipeline.clean.inpaint import paint_over
from pipeline.network.inputs import balance
from pipeline.regions import components, disc

_STEP = 3  # working pixels; ink is sought at this spacing
# Levels of `_violet`. In folds 1 to 4 no lesion is above 50, and real ink peaks at 30 to 90.
_FAINT, _CLEAR, _SURE = 12, 30, 55
_OUTSIDE = 0.5  # the share of a mark that must be on the skin, unless it is surely ink
_MOST = 0.4  # of the lesion; any more, and the violet is the lesion


def without_ink(image: Image, lesion: Mask, field: Mask) -> Image:
    """The image, at the working size, with the ink that touches the lesion painted over."""
    small, inside, seen = (
        np.ascontiguousarray(x[::_STEP, ::_STEP]) for x in (image, lesion, field)
    )
    red, green, blue = cv2.split(small)
    if cv2.subtract(blue, cv2.max(red, green)).max() < _CLEAR // 3:
        return image
    violet = _violet(small, seen) * seen
    count, marks = components(as_bytes(violet >= _FAINT))
    core = cv2.erode(violet, np.ones((2, 2), np.uint8))

    def area(where: Mask) -> Array:
        return np.bincount(marks[where], minlength=count)

    on, off = area(inside), area(~inside)
    runs_on = (area((core >= _CLEAR) & ~inside) > 0) & (off >= _OUTSIDE * (on + off))
    is_ink = ((area(core >= _SURE) > 0) | runs_on) & (on > 0) & (on < _MOST * inside.sum())
    is_ink[0] = False
    if not is_ink.any():
        return image
    ink = cv2.resize(as_bytes(is_ink[marks]), lesion.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return paint_over(image, cv2.dilate(ink, disc(_STEP + 2)).view(bool))


def _violet(image: Image, field: Mask) -> Array:
    """Grey levels by which a pixel is violet, both as photographed and against the skin."""
    red, green, blue = cv2.split(balance(image, field).astype(np.int16))
    against_skin = [blue - green - 15, 3 * (red - green), 2 * (blue - red) + 10]
    red, green, blue = cv2.split(image.astype(np.int16))
    violet: Array = np.minimum.reduce([*against_skin, blue - green - 5, 3 * (blue - red)])
    return violet
