"""The thesis's grid search (§6.3): the weights at the ceiling of the vote's accuracy."""

import itertools
from collections.abc import Iterable

import numpy as np

from pipeline.arrays import Array
from pipeline.errors import MatrixError
from pipeline.kernel import kernel
from pipeline.rank.scores import VOTERS, chance_points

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
        vote = points - chance_points(int(melanoma[others].sum()), count - 1)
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
    """The melanomas' points at each point of the grid. Of equal distances, the first is nearer.

    Neighbouring points differ little, so each starts from the last one's sums and ranking.
    Invariant: `sums[k]` is over the channels before k, and `order` starts with the nearest.
    """
    channels, count = row.shape
    points, sums, order = np.zeros(len(grid)), np.zeros((channels + 1, count)), np.arange(count)
    total = sums[channels]
    for g in range(len(grid)):
        same = 0
        while g and same < channels and grid[g, same] == grid[g - 1, same]:
            same += 1
        for k in range(same, channels):
            for j in range(count):
                sums[k + 1, j] = sums[k, j] + grid[g, k] * row[k, j]
        farthest, within = 0.0, 0
        for place in range(voters):
            farthest = max(farthest, total[order[place]])
        for j in range(count):
            within += total[j] <= farthest
        for place in range(1, count if within > voters else voters):
            own, hole, above = order[place], place, min(place, voters) - 1
            while above >= 0 and (total[own], own) < (total[order[above]], order[above]):
                order[hole], hole, above = order[above], above, above - 1
            order[hole] = own
        for place in range(voters):
            points[g] += melanoma[order[place]] * (voters - place)
    return points
