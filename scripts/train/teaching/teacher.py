"""The teachers. Each learns the diagnoses of most people, and then teaches about the rest.

A teacher knows its own cases by heart, so of those it could only repeat the labels. What it makes
of a case that it never saw shows how to judge a new one.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import timm
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from pipeline.arrays import Array
from pipeline.network.model import fingerprint
from scripts.train.courses import CROP_SIDE, Phase
from scripts.train.descent import Descent, Losses
from scripts.train.examples import Example
from scripts.train.hardware import DEVICE, half_precision
from scripts.train.labels import Labels
from scripts.train.model import pooled, standardised
from scripts.train.pictures.feed import Feed, Shot, Style

TEACHER, TEACHERS = "vit_base_patch14_dinov2.lvd142m", 4
_BATCH, _BLOCKS, _PATCH = 64, 12, 14
_RATE = 5e-5  # of the last block
_HARSH = 0.4  # the share of pictures that come through another camera


class Lesson(NamedTuple):
    """What a teacher makes of some pictures."""

    scores: Tensor  # (n, diagnoses)
    features: Tensor  # (n, 2 × width), of each picture and its lesion
    cells: Tensor  # (n, width, rows, columns), of each patch of each picture


class Teacher(nn.Module):
    """DINOv2, with a last layer that scores the diagnoses."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.backbone = timm.create_model(
            TEACHER, pretrained=True, img_size=CROP_SIDE, drop_path_rate=0.1
        )
        self.backbone.requires_grad_(False).blocks.requires_grad_(True)
        self.width: int = self.backbone.embed_dim
        self.classify = nn.Linear(2 * self.width, classes)
        nn.init.zeros_(self.classify.weight)

    def forward(self, images: Tensor, masks: Tensor) -> Lesson:
        with half_precision():
            tokens = self.backbone.forward_features(standardised(images))
        cells = tokens[:, 1:].mT.unflatten(2, self.backbone.patch_embed.grid_size).float()
        features = torch.cat([tokens[:, 0], pooled(cells, masks, _PATCH)], 1)
        features = functional.layer_norm(features, features.shape[1:])
        return Lesson(self.classify(features), features, cells)


def teacher_of(examples: list[Example]) -> Array:
    """For each example, the number of the teacher that never sees its person."""
    people = sorted({example.case.person for example in examples}, key=fingerprint)
    numbers = {person: place % TEACHERS for place, person in enumerate(people)}
    return np.array([numbers[example.case.person] for example in examples])


class Tuning(Descent[Teacher]):
    """One teacher in training."""

    def __init__(self, number: int, examples: list[Example], epochs: int, seed: int) -> None:
        self.labels, self.feed = Labels([example.case for example in examples]), Feed(examples)
        self.rows = np.flatnonzero(teacher_of(examples) != number)
        make, steps = partial(Teacher, len(self.labels.classes)), math.ceil(len(self.rows) / _BATCH)
        super().__init__(make, _learning_rate, epochs, steps, seed * TEACHERS + number)

    def _steps(self, chance: Generator) -> Iterator[Losses]:
        batches = [self.labels.draw(self.rows, _BATCH, chance) for _ in range(self.steps)]
        steps = [
            [Shot(row, Style.HARSH if chance.random() < _HARSH else Style.GENTLE) for row in rows]
            for rows in batches
        ]
        pictures = self.feed.batches(steps, Phase(1.0, CROP_SIDE), chance)
        for rows, batch in zip(batches, pictures, strict=True):
            scores = self.network(*batch).scores + self.labels.clinic_bias[rows].to(DEVICE)
            targets = self.labels.targets(rows, scores.detach().cpu().softmax(1))
            yield {"diagnosis": functional.cross_entropy(scores, targets.to(DEVICE))}


def _learning_rate(name: str) -> float:
    """Earlier blocks learn more slowly, and the new layer much faster."""
    if name.startswith("classify"):
        return 4e-4
    return _RATE * 0.85 ** (_BLOCKS - 1 - int(name.split(".")[2]))
