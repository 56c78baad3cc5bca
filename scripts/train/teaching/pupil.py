"""The pattern network as the teachers' pupil: it must make of each picture what they do."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from pipeline.arrays import Array
from scripts.train.courses import CROP_SIDE, Phase
from scripts.train.descent import Descent, Losses
from scripts.train.examples import Example
from scripts.train.hardware import DEVICE, half_precision
from scripts.train.labels import Labels
from scripts.train.losses import diagnosis_loss, imitation_loss, likeness_loss, opinion_loss
from scripts.train.model import MASK_CELL, Network, learning_rate
from scripts.train.pictures.feed import Feed, Style
from scripts.train.teaching.teacher import TEACHERS, Lesson, Teacher, teacher_of

_PHASE = Phase(1.0, CROP_SIDE, tangles=0.3)
_DIAGNOSIS, _LIKENESS, _OPINION, _FEATURES, _CELLS = 0.7, 0.3, 2.0, 1.0, 2.0  # the losses' weights


class Pupil(Network):
    """The pattern network, with layers that guess each teacher's features from its own."""

    def __init__(self, classes: int, start: dict[str, Tensor], width: int) -> None:
        super().__init__(classes, start)
        own = self.project.in_features
        self.guess_features = nn.ModuleList(nn.Linear(own, 2 * width) for _ in range(TEACHERS))
        self.guess_cells = nn.ModuleList(nn.Linear(own, width) for _ in range(TEACHERS))

    def cells(self, maps: list[Tensor]) -> Tensor:
        """The (n, rows, columns, features) of each cell of 32 pixels."""
        both = zip(self.norms, (functional.avg_pool2d(maps[1], 2), maps[2]), strict=True)
        return torch.cat([norm(each.movedim(1, 3)) for norm, each in both], 3)


class Schooling(Descent[Pupil]):
    """Each step has one teacher, and shows lesions that it never saw.

    The pupil sees each lesion three times: gently, harshly, and blended with another. The teacher
    sees the first and the last, and what it makes of the first goes for the harsh picture too.
    """

    def __init__(
        self,
        teachers: list[Teacher],
        examples: list[Example],
        epochs: int,
        pairs: int,
        seed: int,
        start: dict[str, Tensor],
    ) -> None:
        self.teachers, self.pairs = [teacher.to(DEVICE) for teacher in teachers], pairs
        self.labels, self.feed = Labels([example.case for example in examples]), Feed(examples)
        numbers = teacher_of(examples)
        self.unseen = [np.flatnonzero(numbers == number) for number in range(TEACHERS)]
        make = partial(Pupil, len(self.labels.classes), start, teachers[0].width)
        steps = math.ceil(len(examples) / (2 * pairs))
        super().__init__(make, partial(learning_rate, pairs=pairs), epochs, steps, seed)

    def _steps(self, chance: Generator) -> Iterator[Losses]:
        numbers = [(self.epoch * self.steps + step) % TEACHERS for step in range(self.steps)]
        batches = [self.labels.draw(self.unseen[number], self.pairs, chance) for number in numbers]
        steps = [self.feed.pairs(rows, Style.GENTLE, Style.HARSH, chance) for rows in batches]
        pictures = self.feed.batches(steps, _PHASE, chance)
        for number, rows, (images, masks) in zip(numbers, batches, pictures, strict=True):
            yield self._losses(number, rows, *_with_blends(images, masks))

    def _losses(self, number: int, rows: Array, images: Tensor, masks: Tensor) -> Losses:
        """The pictures are the gentle ones, the harsh ones and the blends, in thirds."""
        bias, pupil = self.labels.clinic_bias[rows].to(DEVICE), self.network
        gentle, _, blends = torch.arange(len(images), device=DEVICE).chunk(3)
        shared, paired = torch.cat([gentle, blends]), slice(2 * len(rows))
        lesson: Lesson = self.teachers[number](images[shared], masks[shared])
        taught = torch.cat([gentle, gentle, gentle + len(rows)])  # each picture's row in the lesson
        with half_precision():
            maps = pupil.maps(images)
            features = pupil.features(maps, functional.avg_pool2d(masks, MASK_CELL))
            guessed_cells = pupil.guess_cells[number](pupil.cells(maps)[shared])
        scores, guessed = pupil.classify(features), pupil.guess_features[number](features)
        cells = functional.adaptive_avg_pool2d(lesson.cells, guessed_cells.shape[1:3]).movedim(1, 3)
        targets = self.labels.targets(rows, (lesson.scores[gentle] + bias).softmax(1).cpu())
        diagnosis = diagnosis_loss(scores[paired] + bias.repeat(2, 1), targets.to(DEVICE))
        return {
            "diagnosis": diagnosis * _DIAGNOSIS,
            "likeness": likeness_loss(pupil.project(features[paired])) * _LIKENESS,
            "opinion": opinion_loss(scores, lesson.scores[taught]) * _OPINION,
            "features": imitation_loss(guessed, lesson.features[taught]) * _FEATURES,
            "cells": imitation_loss(guessed_cells.flatten(0, 2), cells.flatten(0, 2)) * _CELLS,
        }


def _with_blends(images: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """Add each picture of the first half again, blended with the next: evenly, or in patches.

    No label fits a blend, but a teacher can judge it, so a few lesions give endless lessons.
    """
    count = len(images) // 2
    noise = partial(torch.randn, device=DEVICE)
    patches = noise(count, 1, 4, 4) * noise(count, 1, 1, 1) * 3 + noise(count, 1, 1, 1)
    share = functional.interpolate(patches, masks.shape[2:], mode="bicubic").sigmoid()

    def extended(pictures: Tensor, share: Tensor) -> Tensor:
        first = pictures[:count].float()
        return torch.cat([pictures, first.lerp(first.roll(1, 0), share).to(pictures.dtype)])

    return extended(images, share.movedim(1, 3)), extended(masks, share)
