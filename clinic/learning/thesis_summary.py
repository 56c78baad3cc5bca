"""Several draws of the thesis's experiment, as means with intervals and as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from clinic.learning.matrices import ids_of
from clinic.learning.thesis import Draw, Line
from pipeline.arrays import Array
from pipeline.errors import LesionaryError
from pipeline.rank import intervals
from store.formats import tables


@dataclass(frozen=True)
class MeanLine(Line):
    """A line whose weights and measures are means over the draws."""

    # With two draws or more, each measure's limits under "same", "unseen" and "gain". The gain is
    # over equal weights, on the same unseen lesions.
    intervals: dict[str, dict[str, tuple[float, float]]]


@dataclass(frozen=True)
class Experiment:
    """What all the draws found."""

    repeats: int
    unseen_lesions: int  # in the first draw
    always_nevus: float  # the accuracy of that answer; the unseen lesions have the same mix
    lines: list[MeanLine]


def summarise(draws: Sequence[Draw]) -> Experiment:
    """Average each line over the draws."""
    runs = list(zip(*(draw.lines for draw in draws), strict=True))
    equal = {own[0].table: own for own in runs if own[0].model == "equal"}
    always_nevus = float(np.mean([case.diagnosis == "nevus" for case in draws[0].fitted]))
    lines = [_mean(own, equal[own[0].table]) for own in runs]
    return Experiment(len(draws), len(draws[0].unseen), always_nevus, lines)


def _mean(lines: Sequence[Line], equal: Sequence[Line]) -> MeanLine:
    def columns(runs: list[dict[str, float]]) -> dict[str, Array]:
        return {name: np.array([run[name] for run in runs]) for name in runs[0] if all(runs)}

    same, unseen = columns([x.same for x in lines]), columns([x.unseen for x in lines])
    gain = {name: unseen[name] - x for name, x in columns([x.unseen for x in equal]).items()}
    limits: dict[str, dict[str, tuple[float, float]]] = {}
    for part, figures, least in ("same", same, 0), ("unseen", unseen, 0), ("gain", gain, -1):
        if figures and len(lines) > 1:
            found = {name: intervals.of_runs(x, least=least) for name, x in figures.items()}
            limits[part] = {name: (each.low, each.high) for name, each in found.items()}
    first = lines[0]
    return MeanLine(
        first.table,
        first.model,
        first.solver,
        np.mean([line.weights for line in lines], axis=0).tolist(),
        {name: float(x.mean()) for name, x in same.items()},
        {name: float(x.mean()) for name, x in unseen.items()},
        first.published_accuracy,
        first.published_precision_at_10,
        limits,
    )


def export_draws(draws: Sequence[Draw], folder: Path) -> None:
    """Write each draw's lesions as `lesions.csv`, and its weights and figures as `results.csv`."""
    lesions: list[dict[str, object]] = []
    results: list[dict[str, object]] = []
    for draw in draws:
        cases = [*draw.fitted, *draw.unseen]
        for place, (case, name) in enumerate(zip(cases, ids_of(cases), strict=True)):
            role = "fitted" if place < len(draw.fitted) else "unseen"
            facts = {"collection": case.collection, "fold": case.fold, "diagnosis": case.diagnosis}
            lesions.append({"seed": draw.seed, "role": role, "image": name, **facts})
        for line in draw.lines:
            results.append(
                {"seed": draw.seed, "table": line.table, "model": line.model, "solver": line.solver}
                | {f"same_{name}": value for name, value in line.same.items()}
                | {f"unseen_{name}": line.unseen.get(name) for name in line.same}
                | {"weights": " ".join(map(str, line.weights))}
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tables.write(folder / "lesions.csv", lesions)
        tables.write(folder / "results.csv", results)
    except OSError as error:
        raise LesionaryError(f"cannot write in {folder}: {error.strerror}") from error
