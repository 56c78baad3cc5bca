"""The thesis's grid search (§6.3): the weights at the ceiling of the vote's accuracy."""

import itertools
from collections.abc import Iterable

import numpy as np

from pipeline.arrays import Array
from pipeline.errors import MatrixError
from pipeline.kernel import kernel
from pipeline.scores import VOTERS, chance_points

_MOST_LEVELS = 25  # the thesis's finest grid
_MOST_POINTS, _MOST_DISTANCES = 250_000, 3e9  # keep a search to seconds


def grid_search(rows: Iterable[Array], melanoma: Array, scales: Array) -> Array:
    """The best weights, from each lesion's (channels, lesions) distances in turn."""
    count = len(melanoma)
    grid = _grid(len(scales), min(_MOST_POINTS, _MOST_DISTANCES / count**2))
    right = np.zeros(len(grid), int)
    for own, row in enumerate(rows):
        others = np.arange(count) != own
        scaled = np.ascontiguousarray(row[:, others] / scales[:, None])
        points = _points(grid, scaled, melanoma[others], min(VOTERS, count - 1))
        vote = points - chance_points(melanoma[others])
        right += vote > 0 if melanoma[own] else vote < 0
    # Of equally good points, the one that uses the channels most evenly.
    best: Array = grid[np.lexsort((grid.min(axis=1), right))[-1]]
    return best


def _grid(channels: int, most: float) -> Array:
    """The finest grid that fits. Scaling changes no ranking, so the largest weight is always 1."""
    fitting = [n for n in range(2, _MOST_LEVELS + 1) if n**channels - (n - 1) ** channels <= most]
    if not fitting:
        raise MatrixError(f"a grid over {channels} channels is too large: use fewer, or a solver")
    levels = np.linspace(0, 1, fitting[-1]).tolist()
    faces = (
        itertools.product(*[levels[:-1]] * first, [1.0], *[levels] * (channels - first - 1))
        for first in range(channels)
    )
    return np.array(list(itertools.chain(*faces)))


@kernel
def _points(grid: Array, row: Array, melanoma: Array, voters: int) -> Array:
    """The melanomas' points at each point of the grid. Of equal distances, the first is nearer."""
    points = np.zeros(len(grid))
    total, nearest, kinds = np.empty(row.shape[1]), np.empty(voters), np.zeros(voters, np.bool_)
    for g in range(len(grid)):
        total[:] = 0
        for k in range(len(row)):
            for j in range(len(total)):
                total[j] += grid[g, k] * row[k, j]
        nearest[:] = np.inf
        for j in range(len(total)):
            if total[j] < nearest[-1]:
                place = voters - 1
                while place and total[j] < nearest[place - 1]:
                    nearest[place], kinds[place] = nearest[place - 1], kinds[place - 1]
                    place -= 1
                nearest[place], kinds[place] = total[j], melanoma[j]
        for place in range(voters):
            points[g] += kinds[place] * (voters - place)
    return points
