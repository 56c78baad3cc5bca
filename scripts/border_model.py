"""Fit the classical border's logistic model, on folds 1 and 2 of the collections with masks."""

import json
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from clinic.common.bulk import each_in_parallel
from pipeline.analysis import clean
from pipeline.arrays import Array, Mask
from pipeline.border.classical import COEFFICIENTS, evidence, find_core
from pipeline.border.scene import Scene
from pipeline.codec import decode_mask
from pipeline.regions import resize_mask
from scripts import datasets

_PIXELS = 150  # of each image
_COUNTS_FOR = {"ham10000": 1.0, "isic2017": 0.15}  # the latter's experts drew less alike
_LEAN = 0.45  # added to every score: Jaccard is best a little beyond even odds


def sample(scene: Scene, truth: Mask, weight: float) -> tuple[Array, Array, Array] | None:
    """Some pixels' products, truth and weight. Jaccard cares more for a small lesion's pixels."""
    core = find_core(scene)
    if not core.any():
        return None
    each, whole = evidence(scene, core)
    pixels = np.random.default_rng(int(truth.sum())).choice(np.flatnonzero(scene.seen), _PIXELS)
    products = each.reshape(truth.size, -1)[pixels, :, None] * whole
    return products, truth.ravel()[pixels], np.full(_PIXELS, weight * (truth.mean() + 0.03) ** -0.7)


def fit(samples: list[tuple[Array, Array, Array] | None]) -> None:
    products, truth, weights = map(np.concatenate, zip(*filter(None, samples), strict=True))
    model = LogisticRegression(alpha=20, fit_intercept=False, solver="newton-cholesky")
    model.fit(products.reshape(len(truth), -1), truth, weights)
    model.coef_[0, 0] += _LEAN
    rows = model.coef_.astype(float).reshape(products.shape[1:]).round(4).tolist()
    COEFFICIENTS.write_text("[\n" + ",\n".join(map(json.dumps, rows)) + "\n]\n")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    def load(path: Path) -> tuple[Array, Array, Array] | None:
        _, view, cleaned = clean(path.read_bytes())
        scene = Scene(cleaned, view.field)
        truth = view.from_frame(decode_mask(datasets.mask_of(path).read_bytes()))
        return sample(
            scene, resize_mask(truth, scene.seen.shape[::-1]), _COUNTS_FOR[path.parents[1].name]
        )

    paths = [p for name in _COUNTS_FOR for p, _ in datasets.images(data, name, [1, 2])]
    fit(each_in_parallel(load, paths))


if __name__ == "__main__":
    main()
