"""The grid that everything is painted on, and its random streams.

Lengths in this package are canvas pixels. The canvas's short side is always `SIDE`, so a seed
paints the same tissue whatever size is asked for.
"""

import zlib

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline.arrays import Image, Mask

SIDE = 450
SQUARE = (SIDE, SIDE)

Map = NDArray[np.float32]
Shape = tuple[int, int]  # (height, width)
Chance = np.random.Generator


def stream(seed: int, purpose: str) -> Chance:
    """Random numbers of one purpose's own, so that one option never disturbs another."""
    if seed < 0:
        raise ValueError(f"seed must not be negative, got {seed}")
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def as_map(values: object) -> Map:
    return np.asarray(values, dtype=np.float32)


def offsets(shape: Shape) -> tuple[Map, Map]:
    """Distances (x, y) from the centre, as a row and a column that broadcast to `shape`."""
    y, x = (np.arange(length, dtype=np.float32) - (length - 1) / 2 for length in shape)
    return x[None, :], y[:, None]


def blur(values: Map, sigma: float) -> Map:
    return as_map(cv2.GaussianBlur(values, (0, 0), sigma)) if sigma > 0 else values


def to_shape(values: Map, shape: Shape) -> Map:
    method = cv2.INTER_AREA if shape[0] < values.shape[0] else cv2.INTER_CUBIC
    return as_map(cv2.resize(values, shape[::-1], interpolation=method))


def ramp(values: Map, zero: float, one: float) -> Map:
    """A smooth step from 0 where `values` is `zero` to 1 where it is `one`, in either order."""
    t = np.clip((values - zero) / (one - zero), 0, 1)
    return as_map(t * t * (3 - 2 * t))


def distance_inside(mask: Mask) -> Map:
    """Each pixel's distance to the nearest pixel outside `mask`."""
    return as_map(cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 5))


def to_image(values: Map) -> Image:
    return np.rint(np.clip(values, 0, 255)).astype(np.uint8)
