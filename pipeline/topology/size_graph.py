"""The size graph of a lesion, and the five measuring functions on it (thesis §3.3, §6.3)."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes
from pipeline.regions import solid
from pipeline.topology.persistence import diagram

FUNCTIONS = ("blue", "red", "green", "border", "total_variation")
_MEAN_RADIUS = 100  # the border function's value at the mean radius, whatever the lesion's size


@dataclass(frozen=True)
class SizeGraph:
    """Blocks of pixels as vertices, each joined to its eight neighbours."""

    colours: Image  # each block's mean, over the lesion's bounding box and one block around it
    inside: Mask  # the lesion's blocks: one connected region
    radii: Array  # distance to the centroid, once per block length along the border
    corner: tuple[int, int]  # x and y of the first block's first pixel


class MeasuringFunction(NamedTuple):
    """A number for each vertex of a graph."""

    values: Array  # uint8
    inside: Mask  # the vertices that count: one connected region


def size_graph(image: Image, mask: Mask, radii: Array, *, block: int) -> SizeGraph:
    """Average a lesion in blocks; those at least half inside it are the graph."""
    x, y, width, height = cv2.boundingRect(as_bytes(mask))
    # Blocks start at the lesion, so that where it lies in the frame changes nothing.
    left, top = x - block * (x >= block), y - block * (y >= block)
    window = np.s_[top : y + height + 2 * block, left : x + width + 2 * block]
    columns, rows = -(-(x + width - left) // block) + 1, -(-(y + height - top) // block) + 1

    def average(array: Array, beyond_frame: int) -> Array:
        whole = cv2.copyMakeBorder(array, 0, 2 * block, 0, 2 * block, beyond_frame)
        whole = whole[: rows * block, : columns * block]
        return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)

    cover = average(mask[window] * np.uint8(255), cv2.BORDER_CONSTANT)
    inside = solid(cover >= min(128, cover.max()))
    colours = average(image[window], cv2.BORDER_REPLICATE)
    return SizeGraph(colours, inside, radii[::block], (left, top))


def measuring_function(graph: SizeGraph, function: str) -> MeasuringFunction:
    """One of the five measuring functions.

    The values of `border` are one row, along the border from its furthest point. A closed loop has
    the same diagram as the line made by cutting it there.
    """
    if function == "border":
        radii = graph.radii * (_MEAN_RADIUS / max(graph.radii.mean(), 1))
        line = np.rint(np.roll(radii, -radii.argmax()).clip(0, 255)).astype(np.uint8)[None]
        return MeasuringFunction(line, np.ones(line.shape, bool))
    if function == "total_variation":
        return MeasuringFunction(total_variation(graph.colours), graph.inside)
    colour = ("red", "green", "blue").index(function)
    return MeasuringFunction(graph.colours[..., colour], graph.inside)


def function_diagram(graph: SizeGraph, function: str) -> Array:
    """The diagram of one of the five measuring functions."""
    return diagram(*measuring_function(graph, function))


def total_variation(colours: Image) -> Array:
    """The sum of each block's absolute differences in grey from its eight neighbours, to 255."""
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    rows, columns = grey.shape
    padded = cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    total = np.zeros_like(grey)
    for dy, dx in np.ndindex(3, 3):
        total = cv2.add(total, cv2.absdiff(grey, padded[dy : dy + rows, dx : dx + columns]))
    return total
