"""What each step asks of the view network or the pattern network, when it has no teacher."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from pipeline.arrays import Array
from scripts.train.courses import Course, Phase
from scripts.train.descent import Descent, Losses
from scripts.train.examples import Example
from scripts.train.hardware import DEVICE, half_precision
from scripts.train.labels import Labels
from scripts.train.losses import border_loss, diagnosis_loss, likeness_loss
from scripts.train.model import MASK_CELL, Network, learning_rate
from scripts.train.own_borders import find_borders
from scripts.train.pictures.feed import Feed, Shot, Style

# What the other losses count for, beside the diagnosis's.
_BORDER_IN_VIEW, _BORDER_IN_CROP, _LIKENESS = 3.0, 0.7, 0.4
_LEAST_DOUBT = 0.2  # so that a case that the network is sure of is still drawn


class Run(Descent[Network]):
    """One of the product's two networks in training."""

    def __init__(
        self,
        course: Course,
        examples: list[Example],
        epochs: int,
        pairs: int,
        seed: int,
        start: dict[str, Tensor] | None = None,
    ) -> None:
        """Each step shows `pairs` lesions twice. `start` holds an earlier run's weights."""
        self.course, self.examples, self.pairs = course, examples, pairs
        self.labels, self.feed = Labels([example.case for example in examples]), Feed(examples)
        make = partial(Network, len(self.labels.classes), start)
        steps = math.ceil(len(examples) / (2 * pairs))
        super().__init__(make, partial(learning_rate, pairs=pairs), epochs, steps, seed)
        self._is_fresh = start is None
        self.opinions = torch.zeros(self.labels.allowed.shape)  # summed over the run so far

    def _state(self) -> dict[str, Any]:
        borders = [torch.from_numpy(example.border) for example in self.examples]
        return super()._state() | {"opinions": self.opinions, "borders": borders}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self.opinions = state["opinions"]
        for example, border in zip(self.examples, state["borders"], strict=True):
            example.border = border.numpy()

    def _phase(self, epoch: int) -> Phase:
        done = (epoch + 1) / self.epochs
        return next(phase for phase in self.course.phases if done <= phase.until)

    def _steps(self, chance: Generator) -> Iterator[Losses]:
        """Show as many pictures as there are examples."""
        phase = self._phase(self.epoch)
        odds, whole_views = self.labels.odds, self.course.whole_views
        is_larger = phase.view_size != self._phase(self.epoch - 1).view_size
        first_to_find_borders = 1 if self._is_fresh else 0
        if self.course.favours_doubt:
            odds = odds * (_LEAST_DOUBT + self._doubts())
        if self.epoch < first_to_find_borders:  # so only the examples with a border can be cropped
            odds, whole_views = odds * [example.is_given for example in self.examples], 0.6
        elif self.course.teaches_borders and (self.epoch == first_to_find_borders or is_larger):
            find_borders(self.average, self.examples, math.prod(phase.view_size))
            self.feed = Feed(self.examples)
        steps = []
        for rows in chance.choice(len(odds), (self.steps, self.pairs), p=odds / odds.sum()):
            second = Style.WHOLE if chance.random() < whole_views else Style.HARSH
            first = Style.GENTLE if self.course.first_is_gentle else second
            steps.append(self.feed.pairs(rows, first, second, chance))
        for shots, batch in zip(steps, self.feed.batches(steps, phase, chance), strict=True):
            yield self._losses(shots, phase, *batch)

    def _doubts(self) -> Array:
        """For each example, the chance that two draws from the network's opinion would differ."""
        opinions = functional.normalize(self.opinions, p=1)
        doubts = torch.where(opinions.any(1), 1 - opinions.square().sum(1), 0.5)
        return np.array(doubts.tolist())

    def _losses(self, shots: list[Shot], phase: Phase, images: Tensor, masks: Tensor) -> Losses:
        rows = np.array([shot.row for shot in shots[: self.pairs]])
        masks = functional.avg_pool2d(masks, MASK_CELL)
        with half_precision():
            maps = self.network.maps(images)
            features = self.network.features(maps, masks)
            logits = self.network.mask_logits(maps) if self.course.teaches_borders else None
        scores = self.network.classify(features)
        scores = scores + self.labels.clinic_bias[rows].repeat(2, 1).to(DEVICE)
        targets = self._targets(rows, scores.detach().cpu()).to(DEVICE)
        losses = {
            "diagnosis": diagnosis_loss(scores, targets),
            "likeness": likeness_loss(self.network.project(features)) * _LIKENESS,
        }
        if logits is not None:
            trust = torch.tensor([_trust(self.examples[shot.row], phase) for shot in shots])
            weight = _BORDER_IN_VIEW if shots[0].style is Style.WHOLE else _BORDER_IN_CROP
            losses["border"] = border_loss(logits, masks, trust.to(DEVICE)) * weight
        return losses

    def _targets(self, rows: Array, scores: Tensor) -> Tensor:
        """Blend each diagnosis with the network's earlier opinions."""
        opinion = scores.softmax(1).view(2, self.pairs, -1).mean(0)
        labels = self.labels.targets(rows, opinion)
        earlier = functional.normalize(self.opinions[rows] + 1e-3 * labels, p=1)
        self.opinions[rows] += opinion * self.epoch  # later opinions count for more
        return torch.lerp(labels, earlier, self.course.opinion if self.epoch >= 3 else 0.0)


def _trust(example: Example, phase: Phase) -> float:
    """What an example's border counts for as a target."""
    if example.is_given:
        return 1.0
    return phase.trust_in_own_borders if len(example.border) else 0.0
