"""Names for the arrays that pass between the stages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# OpenCV's stubs never say which dtype comes back, so the dtype is in the name, not the type.
Array: TypeAlias = NDArray[Any]
Image: TypeAlias = Array  # (height, width, 3) uint8, RGB
Mask: TypeAlias = Array  # (height, width) bool


def as_bytes(mask: Mask) -> Array:
    """The mask as the 0 and 1 bytes that OpenCV takes."""
    return np.ascontiguousarray(mask).view(np.uint8)
