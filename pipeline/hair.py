"""The depilator: find dark hairs, and paint over them from the skin on either side.

A hair is thin, dark and locally straight. Pigment network is thin and dark too, but it turns
every few pixels and is as dark in one direction as in another.
"""

from functools import cache

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes
from pipeline.kernel import kernel
from pipeline.regions import disc

# Lengths are in pixels at the working size.
_WIDEST = 11
_STRAIGHT_FOR = 19
_SHORTEST = 34
_DIRECTIONS = 12
_DENSEST = 0.3  # share of the image; any more is noise or fabric, and leaves no skin to paint from
# Darkness below the surrounding skin, in grey levels: a hair is this dark all along, and much
# darker somewhere.
_FAINT, _CLEAR = 6, 15


def find_hair(image: Image) -> Mask:
    """The pixels that hair covers, in an image at the working size."""
    # Pigment and vessels show least in red, and hair shows in every colour.
    grey = cv2.transform(image, np.array([[0.7, 0.3, 0.0]]))
    depth = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((_WIDEST, _WIDEST), np.uint8))
    wide = cv2.dilate(depth, disc(1))  # lets a hair bend a little
    along = np.zeros_like(depth)
    around = np.zeros(depth.shape, np.uint16)
    for line in _lines():
        least = cv2.erode(wide, line)
        np.add(around, least, out=around)
        along = cv2.max(along, cv2.dilate(least, line))
    texture = cv2.convertScaleAbs(cv2.blur(around, (15, 15)), alpha=1.6 / _DIRECTIONS)
    strength = cv2.subtract(cv2.min(along, depth), texture)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(as_bytes(strength >= _FAINT))
    clear = np.bincount(labels[strength >= _CLEAR], minlength=count)
    length = np.hypot(boxes[:, cv2.CC_STAT_WIDTH], boxes[:, cv2.CC_STAT_HEIGHT])
    is_hair = (length >= _SHORTEST) & (clear >= _SHORTEST / 3)
    if not 0 < boxes[is_hair, cv2.CC_STAT_AREA].sum() < _DENSEST * depth.size:
        return np.zeros(depth.shape, bool)
    return cv2.dilate(
        as_bytes(np.take(is_hair, np.asarray(labels, np.int32))), np.ones((3, 3), np.uint8)
    ).view(bool)


def paint_over(image: Image, hair: Mask) -> Image:
    """A copy of the image, of any size, in which only the hair's pixels have changed."""
    cleaned = image.copy()
    _bridge(cleaned, np.ascontiguousarray(hair), max(hair.shape) // 16)
    return cleaned


@cache
def _lines() -> list[Array]:
    """Dotted lines through the origin: every third pixel tells as much, in a third of the time."""
    reach = _STRAIGHT_FOR // 2
    steps = np.arange(-reach, reach + 1, 3)
    lines = []
    for angle in np.arange(_DIRECTIONS) * np.pi / _DIRECTIONS:
        line = np.zeros((_STRAIGHT_FOR, _STRAIGHT_FOR), np.uint8)
        y, x = (np.rint(steps * f(angle)).astype(int) + reach for f in (np.sin, np.cos))
        line[y, x] = 1
        lines.append(line)
    return lines


@kernel
def _bridge(image: Image, hair: Mask, reach: int) -> None:
    """Set each hair pixel to a mean of the nearest clear pixels in eight directions.

    The nearer one counts for more. Only clear pixels are read and only hair is written.
    """
    height, width = hair.shape
    for y in range(height):
        for x in range(width):
            if not hair[y, x]:
                continue
            red = green = blue = total = 0.0
            for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)):
                for step in range(1, reach + 1):
                    v, u = y + step * dy, x + step * dx
                    if not (0 <= v < height and 0 <= u < width):
                        break
                    if not hair[v, u]:
                        weight = 1 / (step * step * (dy * dy + dx * dx) + 4.0)
                        red += weight * image[v, u, 0]
                        green += weight * image[v, u, 1]
                        blue += weight * image[v, u, 2]
                        total += weight
                        break
            if total > 0:
                image[y, x, 0] = red / total + 0.5
                image[y, x, 1] = green / total + 0.5
                image[y, x, 2] = blue / total + 0.5
