"""A figure of a lesion's description."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pipeline.arrays import Array
from pipeline.topology.persistence import birthplaces

if TYPE_CHECKING:
    from lesionary.library.description import Description

_ACROSS = 5  # measuring functions in a row
_MARKED = 5  # most persistent corner points
_INCHES = 2.4  # of one panel
_SIDES = {"left": 0.06, "right": 0.98}


def plot(lesion: "Description", channels: Sequence[str]) -> Figure:
    """Draw the image and its numbers, then each measuring function above its diagram."""
    rows = math.ceil(len(channels) / _ACROSS)
    size = _ACROSS * _INCHES, (1.3 + 2 * rows) * _INCHES
    # Margins are fixed, as working them out nearly doubles Matplotlib's time.
    figure = Figure(figsize=size)
    parts = figure.add_gridspec(2, height_ratios=[1.3, 2 * rows])
    top, rest = figure.add_subfigure(parts[0]), figure.add_subfigure(parts[1])
    _overview(lesion, *top.subplots(1, 3, gridspec_kw=_SIDES | {"top": 0.88, "bottom": 0.18}))
    ends = {"top": 1 - 0.07 / rows, "bottom": 0.17 / rows}
    grid = rest.add_gridspec(2 * rows, _ACROSS, hspace=0.45, wspace=0.4, **_SIDES, **ends)
    for number, name in enumerate(channels):
        row, column = divmod(number, _ACROSS)
        _function(rest.add_subplot(grid[2 * row, column], title=name), lesion.functions[name])
        _diagram(rest.add_subplot(grid[2 * row + 1, column]), lesion.diagrams[name])
    rest.supxlabel(f"Red marks the {_MARKED} most persistent corner points, and where each is born")
    return figure


def _overview(lesion: "Description", picture: Axes, numbers: Axes, pattern: Axes) -> None:
    picture.imshow(lesion.image)
    picture.contour(lesion.mask, [0.5], colors="white", linewidths=1)
    picture.set_title("cleaned image and border")
    single = {name: x for name, x in lesion.descriptors.items() if isinstance(x, float)}
    lines = "\n".join(f"{name:20}{value:7.2f}" for name, value in single.items())
    numbers.text(0.5, 0.5, lines, family="monospace", ha="center", va="center")
    numbers.set_title("descriptors")
    picture.set_axis_off()
    numbers.set_axis_off()
    if lesion.pattern is None:
        pattern.set_axis_off()
    else:
        pattern.stairs(lesion.pattern, baseline=128, fill=True)
        pattern.set(title="pattern", xlabel="byte", ylim=(0, 255))


def _function(axes: Axes, function: Array) -> None:
    values = np.asarray(function)
    rows, columns = birthplaces(values, ~np.ma.getmaskarray(function))[:_MARKED].T
    if len(values) == 1:
        axes.plot(values[0], color="black", linewidth=1)
        rows = values[0, columns]
    else:
        axes.imshow(function, cmap="viridis")
        axes.set_anchor("S")
        axes.set_axis_off()
    axes.scatter(columns, rows, s=22, color="red", edgecolors="white", linewidths=0.6, zorder=3)


def _diagram(axes: Axes, points: Array) -> None:
    low, high = points[:, 0].min() - 5, points[np.isfinite(points)].max() + 10
    axes.plot([low, high], [low, high], color="grey", linewidth=0.7)
    axes.vlines(points[0, 0], points[0, 0], high, color="red", linewidth=1)  # the corner line
    births, deaths = points.T
    axes.scatter(births[_MARKED:], deaths[_MARKED:], s=5, color="black")
    axes.scatter(births[1:_MARKED], deaths[1:_MARKED], s=16, color="red")
    axes.locator_params(nbins=3)
    axes.set(xlim=(low, high), ylim=(low, high), xlabel="birth", ylabel="death", aspect="equal")
