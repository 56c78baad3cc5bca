"""Steps for a scikit-learn pipeline: images to signatures, and signatures to distances."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from clinic.common.bulk import each_in_parallel
from lesionary.library.images import Picture, image_file
from lesionary.library.signatures import Signature, distance_matrix
from pipeline.analysis import analyse
from pipeline.arrays import Array
from pipeline.errors import UnreadableImageError
from pipeline.network.model import load_model, signature_version


class SignatureTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns images, each a path or an RGB array, into a 1-D array of signatures, on every core.

    It learns nothing. As in an import, an image in which no lesion is found is described whole.
    """

    def __init__(self, *, network: bool = True) -> None:
        self.network = network

    def fit(self, X: Iterable[Picture], y: object = None) -> Self:  # noqa: N803
        return self

    def transform(self, X: Iterable[Picture]) -> Array:  # noqa: N803
        if isinstance(X, str):
            raise ValueError("give a list of images, not one path")
        images, model = list(X), load_model() if self.network else None

        def sign(number: int) -> Signature:
            try:
                analysis = analyse(image_file(images[number]), model, labelled=True)
            except UnreadableImageError as error:
                raise UnreadableImageError(f"image {number}, counting from 0: {error}") from error
            return Signature(signature_version(model), analysis.signature)

        return np.array(each_in_parallel(sign, range(len(images))), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class DistanceTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns signatures into their distances from those that it was fitted on.

    That is what an estimator with `metric="precomputed"` takes. `by` and `channel` are as for
    `distance_matrix`.
    """

    def __init__(self, by: str = "overall", *, channel: str | None = None) -> None:
        self.by = by
        self.channel = channel

    def fit(self, X: Iterable[Signature], y: object = None) -> Self:  # noqa: N803
        self.signatures_ = list(X)
        return self

    def transform(self, X: Iterable[Signature]) -> Array:  # noqa: N803
        check_is_fitted(self)
        return distance_matrix(X, self.signatures_, by=self.by, channel=self.channel)
