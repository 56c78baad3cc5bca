"""A figure of the thesis's experiment: each method's accuracy in every draw."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clinic.common.outputs import write_output
from clinic.learning.thesis import Draw
from clinic.learning.thesis_summary import Experiment

_SOLVERS = ("", "nnls")  # the others' lines are nearly the same, and are left to the table
_PARTS = {
    "same": ("on the fitted lesions", "tab:orange", -0.15),
    "unseen": ("unseen", "tab:blue", 0.15),
}


def write_plot(draws: Sequence[Draw], experiment: Experiment, path: Path) -> None:
    """Draw one panel for each set of channels, in the format that the path's suffix names."""
    tables = list(dict.fromkeys(line.table for line in experiment.lines))
    figure = Figure(figsize=(12, 4.6), layout="constrained")
    panels = figure.subplots(1, len(tables), sharex=True, sharey=True)
    for axes, table in zip(panels, tables, strict=True):
        _panel(axes, table, draws, experiment)
    panels[0].invert_yaxis()
    handles, labels = panels[0].get_legend_handles_labels()
    marks = dict(zip(labels, handles, strict=True))
    figure.legend(marks.values(), marks.keys(), loc="outside lower center", ncols=len(marks))
    spread = "Small dots are draws, and bars the 95% intervals of their means"
    figure.suptitle(f"{len(draws)} draws. {spread}" if len(draws) > 1 else "One draw")
    figure.savefig(file := io.BytesIO(), format=path.suffix[1:].lower())
    write_output(path, file.getvalue())


def _panel(axes: Axes, table: str, draws: Sequence[Draw], experiment: Experiment) -> None:
    shown = [
        (number, line)
        for number, line in enumerate(experiment.lines)
        if line.table == table and line.solver in _SOLVERS
    ]
    for place, (number, line) in enumerate(shown):
        axes.plot(
            np.array(line.published_accuracy, float), place, "x", color="black", label="published"
        )
        for part, (label, colour, shift) in _PARTS.items():
            if mean := getattr(line, part):
                each = [getattr(draw.lines[number], part)["accuracy"] for draw in draws]
                axes.plot(each, [place + shift] * len(each), ".", color=colour, alpha=0.35)
                axes.plot(mean["accuracy"], place + shift, "o", color=colour, label=label)
            if part in line.intervals:
                axes.plot(line.intervals[part]["accuracy"], [place + shift] * 2, color=colour)
    axes.axvline(experiment.always_nevus, color="grey", linestyle="--", label='always "nevus"')
    axes.set_yticks(range(len(shown)), [line.model for _, line in shown])
    axes.set(title=table, xlabel="accuracy of the vote")
    axes.grid(axis="x", alpha=0.3)
