"""Repeat the thesis's experiment (§6.3) on lesions drawn from the atlas."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clinic.atlas.signatures import analyse_source
from clinic.common.bulk import Progress, each_in_parallel, no_progress
from pipeline.arrays import Array
from pipeline.describe.channels import DESCRIPTORS
from pipeline.describe.signature import describe, descriptions
from pipeline.errors import LesionaryError
from pipeline.names import SOLVERS, THESIS_CLASSES
from pipeline.rank.fit.grid import grid_search
from pipeline.rank.fit.models import TRIPLES, Models
from pipeline.rank.fit.solvers import solve
from pipeline.rank.index import Index
from pipeline.rank.scores import Score, auc, score_rows
from pipeline.topology.size_graph import FUNCTIONS
from store.atlas.atlas import Atlas
from store.db.cases import Case
from store.db.database import Store
from store.db.derived import source_of

NEVI, MELANOMAS = 72, 35
_UNSEEN_DRAWS = 3  # up to this many times as many lesions, in the same mix
_AVERAGED = ("specificity", "sensitivity", "accuracy", "precision_at_10")

# Accuracy in per cent and precision at ten, from the thesis's tables 6.1 to 6.21. Lists go by
# solver; `triples` has TrovaAlfa for each triple, and `matrix` is for the one chosen.
_PUBLISHED: dict[str, dict[str, list[tuple[float | None, float | None]]]] = {
    "block 4": {
        "equal": [(86.0, 0.751)],
        "grid": [(90.7, None)],
        "vector": [(86.0, 0.749), (87.9, 0.723), (88.8, 0.737), (88.8, 0.737)],
        "matrix": [(88.8, 0.768), (88.8, 0.768), (87.9, 0.770), (87.9, 0.770)],
        "triples": [(88.8, None), (88.8, None), (86.0, None), (86.0, None)],
    },
    "block 8": {
        "equal": [(86.0, 0.754)],
        "grid": [(90.7, None)],
        "vector": [(86.9, 0.748), (84.1, 0.734), (86.9, 0.756), (86.9, 0.756)],
        "matrix": [(87.9, 0.760), (87.9, 0.760), (87.9, 0.765), (87.9, 0.765)],
        "triples": [(87.9, None), (86.0, None), (85.0, None), (86.0, None)],
    },
    "nine descriptors": {
        "equal": [(70.1, 0.657)],
        "grid": [(84.1, None)],
        "vector": [(70.1, 0.657), (58.9, 0.598), (58.9, 0.598), (58.9, 0.598)],
        "matrix": [(76.6, 0.710), (76.6, 0.710), (76.6, 0.705), (76.6, 0.705)],
        "triples": [(74.8, None), (74.8, None), (76.6, None), (75.7, None)],
    },
}
_CHOSEN_TRIPLE = {"block 4": 0, "block 8": 0, "nine descriptors": 2}


@dataclass(frozen=True)
class Line:
    """How one model and solver did on one set of channels, in one draw."""

    table: str
    model: str
    solver: str
    weights: list[float]
    same: dict[str, float]  # scored on the lesions that it was fitted on, each left out in turn
    unseen: dict[str, float]
    published_accuracy: float | None
    published_precision_at_10: float | None


@dataclass(frozen=True)
class Draw:
    """One run of the experiment."""

    seed: int
    fitted: list[Case]
    unseen: list[Case]
    lines: list[Line]


def repeat(
    store: Store, atlas: Atlas, seeds: Sequence[int], progress: Progress = no_progress
) -> list[Draw]:
    """Run the experiment once for each seed."""
    rows = atlas.rows_where(lambda case: case.malignancy != "uncertain")
    cases = {row: atlas.cases[row] for row in rows.tolist()}
    drawn = {seed: _draw(cases, seed) for seed in seeds}

    def at_block_8(row: int) -> bytes:
        source = source_of(store, cases[row].capture)
        return describe(replace(analyse_source(atlas.model, source).lesion, block=8))

    needed = sorted({row for own in drawn.values() for row in own})
    coarse = dict(zip(needed, each_in_parallel(at_block_8, needed, progress), strict=True))
    tables: dict[str, tuple[Callable[[int], bytes], Sequence[str]]] = {
        "block 4": (atlas.index.signature, FUNCTIONS),
        "block 8": (coarse.__getitem__, FUNCTIONS),
        "nine descriptors": (atlas.index.signature, DESCRIPTORS),
    }
    size = NEVI + MELANOMAS

    def lines_of(job: tuple[int, str]) -> list[Line]:
        own, (signature_of, channels) = drawn[job[0]], tables[job[1]]
        index, fitted = Index(map(signature_of, own[:size])), np.arange(size)
        distances = [index.distances(descriptions(signature_of(r)), channels, fitted) for r in own]
        return list(_table(job[1], distances, atlas.diagnoses[own] == "melanoma"))

    jobs = [(seed, table) for seed in seeds for table in tables]
    found = dict(zip(jobs, each_in_parallel(lines_of, jobs), strict=True))
    return [
        Draw(
            seed,
            [cases[row] for row in own[:size]],
            [cases[row] for row in own[size:]],
            [line for table in tables for line in found[seed, table]],
        )
        for seed, own in drawn.items()
    ]


def _draw(cases: dict[int, Case], seed: int) -> list[int]:
    """The rows to fit on, none of fold 0, then the unseen ones; all of different people."""
    chance, chosen = np.random.default_rng(seed), {}
    for row in chance.permutation(list(cases)).tolist():
        if cases[row].diagnosis in THESIS_CLASSES:
            chosen[cases[row].person] = row
    seen, spare = [], []
    for diagnosis, count in ("nevus", NEVI), ("melanoma", MELANOMAS):
        rows = [row for row in chosen.values() if cases[row].diagnosis == diagnosis]
        usable = [row for row in rows if cases[row].fold != 0][:count]
        if len(usable) < count:
            raise LesionaryError(
                f"the experiment needs {NEVI} nevi and {MELANOMAS} melanomas of different people, "
                f"outside fold 0; the atlas has {len(usable)} with the diagnosis {diagnosis}"
            )
        seen += usable
        spare.append([row for row in rows if row not in usable])
    draws = min(_UNSEEN_DRAWS, len(spare[0]) / NEVI, len(spare[1]) / MELANOMAS)
    unseen = spare[0][: round(draws * NEVI)] + spare[1][: round(draws * MELANOMAS)]
    return [*chance.permutation(seen).tolist(), *unseen]  # shuffled, so that ties favour no class


def _figures(scored: list[Score]) -> dict[str, float]:
    """The measures of some queries, or none unless both diagnoses are among them."""
    melanoma = np.array([each.is_melanoma for each in scored], bool)
    if melanoma.all() or not melanoma.any():
        return {}
    means = {name: float(np.nanmean([s.measures[name] for s in scored])) for name in _AVERAGED}
    return means | {"melanoma_auc": auc(np.array([each.points for each in scored]), melanoma)}


def _table(table: str, distances: list[Array], melanoma: Array) -> Iterator[Line]:
    size, published = NEVI + MELANOMAS, _PUBLISHED[table]
    models = Models(distances[:size], melanoma[:size])

    def line(model: str, solver: str, weights: Array, known: tuple[float | None, ...]) -> Line:
        scored = list(score_rows(distances, weights / models.scales, melanoma))
        same, unseen = _figures(scored[:size]), _figures(scored[size:])
        accuracy = None if known[0] is None else round(known[0] / 100, 3)
        return Line(table, model, solver, weights.tolist(), same, unseen, accuracy, known[1])

    equal = np.full(len(models.scales), 1 / len(models.scales))
    yield line("equal", "", equal, published["equal"][0])
    best = grid_search(distances[:size], melanoma[:size], models.scales)
    yield line("grid", "", best, published["grid"][0])
    for solver, known in zip(SOLVERS, published["vector"], strict=True):
        yield line("vector", solver, solve(models.vector, solver), known)
    for number, triple in enumerate(TRIPLES):
        for place, solver in enumerate(SOLVERS):
            if number == _CHOSEN_TRIPLE[table]:
                known = published["matrix"][place]
            else:
                known = published["triples"][number] if solver == "nnls" else (None, None)
            name = "matrix {}, {}, {}".format(*triple)
            yield line(name, solver, solve(models.matrix(triple), solver), known)
