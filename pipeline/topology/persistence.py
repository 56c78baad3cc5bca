"""Corner points: the 0-dimensional persistence of an image's sublevel sets.

Pixels are ordered by value, then by position, and touch their eight neighbours. Two components
can meet only at a saddle, a pixel whose lower neighbours fall into separate groups. So one
branch-free pass points every pixel downhill, and only the saddles are sorted and merged.
"""

import numpy as np
from numpy.typing import ArrayLike

from pipeline.arrays import Array, Mask
from pipeline.kernel import kernel

_MAX_PIXELS = 2**30  # positions are 32-bit
# A set of a pixel's neighbours is a byte, with these bits.
_NW, _N, _NE, _W, _E, _SW, _S, _SE = (1 << bit for bit in range(8))
_ALL = 255


def _one_of_each_group(lower: int) -> int:
    """Of a set of neighbours, one from each group that touches (Yokoi's connectivity number)."""
    quarters = (_E, _NE, _N), (_N, _NW, _W), (_W, _SW, _S), (_S, _SE, _E)
    return sum(lower & corner or lower & side for gap, corner, side in quarters if not lower & gap)


def _downhill(lower: int) -> int:
    """The bit of the neighbour to point at, or 8 for none. Corners make the shortest paths."""
    return next((bit for bit in (0, 2, 5, 7, 1, 6, 3, 4) if lower >> bit & 1), 8)


# Tables over every set of lower neighbours.
_GROUPS = np.array([_one_of_each_group(lower) for lower in range(256)], np.uint8)
_DOWNHILL = np.array([_downhill(lower) for lower in range(256)], np.uint8)
_IS_CRITICAL = (np.bitwise_count(_GROUPS) > 1) | (np.arange(256) == 0)  # a saddle, or a minimum


def corner_points(values: ArrayLike, mask: ArrayLike | None = None) -> Array:
    """The births and deaths of the components of the sublevel sets of `values`.

    `values` is a 2-D array of real numbers. Only pixels where `mask` is not zero count, and not
    those that are `inf` or masked by NumPy. Returns an (n, 2) float array, most persistent first.
    Each connected region gives one corner line, whose death is `inf`. Points that die at birth are
    left out.
    """
    grid = np.asarray(values)
    if grid.ndim != 2 or grid.dtype.kind not in "biuf":
        raise ValueError(
            f"values must be a 2-D array of real numbers, not {grid.ndim}-D {grid.dtype}"
        )
    if (grid.shape[0] + 2) * (grid.shape[1] + 2) > _MAX_PIXELS:
        raise ValueError(f"values must hold at most {_MAX_PIXELS:,} pixels")
    inside = None if mask is None else np.asarray(mask, dtype=bool)
    if inside is not None and inside.shape != grid.shape:
        raise ValueError(f"the mask's shape {inside.shape} is not the values' {grid.shape}")
    if isinstance(values, np.ma.MaskedArray):
        inside = ~np.ma.getmaskarray(values) & (True if inside is None else inside)
    if grid.dtype.kind == "f" and np.isnan(grid if inside is None else grid[inside]).any():
        raise ValueError("values hold NaN: leave those pixels out with the mask")
    pairs, _, lines = _pairs(grid, inside)
    points = pairs.astype(np.float64)
    points[:lines, 1] = np.inf
    return points


def diagram(values: Array, mask: Mask | None = None) -> Array:
    """The corner points of uint8 values on one connected region, as they are stored.

    They are (n, 2) uint8, most persistent first. Row 0 is the corner line, of which only the birth
    has meaning.
    """
    pairs, _, lines = _pairs(values, mask)
    if lines != 1:
        raise ValueError(f"a diagram needs one connected region, not {lines}")
    pairs[0, 1] = 255
    return pairs.astype(np.uint8)


def birthplaces(values: Array, mask: Mask | None = None) -> Array:
    """The (n, 2) row and column of the pixel at which each of the `corner_points` is born."""
    born = _pairs(values, mask)[1]
    rows, columns = np.divmod(born.astype(int), values.shape[1] + 2)
    return np.column_stack([rows - 1, columns - 1])


def _pairs(values: Array, mask: Mask | None) -> tuple[Array, Array, int]:
    """Births and deaths, lines first; their pixels of birth, when padded; and how many lines."""
    # Bytes sort in one pass, if it is a stable sort. Floats sort fastest if it is not.
    is_bytes = values.dtype == np.uint8
    exact = np.float32 if np.can_cast(values.dtype, np.float32) else np.float64
    outside = np.int16(256) if is_bytes else exact(np.inf)
    padded = np.full((values.shape[0] + 2, values.shape[1] + 2), outside)
    np.copyto(padded[1:-1, 1:-1], values, where=True if mask is None else mask)
    flat, stride = padded.reshape(-1), padded.shape[1]
    parent, links, levels, minima = _basins(flat, stride, _lower_neighbours(flat, stride))
    order = levels.argsort(stable=is_bytes)
    pairs, born, lines = _merge(flat, parent, links.take(order, axis=0), levels.take(order), minima)
    points = len(born) - lines
    with np.errstate(over="ignore"):
        falling = np.subtract(
            pairs[:points, 0], pairs[:points, 1], dtype=None if is_bytes else float
        )
    order = np.concatenate([np.arange(points, len(born)), falling.argsort(stable=is_bytes)])
    return pairs.take(order, axis=0), born.take(order), lines


@kernel
def _lower_neighbours(flat: Array, stride: int) -> Array:
    """Each pixel's set of lower neighbours. One outside gets them all, so it is never critical."""
    lower = np.full(flat.size, _ALL, np.uint8)
    first, outside = stride + 1, flat[0]
    # Shifted views keep every index non-negative, which lets the loop vectorise.
    nw, n, ne = flat, flat[1:], flat[2:]
    w, here, e = flat[stride:], flat[first:], flat[first + 1 :]
    sw, s, se = flat[2 * stride :], flat[2 * stride + 1 :], flat[2 * stride + 2 :]
    sets = lower[first:]
    for i in range(flat.size - 2 * first):
        v = here[i]
        before = _NW * (nw[i] <= v) | _N * (n[i] <= v) | _NE * (ne[i] <= v) | _W * (w[i] <= v)
        after = _E * (e[i] < v) | _SW * (sw[i] < v) | _S * (s[i] < v) | _SE * (se[i] < v)
        sets[i] = before | after | _ALL * (v == outside)
    return lower


@kernel
def _root(parent: Array, pixel: np.uint32) -> np.uint32:
    """Follow the pointers to their end, halving the path on the way."""
    while parent[pixel] != pixel:
        parent[pixel] = parent[parent[pixel]]
        pixel = parent[pixel]
    return pixel


@kernel
def _basins(flat: Array, stride: int, lower: Array) -> tuple[Array, Array, Array, Array]:
    """Point each pixel downhill, so that its pointers end at the minimum of its basin.

    Returns the pointers; the (n, 2) minima whose basins meet at a saddle, and that saddle's level;
    and all the minima.
    """
    steps = np.array([-stride - 1, -stride, 1 - stride, -1, 1, stride - 1, stride, stride + 1, 0])
    step = steps[_DOWNHILL]
    parent, critical = np.empty(flat.size, np.uint32), np.empty(flat.size, np.uint32)
    count = np.uint32(0)
    for pixel in range(flat.size):
        parent[pixel], critical[count] = pixel + step[lower[pixel]], pixel
        count = np.uint32(count + _IS_CRITICAL[lower[pixel]])
    links, levels = np.empty((3 * count, 2), np.uint32), np.empty(3 * count, flat.dtype)
    linked = minima = 0
    for at in critical[:count]:
        groups = _GROUPS[lower[at]]
        critical[minima] = at
        minima += groups == 0
        first = _root(parent, np.uint32(at + step[groups]))
        for _ in range(3):
            groups = np.uint8(groups & ~(1 << _DOWNHILL[groups]))
            if groups == 0:
                break
            other = _root(parent, np.uint32(at + step[groups]))
            links[linked, 0], links[linked, 1], levels[linked] = first, other, flat[at]
            linked += other != first
    return parent, links[:linked], levels[:linked], critical[:minima]


@kernel
def _merge(
    flat: Array, parent: Array, links: Array, levels: Array, minima: Array
) -> tuple[Array, Array, int]:
    """Merge components along links that rise in level. A root is its component's oldest pixel.

    Returns births and deaths with the lines last, their pixels of birth, and the number of lines.
    """
    pairs, born = np.empty((len(minima), 2), flat.dtype), np.empty(len(minima), np.uint32)
    found = lines = 0
    for i in range(len(links)):
        a, b = _root(parent, links[i, 0]), _root(parent, links[i, 1])
        elder, younger = (b, a) if flat[b] < flat[a] else (a, b)
        parent[younger] = elder
        pairs[found, 0], pairs[found, 1], born[found] = flat[younger], levels[i], younger
        found += (a != b) & (flat[younger] < levels[i])
    for pixel in minima:
        if parent[pixel] == pixel:
            pairs[found, 0], pairs[found, 1], born[found] = flat[pixel], flat[0], pixel
            found += 1
            lines += 1
    return pairs[:found], born[:found], lines
