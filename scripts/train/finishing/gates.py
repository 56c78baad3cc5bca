"""Fit the gates, which tell a dermoscopy of a lesion from every other kind of picture.

A gate that doubts a new clinic's scope would hide its neighbours. So each gate's threshold is set
on collections that were left out of its fit, one at a time.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from pipeline.arrays import Array, Image
from pipeline.network.inputs import whole_view
from scripts.train.courses import VIEW_PIXELS, VIEW_SIZE
from scripts.train.examples import Example
from scripts.train.finishing import negatives
from scripts.train.finishing.heads import view_features
from scripts.train.model import Network
from scripts.train.pictures.augment import another_view

_MOST = 2400  # lesions; plenty for linear layers
_LEAST_LEFT_OUT = 30  # held-out images in a collection, for it to set a threshold
# How many of the view's features a gate sees. The early ones describe texture and light, and on
# fold 1 told other pictures apart better than the late ones, which describe the lesion.
_EARLIEST, _EARLY = 80, 240


@dataclass(frozen=True)
class Strangers:
    """Image files of what a search must not take for dermoscopy."""

    close_ups: list[Path]  # of lesions, taken with no dermatoscope
    photographs: list[Path]  # of anything else


class Gate(nn.Module):
    """A score of the first few features that is positive for lesions, once `threshold` is set."""

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        self.mean, self.spread, self.threshold = features.mean(0), features.std(0) + 1e-6, 0.0

    def standardised(self, features: Tensor) -> Tensor:
        return (features[:, : len(self.mean)] - self.mean) / self.spread


class Against(Gate):
    """Tells lesions from one known kind of other picture, by logistic regression."""

    def __init__(self, lesions: Tensor, *, others: Tensor, width: int | None = None) -> None:
        both = torch.cat([lesions, others])[:, :width]
        super().__init__(both)
        fitted = LogisticRegression(alpha=10, class_weight="balanced", max_iter=1000)
        fitted.fit(self.standardised(both).numpy(), np.arange(len(both)) < len(lesions))
        self.weight = torch.from_numpy(fitted.coef_.T).float()
        self.bias = float(fitted.intercept_[0])

    def forward(self, features: Tensor) -> Tensor:
        return self.standardised(features) @ self.weight + (self.bias - self.threshold)


class Usual(Gate):
    """Doubts any picture that is far from all lesions, by Mahalanobis distance."""

    def __init__(self, lesions: Tensor) -> None:
        super().__init__(lesions[:, :_EARLIEST])
        covariance = torch.cov(self.standardised(lesions).T) + 0.05 * torch.eye(_EARLIEST)
        self.whitening = torch.linalg.cholesky(torch.linalg.inv(covariance))

    def forward(self, features: Tensor) -> Tensor:
        distance = (self.standardised(features) @ self.whitening).norm(dim=1, keepdim=True)
        return -distance - self.threshold


@dataclass(frozen=True)
class _Lesions:
    features: Tensor
    collections: Array  # of each row


def fit_gates(
    network: Network, trained: list[Example], held_out: list[Example], strangers: Strangers
) -> list[Gate]:
    """The first gate is against bare skin, and the rest against what is not dermoscopy."""
    chance, some = np.random.default_rng(0), trained[:_MOST]
    features = partial(_features, network)
    simulated = range(len(some) // 16 + 1)
    pictures = [_plain(example) for example in some]
    pictures += [another_view(example, VIEW_SIZE, chance)[0] for example in some[::3]]
    pictures += [negatives.simulated_lesion(chance) for _ in simulated]
    sources = _collections(some + some[::3]) + ["simulated"] * len(simulated)
    known = _Lesions(features(pictures), np.array(sources))
    unseen = _Lesions(features(map(_plain, held_out)), np.array(_collections(held_out)))
    calibrated = partial(_calibrated, known=known, unseen=unseen)

    beside = (negatives.skin_beside(example, chance) for example in some)
    skin = [each for each in beside if each is not None]
    skin += [negatives.simulated_skin(chance) for _ in simulated]
    things = [negatives.clutter(chance) for _ in some[::5]]
    things += negatives.parts_of(strangers.photographs, 800, 0.25, chance)
    gates = [
        calibrated(partial(Against, others=features(skin)), 0.02),
        calibrated(partial(Against, others=features(things), width=_EARLY), 0.005),
        calibrated(Usual, 0.003),
    ]
    if strangers.close_ups:
        close_ups = features(negatives.parts_of(strangers.close_ups, 1200, 0.7, chance))
        gates.append(calibrated(partial(Against, others=close_ups, width=_EARLY), 0.04))
    return gates


def _calibrated(
    fit: Callable[[Tensor], Gate], doubted: float, *, known: _Lesions, unseen: _Lesions
) -> Gate:
    """Fit a gate so that it doubts at most this share of any collection that it never saw."""
    gate = fit(known.features)
    limits = [gate(unseen.features).quantile(doubted)]
    for name in np.unique(unseen.collections):
        own, rest = unseen.features[unseen.collections == name], known.collections != name
        if len(own) >= _LEAST_LEFT_OUT and rest.mean() > 0.5:
            limits.append(fit(known.features[rest])(own).quantile(doubted))
    gate.threshold = min(0.0, *map(float, limits))
    return gate


def _collections(examples: list[Example]) -> list[str]:
    return [example.case.collection or "" for example in examples]


def _plain(example: Example) -> Image:
    return whole_view(example.image, np.ones(example.image.shape[:2], bool), VIEW_PIXELS)


def _features(network: Network, images: Iterable[Image]) -> Tensor:
    every_maps = (network.maps(torch.from_numpy(image[None])) for image in images)
    return torch.cat([view_features(network, m, network.mask_logits(m)) for m in every_maps])
