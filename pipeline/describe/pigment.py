"""A lesion's colours relative to its own skin, and the measuring functions made of them.

These go beyond the thesis. docs/method.md says what they stand for, and how they were chosen.
"""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes, quantiles
from pipeline.regions import disc, resize, resize_mask
from pipeline.topology.size_graph import MeasuringFunction, SizeGraph

LIGHT, RED, YELLOW, BLUENESS = range(4)  # the planes: L*, a*, b* and log(blue / red)

_SKIN = np.array([215, 175, 165])  # RGB that every patient's skin is brought to
_LAB_TO_LEVELS = np.array([[2.55, 0, 0, 0], [0, 4, 0, 80], [0, 0, 3, 100]])  # to fill 0..255
_FINE, _BROAD = 0.7, 2.5  # blocks of blur
_RINGS = 4


def skin_colour(image: Image, lesion: Mask, field: Mask) -> Array:
    """The median colour around the lesion or, if it fills the field, of the brightest tenth."""
    size = (max(1, image.shape[1] // 8), max(1, image.shape[0] // 8))
    small, seen = resize(image, size), resize_mask(field, size)
    skin = seen & (cv2.dilate(as_bytes(resize_mask(lesion, size)), disc(2)) == 0)
    enough = skin.sum() > 0.03 * seen.sum()
    where, share = (skin, 0.5) if enough else (seen, 0.9)
    return np.array([quantiles(plane[where], share)[0] for plane in cv2.split(small)])


class Pigment:
    """A lesion's colours relative to its skin, as planes over the blocks of its size graph.

    Lengths are in blocks. Corner points are a function's troughs, so for `peaks` it is turned
    upside down. The peaks of a plane are the holes of its sublevel sets.
    """

    def __init__(self, graph: SizeGraph, skin: Array) -> None:
        self._graph = graph
        # The median takes out what is one block thin, such as a hair that the cleaning missed.
        self._colours = cv2.medianBlur(graph.colours, 3).astype("f4")
        relative = np.minimum(cv2.transform(self._colours, np.diag(_SKIN / skin.clip(20))), 255)
        ratio = np.log((relative[..., 2] + 8) / (relative[..., 0] + 8)) * 120 + 190
        planes = *cv2.split(_lab(relative)), ratio
        self._fine, self._broad = ([_blur(p, sigma) for p in planes] for sigma in (_FINE, _BROAD))

    def zones(self, plane: int, *, peaks: bool) -> MeasuringFunction:
        """Broad peaks or troughs."""
        return self._function(self._broad[plane], peaks=peaks)

    def dots(self, plane: int, *, peaks: bool) -> MeasuringFunction:
        """Peaks or troughs a few blocks wide, against the zone around them."""
        return self._function(6 * (self._fine[plane] - self._broad[plane]) + 128, peaks=peaks)

    def as_photographed(self, plane: int) -> MeasuringFunction:
        """Troughs of L*, a* or b*, with no regard to the skin."""
        return self._function(_blur(self._unbalanced[plane], _FINE), peaks=False)

    def lopsided(self, plane: int) -> MeasuringFunction:
        """Zones that differ from the place opposite them, through the lesion's centroid."""
        values, m = self._broad[plane], cv2.moments(as_bytes(self._graph.inside))
        half_turn = np.array([[-1, 0, 2 * m["m10"] / m["m00"]], [0, -1, 2 * m["m01"] / m["m00"]]])
        size = values.shape[1], values.shape[0]
        opposite = cv2.warpAffine(values, half_turn, size, borderMode=cv2.BORDER_REPLICATE)
        return self._function(1.5 * (values - opposite) + 128, peaks=False)

    def rim(self, plane: int, *, gain: float, reach: float) -> MeasuringFunction:
        """Troughs of `gain` × a plane that are also near the border.

        This is a size function of two parameters, the plane and the depth in the lesion, along one
        line: there its sublevel sets are those of the greater of the two. The line passes through
        the plane's median at the depth `reach`, where 0 is the border and 1 the deepest block.
        """
        values = self._fine[plane]
        centred = gain * (values - quantiles(values[self._graph.inside], 0.5)[0])
        inward = 180 * (self._depth / self._depth.max() - reach)
        return self._function(np.maximum(centred, inward) + 128, peaks=False)

    def variegation(self, plane: int) -> Array:
        """The logarithm of how much a plane varies among blocks equally deep in the lesion."""
        values, ring = self._fine[plane][self._graph.inside], self._rings
        means = np.bincount(ring, values) / np.maximum(np.bincount(ring), 1)
        return np.array([np.log1p(np.abs(values - means[ring]).mean())], np.float32)

    @cached_property
    def _unbalanced(self) -> Sequence[Array]:
        return cv2.split(_lab(self._colours))

    @cached_property
    def _rings(self) -> Array:
        depth = self._depth[self._graph.inside]
        rings: Array = np.minimum(_RINGS * depth / depth.max(), _RINGS - 1).astype(int)
        return rings

    @cached_property
    def _depth(self) -> Array:
        padded = cv2.copyMakeBorder(as_bytes(self._graph.inside), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        depth = cv2.distanceTransform(padded, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)[1:-1, 1:-1]
        # Its last digits vary from run to run, but its square is a whole number.
        exact: Array = np.sqrt(np.rint(depth**2)).round(3)
        return exact

    def _function(self, values: Array, *, peaks: bool) -> MeasuringFunction:
        gain, offset = (-1, 255) if peaks else (1, 0)
        levels = cv2.addWeighted(values, gain, values, 0, offset, dtype=cv2.CV_8U)  # rounds, clips
        return MeasuringFunction(levels, self._graph.inside)


def _blur(plane: Array, sigma: float) -> Array:
    return cv2.GaussianBlur(plane, (0, 0), sigma)


def _lab(colours: Array) -> Array:
    return cv2.transform(cv2.cvtColor(colours / 255, cv2.COLOR_RGB2LAB), _LAB_TO_LEVELS)
