"""Export the thesis's distance matrices, and fit weights to such files."""

import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from clinic.common.bulk import Progress, no_progress
from pipeline.arrays import Array
from pipeline.describe.signature import descriptions
from pipeline.errors import MatrixError
from pipeline.names import THESIS_CLASSES
from pipeline.rank.fit.grid import grid_search
from pipeline.rank.fit.models import Models
from pipeline.rank.fit.solvers import solve
from pipeline.rank.intervals import Estimate
from pipeline.rank.scores import refusal, score_among, score_rows, summarise
from store.atlas.atlas import Atlas
from store.db.cases import Case, read_cases
from store.db.database import Store
from store.formats.matrices import MAX_LESIONS, Matrix, read_matrix, write_matrix

_FOLDS = 5
_CROSS_VALIDATED = ("accuracy", "sensitivity", "specificity", "melanoma_auc")


def export(
    atlas: Atlas,
    folder: Path,
    channels: Sequence[str],
    *,
    suffix: str = ".csv",
    folds: Collection[int] | None = None,
    sample: int | None = None,
    progress: Progress = no_progress,
) -> int:
    """Write one file per channel, over the nevi and melanomas. Returns how many those are."""
    rows = atlas.rows_where(
        lambda case: (
            case.diagnosis in THESIS_CLASSES
            and case.malignancy != "uncertain"
            and (folds is None or case.fold in folds)
        )
    )[:sample]
    if len(rows) < 2:
        raise MatrixError("the atlas has fewer than two such nevi and melanomas")
    if len(rows) > MAX_LESIONS:
        raise MatrixError(f"{len(rows):,} cases is over {MAX_LESIONS:,}: use --sample or --folds")
    cases = [atlas.cases[row] for row in rows]
    ids = ids_of(cases)
    melanoma = np.array([case.diagnosis == "melanoma" for case in cases])
    queries = [descriptions(atlas.index.signature(row)) for row in rows]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for done, name in enumerate(channels, 1):
            distances = (atlas.index.distances(query, [name], rows)[0] for query in queries)
            write_matrix(folder / f"{name}{suffix}", ids, melanoma, distances)
            progress(done, len(channels))
    except OSError as error:
        raise MatrixError(f"cannot write in {folder}: {error.strerror}") from error
    return len(rows)


def ids_of(cases: Sequence[Case]) -> list[str]:
    """Name each case by its file, or by its capture if that name is missing or not its own."""
    uses = Counter(case.name for case in cases)
    return [case.name if case.name and uses[case.name] == 1 else case.capture for case in cases]


def people_by_id(store: Store) -> dict[str, str]:
    """Say whose each case is, under both of the ids that an exported matrix may give it."""
    cases = (case for case, _ in read_cases(store, None))
    return {key: case.person for case in cases for key in (case.name, case.capture) if key}


@dataclass(frozen=True)
class Fitted:
    """Weights for some matrices, and how well the vote does with them."""

    weights: list[float]  # for each file's distances once they are divided by its scale
    scales: list[float]
    accuracy: float  # on the same lesions
    cross_validated: dict[str, Estimate]  # empty if a class is too small to be split
    always_nevus: float  # the accuracy of that answer
    people: int  # how many different ones the ids are known or taken to be


def fit_files(
    paths: Sequence[Path],
    scratch: Path,
    *,
    triple: tuple[float, float, float] | None,
    solver: str,
    people: Mapping[str, str],
) -> Fitted:
    """Fit the matrix model with a triple, or the vector model without.

    One matrix is in memory at a time: they wait in a nameless file in `scratch`. Ids that `people`
    gives to one person are never on two sides of the cross-validation.
    """
    first = read_matrix(paths[0])
    melanoma, count = first.melanoma, len(first.ids)
    if melanoma.all() or not melanoma.any():
        raise MatrixError(f"{paths[0].name}: a fit needs both nevi and melanomas")
    scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=scratch) as spool:
        first.distances.tofile(spool)
        for path in paths[1:]:
            _in_order_of(first, read_matrix(path), f"{path.name} and {paths[0].name}").tofile(spool)

        def rows(queries: Array, among: Array) -> Iterator[Array]:
            for own in queries.tolist():
                row = np.empty((len(paths), count))
                for k, line in enumerate(row):
                    spool.seek((k * count + own) * line.nbytes)
                    spool.readinto(line.data)
                yield row[:, among]

        def fit(lesions: Array) -> tuple[Array, Array]:
            return _fit(partial(rows, lesions, lesions), melanoma[lesions], triple, solver)

        weights, scales = fit(everyone := np.arange(count))
        if not weights.any():
            raise MatrixError(
                "the best fit gives no matrix any weight: none tells the classes apart"
            )
        same = score_rows(rows(everyone, everyone), weights / scales, melanoma)
        accuracy = float(np.mean([each.measures["accuracy"] for each in same]))
        owners = np.array([people.get(name, name) for name in first.ids])
        unseen = _cross_validate(rows, fit, melanoma, owners)
    always_nevus = float(np.mean(~melanoma))
    return Fitted(weights.tolist(), scales.tolist(), accuracy, unseen, always_nevus, len({*owners}))


def _fit(
    rows: Callable[[], Iterator[Array]],
    melanoma: Array,
    triple: tuple[float, float, float] | None,
    solver: str,
) -> tuple[Array, Array]:
    """The weights and scales, from a way to go through each lesion's distances."""
    models = Models(rows(), melanoma)
    weights, used = np.zeros(len(models.scales)), models.used
    if solver != "grid":
        weights = solve(models.matrix(triple) if triple else models.vector, solver)
    elif used.any():
        weights[used] = grid_search((row[used] for row in rows()), melanoma, models.scales[used])
    return weights, models.scales


def _cross_validate(
    rows: Callable[[Array, Array], Iterator[Array]],
    fit: Callable[[Array], tuple[Array, Array]],
    melanoma: Array,
    owners: Array,
) -> dict[str, Estimate]:
    """Score each fifth of the people among the rest, with weights fitted on the rest alone."""
    with_melanoma = {*owners[melanoma]}
    if min(len(with_melanoma), len({*owners} - with_melanoma)) < _FOLDS:
        return {}
    # People are dealt out to the folds, class by class, in an order that the files cannot change.
    shuffled = np.random.default_rng(0).permutation(np.unique(owners))
    dealt = sorted(shuffled, key=with_melanoma.__contains__)
    fold_of = {person: place % _FOLDS for place, person in enumerate(dealt)}
    folds = np.array([fold_of[person] for person in owners])
    scored = []
    for fold in range(_FOLDS):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        weights, scales = fit(rest)
        for own, row in zip(held, rows(held, rest), strict=True):
            if weights.any():
                scored.append(score_among(row, weights / scales, melanoma[rest], melanoma[own]))
            else:
                scored.append(refusal(melanoma[own], len(rest)))
    summary = summarise(scored, owners[np.argsort(folds, kind="stable")].tolist())
    return {name: summary[name] for name in _CROSS_VALIDATED}


def _in_order_of(first: Matrix, other: Matrix, both: str) -> Array:
    if odd := sorted(set(first.ids) ^ set(other.ids)):
        raise MatrixError(f"{both} have different ids: only one has {odd[0]!r}")
    places = {name: place for place, name in enumerate(other.ids)}
    order = [places[name] for name in first.ids]
    if (differs := other.melanoma[order] != first.melanoma).any():
        raise MatrixError(f"{both} differ in the diagnosis of {first.ids[differs.argmax()]!r}")
    return other.distances[np.ix_(order, order)]
