"""ADAM's three-level classifier (thesis §3.2), as a comparator. It never reaches the bedside."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from clinic.common.bulk import Progress, each_in_parallel, no_progress
from clinic.learning import candidates
from clinic.learning.evaluate import Evaluation
from pipeline.analysis import analyse
from pipeline.arrays import Array
from pipeline.errors import LesionaryError, NoLesionError, UnreadableImageError
from pipeline.names import THESIS_CLASSES
from pipeline.topology import asymmetry
from store.atlas.atlas import Atlas
from store.db.database import Store
from store.db.images import load_image

PUBLISHED = {"sensitivity": 0.8, "specificity": 0.797}
_MOST_TRAINING, _LEAST_OF_EACH = 600, 5
_INTERMEDIATE = 0.25  # of the machine's margin, on either side of its boundary


@dataclass(frozen=True)
class AdamResult:
    """How ADAM's classifier fared on the queries of an evaluation."""

    trained_on: int
    sensitivity: float  # at the boundary; a refused query is wrong
    specificity: float
    levels: dict[str, dict[str, int]]  # queries of each diagnosis at each level


def compare(
    store: Store, atlas: Atlas, evaluation: Evaluation, progress: Progress = no_progress
) -> AdamResult:
    """Train on the atlas's nevi and melanomas that no query shares, and test on the queries'."""
    queries = [
        each.query for each in evaluation.asked if each.query.case.diagnosis in THESIS_CLASSES
    ]
    asking = {key for query in queries for key in query.case.identities}
    cases = ((row, atlas.cases[row]) for row in evaluation.rows)
    apart = [
        row
        for row, c in cases
        if c.diagnosis in THESIS_CLASSES and c.fold != 0 and not c.identities & asking
    ]
    rows = candidates.balanced(atlas, np.array(apart, int), _MOST_TRAINING)
    known = atlas.diagnoses[rows] == "melanoma"
    truth = np.array([query.case.diagnosis == "melanoma" for query in queries])
    if min(known.sum(), (~known).sum()) < _LEAST_OF_EACH or len({*truth}) < 2:
        raise LesionaryError(
            f"ADAM needs nevi and melanomas as queries, and {_LEAST_OF_EACH} others of each to "
            "train on: set the queries apart with --folds or --queries"
        )

    def summaries(file: Callable[[], bytes], labelled: bool = False) -> Array:
        try:
            lesion = analyse(file(), atlas.model, labelled=labelled).lesion
        except (NoLesionError, UnreadableImageError):
            return np.full(3 * len(asymmetry.ASPECTS), np.nan)
        logs: Array = np.log1p(asymmetry.summaries(asymmetry.curves(lesion.image, lesion.mask)[1]))
        return logs

    files = [partial(load_image, store, atlas.cases[row].image) for row in rows]
    machine = make_pipeline(StandardScaler(), SVC(class_weight="balanced"))
    machine.fit(each_in_parallel(partial(summaries, labelled=True), files, progress), known)
    asked = np.array(each_in_parallel(summaries, [query.file for query in queries], progress))
    score = np.where(np.isnan(asked[:, 0]), np.nan, machine.decision_function(np.nan_to_num(asked)))
    levels = {
        "low": score < -_INTERMEDIATE,
        "intermediate": np.abs(score) <= _INTERMEDIATE,
        "high": score > _INTERMEDIATE,
        "refused": np.isnan(score),
    }
    counts = {
        diagnosis: {level: int(at[own].sum()) for level, at in levels.items()}
        for diagnosis, own in zip(THESIS_CLASSES, (~truth, truth), strict=True)
    }
    return AdamResult(
        len(rows), float((score[truth] > 0).mean()), float((score[~truth] <= 0).mean()), counts
    )
