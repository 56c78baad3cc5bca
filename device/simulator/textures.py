"""Random textures with no anatomy in them: noise, cells and spots."""

from dataclasses import dataclass

import cv2
import numpy as np

from device.simulator.canvas import (
    SIDE,
    SQUARE,
    Chance,
    Map,
    Shape,
    as_map,
    blur,
    distance_inside,
    to_shape,
)


def noise(
    chance: Chance, grain: float, *, octaves: int = 1, gain: float = 0.6, shape: Shape = SQUARE
) -> Map:
    """Fractal noise of mean 0 and deviation 1 whose largest features are `grain` pixels wide.

    Each octave has half the grain of the one before and `gain` times its strength.
    """
    values = chance.standard_normal([int(length / grain) + 2 for length in shape], np.float32)
    for octave in range(1, octaves):
        values = as_map(cv2.pyrUp(values))
        values += gain**octave * chance.standard_normal(values.shape, np.float32)
    return to_shape((values - values.mean()) / values.std(), shape)


def warp(chance: Chance, values: Map, grain: float, reach: float) -> Map:
    """Push a square map about by `reach` pixels, so that nothing in it looks ruled."""
    axis = np.arange(SIDE, dtype=np.float32)
    x = axis[None, :] + reach * noise(chance, grain, octaves=2)
    y = axis[:, None] + reach * noise(chance, grain, octaves=2)
    return as_map(cv2.remap(values, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))


@dataclass(frozen=True)
class Cells:
    """An irregular honeycomb over the square."""

    inset: Map  # Distance from the nearest wall in spacings: 0 on it, about 0.4 mid-cell.
    reach: Map  # Distance from the cell's centre in spacings.
    lot: Map  # One uniform random number for each cell.


def cells(chance: Chance, spacing: float) -> Cells:
    """The Voronoi cells of a jittered hexagonal grid, with rounded corners and bent walls."""
    count = int(SIDE / spacing) + 1
    row, column = np.indices((count, count))
    centres = np.stack([row, column + row % 2 / 2]) + chance.normal(0, 0.22, (2, count, count))
    y, x = np.clip(centres * spacing, 0, SIDE - 1).astype(int)
    empty = np.ones(SQUARE, np.uint8)
    empty[y, x] = 0
    reach, labels = cv2.distanceTransformWithLabels(
        empty, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    lot = chance.random(count * count + 1, np.float32)[np.asarray(labels, np.intp)]
    interior = (lot == np.roll(lot, 1, 0)) & (lot == np.roll(lot, 1, 1))
    inset = blur(distance_inside(interior), 0.08 * spacing) / spacing
    straight = np.dstack([inset, as_map(reach) / spacing, blur(lot, 0.08 * spacing)])
    bent = warp(chance, straight, 3.5 * spacing, 0.25 * spacing)
    return Cells(*map(as_map, cv2.split(bent)))


def spots(chance: Chance, density: Map, count: int, radius: float, *, softness: float = 0.8) -> Map:
    """`count` oval spots of varied size and strength, placed in proportion to `density`."""
    stride = 3  # Finer placement would not show, and costs nine times the summing.
    weights = density[::stride, ::stride]
    cumulative = np.cumsum(weights, dtype=np.float64)
    picks = np.searchsorted(cumulative, chance.random(count) * cumulative[-1])
    drawn = np.zeros(density.shape, np.uint8)
    if cumulative[-1] > 0:
        for y, x in np.column_stack(np.unravel_index(picks, weights.shape)) * stride:
            width, height = 2 * radius * chance.lognormal(0, 0.3) * chance.uniform(0.75, 1.25, 2)
            oval = ((float(x), float(y)), (width, height), chance.uniform(0, 180))
            cv2.ellipse(drawn, oval, (chance.uniform(110, 255),), cv2.FILLED)
    return blur(as_map(drawn / 255), softness)
