"""Fit the weights to what the product shows: the nearest few, over all diagnoses.

Each query picks one neighbour at random, the nearer the likelier, and the loss is the surprise
that it agrees: in diagnosis, and in being melanoma or not (after Goldberger et al.'s neighbourhood
components analysis). Weights are exponentials, so they stay positive, and are drawn towards a prior
because freely fitted ones go sparse and lose on unseen lesions.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from pipeline.arrays import Array

_SHRINK = 0.04  # per mean squared log ratio to the prior; 0.01 to 0.05 did alike on folds 1 to 4
_FLOOR = 0.02  # a query that nothing resembles must not dominate
_LEAST_SHARE = 0.002  # where a channel starts that the prior leaves out, so that it can come back
_SHARPNESS = 20.0  # where the weights' sum starts
_JUDGEMENTS_FOR_HALF = 200  # this many judgements count half as much as they ever can


@dataclass(frozen=True)
class Neighbourhoods:
    """Queries, each with a sample of the atlas."""

    distances: Array  # (channels, queries, candidates) float32, divided by the scales
    stands_for: Array  # (queries, candidates): how many cases each represents; 0 for padding
    same: Array  # (queries, candidates): whether it has the query's diagnosis
    same_side: Array  # likewise: whether both or neither are melanoma
    importance: Array  # (queries,), summing to 1


@dataclass(frozen=True)
class Judgements:
    """Pairs of lesions that clinicians called similar or not similar."""

    distances: Array  # (channels, pairs), divided by the scales
    similar: Array  # (pairs,) bool


def fit_neighbourhoods(
    sample: Neighbourhoods,
    prior: Array,
    judgements: Judgements | None = None,
    pause: Callable[[], None] = lambda: None,
) -> Array:
    """Fit the channels' shares, which are positive and sum to 1, staying near `prior`."""
    centre = np.log(np.maximum(prior / prior.sum(), _LEAST_SHARE))
    found = optimize.minimize(
        loss,
        np.r_[centre + np.log(_SHARPNESS), 0],
        (sample, centre, judgements),
        method="L-BFGS-B",
        jac=True,
        callback=lambda _: pause(),  # after each step, so that other work can go first
        bounds=[(-12, 7)] * len(prior) + [(None, None)],
        options={"maxiter": 60},
    )
    shares: Array = special.softmax(found.x[:-1])
    return shares


def loss(
    x: Array, sample: Neighbourhoods, centre: Array, judgements: Judgements | None
) -> tuple[float, Array]:
    """The loss and its gradient. `x` is the log weights, then the judgements' threshold."""
    weights, flat = np.exp(x[:-1]), sample.distances.reshape(len(centre), -1)
    distance = (weights.astype(flat.dtype) @ flat).reshape(sample.same.shape).astype(float)
    distance[sample.stands_for == 0] = np.inf
    chosen = np.exp(distance.min(axis=1, keepdims=True) - distance) * sample.stands_for
    chosen /= chosen.sum(axis=1, keepdims=True)
    value, by_distance = 0.0, np.zeros_like(chosen)
    for agrees in sample.same, sample.same_side:
        right = (chosen * agrees).sum(axis=1, keepdims=True)
        value -= sample.importance @ np.log(right[:, 0] + _FLOOR) / 2
        by_distance += chosen * (agrees - right) * sample.importance[:, None] / (right + _FLOOR) / 2
    by_distance[np.abs(by_distance) < 1e-30] = 0  # subnormal floats are very slow
    by_weight, by_threshold = (flat @ by_distance.ravel().astype(flat.dtype)).astype(float), 0.0
    if judgements is not None and (count := len(judgements.similar)):
        # A pair is judged similar with a probability that falls with its distance.
        centred = judgements.distances - judgements.distances.mean(axis=1, keepdims=True)
        logit, part = x[-1] - weights @ centred, 1 / (count + _JUDGEMENTS_FOR_HALF)
        value -= part * special.log_expit(np.where(judgements.similar, logit, -logit)).sum()
        error = part * (special.expit(logit) - judgements.similar)
        by_weight, by_threshold = by_weight - centred @ error, error.sum()
    away = x[:-1] - centre
    away -= away.mean()
    gradient = by_weight * weights + 2 * _SHRINK * away / len(away)
    return value + _SHRINK * float(np.mean(away**2)), np.r_[gradient, by_threshold]
