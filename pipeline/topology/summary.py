"""Four numbers that stand for a diagram.

The bottleneck distance is its one worst pair of points, so a hair or a turn can move it far, and it
is blind to how many spots there are. These numbers are steadier, and far cheaper to compare.
"""

import numpy as np

from pipeline.arrays import Array
from pipeline.kernel import kernel
from pipeline.topology.persistence import diagram
from pipeline.topology.size_graph import MeasuringFunction

LENGTH = 4  # bytes
_WHOLE_SPOT = 3  # the persistence from which a point counts as one; fainter ones count for less
# Each logarithm is of a number plus its floor, times its gain. Then a step of one byte matters
# about as much in each.
_FLOORS, _GAINS = (5.0, 3.0, 3.0), (37.5, 25.0, 25.0)


def summary(function: MeasuringFunction) -> Array:
    """Describe a function's diagram in four bytes.

    The first is the birth of the corner line. The others are logarithms: of how far that lies below
    the function's median, of the root of the summed squares of the persistences, and of the number
    of points.
    """
    return _four_numbers(diagram(*function), function.values[function.inside])


@kernel
def _four_numbers(points: Array, values: Array) -> Array:
    counts = np.zeros(256, np.int32)
    for value in values:
        counts[value] += 1
    median, lowest = np.searchsorted(counts.cumsum(), len(values) / 2), points[0, 0]
    squares = spots = 0.0
    for birth, death in points[1:]:
        squares += float(death - birth) ** 2
        spots += min(float(death - birth) / _WHOLE_SPOT, 1)
    numbers = np.empty(LENGTH, np.uint8)
    numbers[0] = lowest
    for k, size in enumerate((float(median - lowest), np.sqrt(squares), spots)):
        numbers[k + 1] = min(round(_GAINS[k] * np.log(_FLOORS[k] + size)), 255)
    return numbers
