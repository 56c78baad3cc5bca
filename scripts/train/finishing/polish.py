"""Train the mask decoder alone, on given borders and at the size of the product's views.

In the main run it also serves crops, small views and borders that the network found itself. Here
the backbone stays as it is, so the pattern does not change, and its features are computed once.
"""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from pipeline.regions import resize
from scripts.train.courses import VIEW_SIZE
from scripts.train.examples import Example
from scripts.train.losses import border_loss
from scripts.train.model import MASK_CELL, Network
from scripts.train.pictures.augment import Shown, another_view

_MOST = 9000  # pictures; the features of each take 0.2 MB
_AUGMENTED = 0.3  # the share of them that pass for another camera's
_BATCH, _EPOCHS, _RATE = 16, 8, 4e-3


def polish_borders(network: Network, examples: list[Example]) -> None:
    """Change the decoder of a frozen network."""
    chance, given = np.random.default_rng(0), [each for each in examples if each.is_given]
    chosen = [given[row // 2] for row in chance.permutation(2 * len(given))[:_MOST]]
    batches = [
        _batch(network, [_show(example, chance) for example in chosen[start : start + _BATCH]])
        for start in range(0, len(chosen), _BATCH)
    ]
    decoder = network.decoder().requires_grad_(True)
    optimiser = torch.optim.AdamW(decoder.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, _EPOCHS * len(batches))
    for _ in range(_EPOCHS):
        for number in chance.permutation(len(batches)):
            maps, masks = batches[number]
            logits = network.mask_logits([cells.float() for cells in maps])
            optimiser.zero_grad()
            torch.autograd.backward(border_loss(logits, masks, torch.ones(len(masks))))
            optimiser.step()
            schedule.step()
    decoder.requires_grad_(False)


def _show(example: Example, chance: Generator) -> Shown:
    if chance.random() < _AUGMENTED:
        return another_view(example, VIEW_SIZE, chance)
    down, across = chance.choice([-1, 1], 2)
    image, mask = resize(example.image, VIEW_SIZE), resize(example.mask(), VIEW_SIZE)
    return image[::down, ::across], mask[::down, ::across]


def _batch(network: Network, shown: list[Shown]) -> tuple[list[Tensor], Tensor]:
    images, masks = (torch.from_numpy(np.stack(part)) for part in zip(*shown, strict=True))
    maps = [cells.half() for cells in network.maps(images)]
    return maps, functional.avg_pool2d(masks[:, None] / 255, MASK_CELL)
