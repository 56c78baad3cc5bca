"""Fit a trained network's last layers, and calibrate them on lesions that it has not seen."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from pipeline.describe.packs import Patterns, shortening
from pipeline.network.inference import quantise
from pipeline.network.model import PATTERN_SPREAD
from pipeline.rank import familiarity
from scripts.train.courses import CROP_SIDE
from scripts.train.examples import Example
from scripts.train.finishing.gates import Strangers, fit_gates
from scripts.train.finishing.heads import FinishedPattern, FinishedView, Pattern, lesion_features
from scripts.train.finishing.polish import polish_borders
from scripts.train.labels import Labels
from scripts.train.model import Network
from scripts.train.pictures.augment import Shown, another_crop, plain_crop

_MOST = 2000  # lesions; plenty for a linear layer


def finish_view(
    network: Network, trained: list[Example], held_out: list[Example], strangers: Strangers
) -> FinishedView:
    """Return the view network as the product runs it."""
    polish_borders(network, trained)
    finished = FinishedView(network, fit_gates(network, trained, held_out[:_MOST], strangers))
    finished.eval()
    return finished


def finish_pattern(
    network: Network, trained: list[Example], held_out: list[Example]
) -> tuple[FinishedPattern, list[float]]:
    """Return the pattern network as the product runs it, and the limits of familiarity for it."""
    chance, some, held_out = np.random.default_rng(0), trained[:_MOST], held_out[:_MOST]
    plain = _features(network, (plain_crop(example, CROP_SIDE) for example in some))
    again = _features(network, (another_crop(example, CROP_SIDE, chance) for example in some))
    classes = Labels([example.case for example in trained]).classes
    pattern = Pattern(network.classify, classes, plain, again)

    one_of_each = {example.case.person: example for example in held_out}
    unseen = _features(network, (plain_crop(each, CROP_SIDE) for each in one_of_each.values()))
    pattern.mix *= PATTERN_SPREAD / float(torch.pdist(pattern(unseen)[:, :-1]).median())
    patterns = quantise(pattern(unseen).numpy())
    pack = Patterns(patterns, [patterns, shortening(patterns)])
    distances = [np.delete(pack.bounds(each), row) for row, each in enumerate(patterns)]
    limits = familiarity.calibrate(np.array(distances))
    return FinishedPattern(network, pattern).eval(), limits


def _features(network: Network, crops: Iterable[Shown]) -> Tensor:
    batches = ([torch.from_numpy(part[None]) for part in crop] for crop in crops)
    return torch.cat([lesion_features(network, x, focus) for x, focus in batches])
