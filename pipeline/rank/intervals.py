"""95% intervals that hold for small counts, and for several photographs of one lesion.

A few lesions that all agree say little, yet resampling them gives an interval of no width. So each
limit is found after adding one imagined lesion with the most extreme value on that side. For a
plain count, such as 0 of 9, that is exactly the Clopper–Pearson interval.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtrit

from pipeline.arrays import Array

_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """A measured figure with its interval."""

    value: float
    low: float  # the 95% interval
    high: float


def mean(values: Array, lesions: Array, *, least: float = 0, most: float = 1) -> Estimate:
    """The mean of values between `least` and `most`. `lesions` numbers each value's lesion."""
    counts = np.bincount(lesions)
    sums = np.bincount(lesions, (values - least) / (most - least))
    sums, counts = sums[counts > 0], counts[counts > 0]
    low, high = _lower_limit(sums, counts), 1 - _lower_limit(counts - sums, counts)
    return Estimate(float(values.mean()), *(least + x * (most - least) for x in (low, high)))


def _lower_limit(sums: Array, counts: Array) -> float:
    """The lower limit of a share, from each lesion's sum and number of values.

    It is a quantile of the beta distribution with the mean and variance that the share has when the
    lesions, and one more of value 0, are weighted at random.
    """
    sums, counts = np.r_[sums, 0], np.r_[counts, counts @ counts / counts.sum()]
    share = sums.sum() / counts.sum()
    if share < 1e-12:
        return 0.0
    spread = np.sum((sums - share * counts) ** 2) / counts.sum() ** 2
    variance = spread * len(counts) / (len(counts) + 1)
    size = share * (1 - share) / variance - 1
    return float(betaincinv(share * size, (1 - share) * size, _TAIL))


def of_runs(figures: Array, *, least: float = 0, most: float = 1) -> Estimate:
    """The mean of a figure over two or more independent runs, with Student's interval."""
    value, count = float(figures.mean()), len(figures)
    margin = float(stdtrit(count - 1, 1 - _TAIL) * figures.std(ddof=1)) / math.sqrt(count)
    return Estimate(value, max(least, value - margin), min(most, value + margin))


def auc(votes: Array, positive: Array, lesions: Array) -> Estimate:
    """The chance that a positive query has a higher vote than a negative one; a tie counts half.

    It is the mean, over either side, of the share of the other side that a query is rightly ordered
    with (DeLong et al. 1988). The two sides' margins add in squares.
    """
    sides = [
        mean(_share_below(sign * votes[own], sign * votes[~own]), lesions[own])
        for sign, own in ((1, positive), (-1, ~positive))
    ]
    value = sides[0].value
    below = math.hypot(*(value - side.low for side in sides))
    above = math.hypot(*(side.high - value for side in sides))
    return Estimate(value, max(0.0, value - below), min(1.0, value + above))


def _share_below(own: Array, others: Array) -> Array:
    others = np.sort(others)
    places: Array = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
    return places / (2 * len(others))
