"""A proxy for the order "least like the others": one melanoma among nine nevi of one collection.

The nevi are of different people, so they differ more than one patient's nevi do. Nothing is tuned.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from clinic.atlas.weights import default
from clinic.common.bulk import each_in_parallel
from pipeline.analysis import analyse
from pipeline.network.model import load_model
from pipeline.rank.outliers import dissimilarities, oddness
from scripts import datasets
from scripts.bench.harness.timing import report

_NEVI, _DRAWS, _RESAMPLES = 9, 20, 1000


def run(data: Path) -> Iterator[bool]:
    by_lesion = {
        label.lesion: (path, label) for path, label in datasets.images(data, "ham10000", [0])
    }
    rows = [row for row in by_lesion.values() if row[1].meaning.diagnosis in ("nevus", "melanoma")]
    model = load_model()
    signatures = each_in_parallel(
        lambda row: analyse(row[0].read_bytes(), model, labelled=True).signature, rows
    )
    distances = dissimilarities(signatures, default(model, "overall"))
    is_nevus = np.array([label.meaning.diagnosis == "nevus" for _, label in rows])
    is_excised = np.array([label.confirmed_by == "histopathology" for _, label in rows])
    melanomas, chance = np.flatnonzero(~is_nevus), np.random.default_rng(0)
    for name, pool in ("nevi", is_nevus), ("excised nevi", is_nevus & is_excised):
        places = np.empty((len(melanomas), _DRAWS))
        for row, draw in np.ndindex(places.shape):
            nevi = chance.choice(np.flatnonzero(pool), _NEVI, replace=False)
            group = np.append(melanomas[row], nevi)
            scores = oddness(distances[np.ix_(group, group)])
            places[row, draw] = (scores >= scores[0]).sum()
        resamples = chance.integers(len(melanomas), size=(_RESAMPLES, len(melanomas)))
        figures = []
        for words, most in ("first", 1), ("in the first three", 3), ("in the first five", 5):
            shares = (places <= most).mean(axis=1)
            low, high = np.quantile(shares[resamples].mean(axis=1), [0.025, 0.975])
            figures.append(f"{words} {shares.mean():.0%} ({low:.0%} to {high:.0%})")
        what = f"ugly duckling, {len(melanomas)} melanomas, each with nine of {pool.sum()} {name}"
        yield report(what, ", ".join(figures))
