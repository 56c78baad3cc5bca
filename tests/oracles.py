"""Slow, obviously right twins of the kernels."""

import itertools

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching


def corner_points(values, mask):
    """Label every sublevel set afresh; where components have met, all but the oldest die."""
    points, alive = [], []
    for level in np.unique(values[mask]).tolist():
        labels, count = ndimage.label(mask & (values <= level), np.ones((3, 3)))
        survivors = []
        for label in range(1, count + 1):
            members = sorted(member for member in alive if labels[member[1]] == label)
            survivors.append(
                members[0] if members else (level, tuple(np.argwhere(labels == label)[0]))
            )
            points += [(birth, level) for birth, _ in members[1:]]
        alive = survivors
    return sorted(points + [(birth, np.inf) for birth, _ in alive])


def _costs(a, b):
    """Each side's points, then a place on the diagonal for each point of the other."""
    a, b = np.reshape(a, (-1, 2)), np.reshape(b, (-1, 2))
    costs = np.zeros((len(a) + len(b),) * 2)
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num(np.abs(a[:, None] - b), nan=0, posinf=np.inf)  # inf − inf is 0
    costs[: len(a), : len(b)] = gaps.max(axis=2)
    costs[: len(a), len(b) :] = (a[:, 1:] - a[:, :1]) / 2
    costs[len(a) :, : len(b)] = (b[:, 1] - b[:, 0]) / 2
    return costs


def bottleneck_by_trying_every_matching(a, b):
    costs = _costs(a, b)
    rows = range(len(costs))
    return min(
        costs[rows, order].max(initial=0) for order in map(list, itertools.permutations(rows))
    )


def bottleneck(a, b):
    """The least cost at which a perfect matching exists."""
    costs = _costs(a, b)
    for cost in np.unique(costs):
        if (maximum_bipartite_matching(csr_array(costs <= cost)) >= 0).all():
            return cost
    return 0.0


def least_squares_in_full(matrices, melanoma, triple):
    """The thesis's equations 5.4 to 5.8, or with a triple 5.19 and 5.26, with every row."""
    scaled, count = matrices / matrices.max(axis=(1, 2), keepdims=True), len(melanoma)
    if triple is None:
        t = [-1 / melanoma.sum() if m else 1 / (~melanoma).sum() for m in melanoma]
        return (scaled @ t).T, np.array(
            [(1 if m else -1) * count / (2 * count - 2) for m in melanoma]
        )
    r, s, t = triple
    wanted = np.array([[r if a != b else t if a else s for a in melanoma] for b in melanoma])
    np.fill_diagonal(wanted, 0)
    return scaled.reshape(len(scaled), -1).T, wanted.ravel()
