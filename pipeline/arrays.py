"""The arrays that pass between the stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs never say which dtype comes back, so the dtype is in the name, not the type.
type Array = NDArray[Any]
type Image = Array  # (height, width, 3) uint8, RGB
type Mask = Array  # (height, width) bool

# Once it has freed one large block, glibc keeps freed memory instead of returning it after every
# image (see mallopt(3)). Page faults otherwise take a sixth of an analysis, and more of a sync.
np.empty(30 * 2**20, np.uint8)


def as_bytes(mask: Mask) -> Array:
    """The mask as the 0 and 1 bytes that OpenCV takes."""
    return np.ascontiguousarray(mask).view(np.uint8)


def quantiles(values: Array, *shares: float) -> list[float]:
    """Quantiles equal to those of `np.quantile`, which is several times slower on few values."""
    ordered = np.sort(values, axis=None, kind="stable" if values.itemsize == 1 else None)
    found = []
    for share in shares:
        below, part = divmod(share * (len(ordered) - 1), 1)
        low, high = ordered[[int(below), min(int(below) + 1, len(ordered) - 1)]].tolist()
        gap = high - low
        found.append(low + part * gap if part < 0.5 else high - (1 - part) * gap)
    return found
