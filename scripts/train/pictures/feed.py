"""Which pictures a step of training asks for, and how they reach the device that trains."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from pipeline.arrays import Array
from scripts.train.courses import Phase
from scripts.train.examples import Example
from scripts.train.hardware import DEVICE, ON_GPU
from scripts.train.pictures.augment import Shown, another_crop, another_view, gentle_crop
from scripts.train.pictures.clutter import with_tangle_removed

_OTHER_PHOTOGRAPH = 0.3  # how often a lesion's second picture comes from another of its images
_NEIGHBOUR = 0.08  # how often a harsh crop has another lesion at its edge
_AT_ONCE = 32  # pictures that one worker draws before it hands them over


class Style(Enum):
    GENTLE = auto()  # a crop with all its detail
    HARSH = auto()  # a crop through another camera and clutter
    WHOLE = auto()  # the whole view, likewise


class Shot(NamedTuple):
    """One picture to draw, of the example in this row."""

    row: int
    style: Style


class _Order(NamedTuple):
    shots: list[Shot]
    phase: Phase
    seed: int


class Feed:
    """Draws pictures of the examples. Beside a GPU, the idle cores draw them ahead of time.

    Those workers keep their own copy of the examples, so make a new feed when borders change.
    """

    def __init__(self, examples: list[Example]) -> None:
        self._examples, self._orders = examples, list[_Order]()
        self._photographs = defaultdict(list)
        for row, example in enumerate(examples):
            self._photographs[example.case.lesion].append(row)
        workers = torch.get_num_threads() - 1 if ON_GPU else 0
        self._loader = DataLoader(
            _Painter(examples),
            batch_size=None,
            sampler=self._orders,
            num_workers=workers,
            persistent_workers=workers > 0,
            multiprocessing_context="fork" if workers else None,  # which shares the images
            pin_memory=ON_GPU,
        )

    def pairs(self, rows: Array, first: Style, second: Style, chance: Generator) -> list[Shot]:
        """These examples, and then each again, or now and then another photograph of its lesion."""
        twins = []
        for row in rows:
            other = chance.choice(self._photographs[self._examples[row].case.lesion])
            usable = len(self._examples[other].border) > 0 and chance.random() < _OTHER_PHOTOGRAPH
            twins.append(other if usable else row)
        return [Shot(int(row), first) for row in rows] + [Shot(int(row), second) for row in twins]

    def batches(
        self, steps: list[list[Shot]], phase: Phase, chance: Generator
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Each step's (n, height, width, 3) pictures, and (n, 1, height, width) masks up to 1."""
        orders = [
            [
                _Order(shots[first : first + _AT_ONCE], phase, int(chance.integers(2**63)))
                for first in range(0, len(shots), _AT_ONCE)
            ]
            for shots in steps
        ]
        self._orders[:] = [order for step in orders for order in step]
        drawn = iter(self._loader)
        for step in orders:
            images, masks = (
                torch.cat([each.to(DEVICE, non_blocking=True) for each in part])
                for part in zip(*islice(drawn, len(step)), strict=True)
            )
            yield images, masks[:, None] / 255


class _Painter(Dataset):
    def __init__(self, examples: list[Example]) -> None:
        self.examples = examples

    def __getitem__(self, order: _Order) -> list[Array]:
        chance = np.random.default_rng(order.seed)
        shown = [self._draw(shot, order.phase, chance) for shot in order.shots]
        return [np.stack(part) for part in zip(*shown, strict=True)]

    def _draw(self, shot: Shot, phase: Phase, chance: Generator) -> Shown:
        example = self.examples[shot.row]
        if shot.style is Style.GENTLE:
            return gentle_crop(example, phase.crop_side, chance)
        if chance.random() < phase.tangles:
            example = with_tangle_removed(example, chance)
        if shot.style is Style.WHOLE:
            return another_view(example, phase.view_size, chance)
        other = self.examples[chance.integers(len(self.examples))]
        beside = other if other.is_given and chance.random() < _NEIGHBOUR else None
        return another_crop(example, phase.crop_side, chance, beside)
