"""One channel's descriptions of many lesions, laid out for comparing with one query.

A description is a run of bytes. Each kind has a distance, and a lower bound that is cheap enough
to take for every lesion.
"""

from typing import Protocol

import numpy as np

from pipeline.arrays import Array
from pipeline.kernel import kernel
from pipeline.topology import bottleneck, summary

_BOUND_POINTS = 12  # most persistent points in a diagram's bound
_LEAN = 1 / 50  # for each unit of a pattern's last byte; chosen on fold 1


class Pack(Protocol):
    """The distance of one kind of description, over many lesions at once."""

    @staticmethod
    def tables(buffer: Array, starts: Array, stops: Array) -> list[Array]:
        """Lay out the descriptions of one or more lesions as the arrays that a pack works on.

        Lesion i's description is `buffer[starts[i]:stops[i]]`.
        """

    def __init__(self, buffer: Array, tables: list[Array]) -> None:
        """Keep the arrays. This does no work, so that cached tables are ready at once."""

    def bounds(self, query: Array) -> Array:
        """For every lesion, a float32 no greater than its distance, but for rounding."""

    def distances(self, query: Array, rows: Array) -> Array:
        """The exact float64 distances of some lesions."""


class Diagrams:
    """Corner points with one corner line, under the bottleneck distance.

    A matching within δ moves the line by at most δ, and the k-th largest persistence by at most
    2δ. That is the bound, and often the distance itself.
    """

    @staticmethod
    def tables(buffer: Array, starts: Array, stops: Array) -> list[Array]:
        spans = np.column_stack([starts // 2, np.ones_like(starts), stops // 2])
        return [spans, _profiles(buffer.reshape(-1, 2), spans)]

    def __init__(self, buffer: Array, tables: list[Array]) -> None:
        self._points = buffer.reshape(-1, 2)
        self._spans, self._profiles = tables

    def bounds(self, query: Array) -> Array:
        profile = _profiles(query.reshape(-1, 2), np.array([[0, 1, len(query) // 2]]))
        return _profile_gaps(profile, self._profiles)

    def distances(self, query: Array, rows: Array) -> Array:
        return bottleneck.distances(query.reshape(-1, 2), 1, self._points, self._spans[rows])


class Numbers:
    """One float32 each, under the absolute difference."""

    @staticmethod
    def tables(buffer: Array, starts: Array, stops: Array) -> list[Array]:
        return [runs(buffer, starts, 4).view(np.float32)[:, 0]]

    def __init__(self, buffer: Array, tables: list[Array]) -> None:
        (self._values,) = tables

    def bounds(self, query: Array) -> Array:
        gaps: Array = np.abs(self._values - query.view(np.float32))
        return gaps

    def distances(self, query: Array, rows: Array) -> Array:
        gaps: Array = np.abs(self._values[rows] - query.view(np.float32)).astype(np.float64)
        return gaps


class Vectors:
    """Bytes of one length, under the Euclidean distance, which is cheap enough to be its bound."""

    @staticmethod
    def tables(buffer: Array, starts: Array, stops: Array) -> list[Array]:
        return [runs(buffer, starts, stops[0] - starts[0])]

    def __init__(self, buffer: Array, tables: list[Array]) -> None:
        (self._vectors,) = tables

    def bounds(self, query: Array) -> Array:
        return _euclidean(query, self._vectors).astype(np.float32)

    def distances(self, query: Array, rows: Array) -> Array:
        return _euclidean(query, self._vectors[rows])


class Summaries:
    """The four bytes that stand for a diagram, under the Euclidean distance, its own bound.

    Each of the four has a row of the table, so that the bounds of many lesions are taken at once.
    """

    @staticmethod
    def tables(buffer: Array, starts: Array, stops: Array) -> list[Array]:
        return [runs(buffer, starts, summary.LENGTH).T.copy()]

    def __init__(self, buffer: Array, tables: list[Array]) -> None:
        (self._numbers,) = tables

    def bounds(self, query: Array) -> Array:
        return _summary_gaps(query, self._numbers, np.empty(self._numbers.shape[1], np.float32))

    def distances(self, query: Array, rows: Array) -> Array:
        return _summary_gaps(query, self._numbers.take(rows, axis=1), np.empty(len(rows)))


class Patterns(Vectors):
    """Learned vectors, whose Euclidean distance is shortened for lesions that look like melanomas.

    Most of an atlas is benign, so by likeness alone the few melanomas near a lesion are crowded
    out of its ten. The last byte of a pattern says how far it leans that way; see docs/model.md.
    """

    @staticmethod
    def tables(buffer: Array, starts: Array, stops: Array) -> list[Array]:
        (vectors,) = Vectors.tables(buffer, starts, stops)
        return [vectors, shortening(vectors)]

    def __init__(self, buffer: Array, tables: list[Array]) -> None:
        self._vectors, self._shortenings = tables

    def bounds(self, query: Array) -> Array:
        shortened: Array = super().bounds(query) * (self._shortenings * shortening(query))
        return shortened

    def distances(self, query: Array, rows: Array) -> Array:
        both = self._shortenings[rows] * shortening(query)
        shortened: Array = super().distances(query, rows) * both
        return shortened


def shortening(patterns: Array) -> Array:
    """What each pattern multiplies its distances by: 1, or less if it leans."""
    factors: Array = 1 / (1 + np.float32(_LEAN) * patterns[..., -1])
    return factors


def runs(buffer: Array, starts: Array, length: int) -> Array:
    """The (starts, length) bytes that begin at each start."""
    copied: Array = np.lib.stride_tricks.sliding_window_view(buffer, length)[starts]
    return copied


@kernel
def _profiles(points: Array, spans: Array) -> Array:
    """A column per diagram: its line's birth, then its largest persistences, padded with 0."""
    profiles = np.zeros((1 + _BOUND_POINTS, len(spans)), np.uint8)
    for i in range(len(spans)):
        start = spans[i, 0]
        profiles[0, i] = points[start, 0]
        for k in range(1, min(1 + _BOUND_POINTS, spans[i, 2] - start)):
            profiles[k, i] = points[start + k, 1] - points[start + k, 0]
    return profiles


@kernel
def _profile_gaps(query: Array, profiles: Array) -> Array:
    count = profiles.shape[1]
    widest = np.zeros(count, np.uint8)
    for k in range(1, len(profiles)):
        own, row = query[k, 0], profiles[k]
        for i in range(count):
            widest[i] = max(widest[i], np.uint8(max(own, row[i]) - min(own, row[i])))
    gaps = np.empty(count, np.float32)
    own, row = query[0, 0], profiles[0]
    for i in range(count):
        doubled = np.int32(2 * np.uint8(max(own, row[i]) - min(own, row[i])))
        gaps[i] = np.float32(max(doubled, np.int32(widest[i]))) * np.float32(0.5)
    return gaps


@kernel
def _summary_gaps(query: Array, numbers: Array, gaps: Array) -> Array:
    """Fill in `gaps`, at their own precision. The sums of squares are exact in either."""
    a, b, c, d = numbers[0], numbers[1], numbers[2], numbers[3]
    own = query.astype(gaps.dtype)
    w, x, y, z = own[0], own[1], own[2], own[3]
    for i in range(len(gaps)):
        gaps[i] = np.sqrt((a[i] - w) ** 2 + (b[i] - x) ** 2 + (c[i] - y) ** 2 + (d[i] - z) ** 2)
    return gaps


@kernel
def _euclidean(query: Array, vectors: Array) -> Array:
    result = np.empty(len(vectors))
    for i in range(len(vectors)):
        total = np.int32(0)
        for k in range(len(query)):
            gap = np.int16(np.int16(query[k]) - np.int16(vectors[i, k]))
            total = np.int32(total + np.int32(gap) * np.int32(gap))
        result[i] = np.sqrt(np.float64(total))
    return result
