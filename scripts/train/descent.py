"""The loop that trains any network. Each epoch has its own seed, so a stopped run resumes."""

import copy
import math
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from scripts.train.hardware import DEVICE

Losses = dict[str, Tensor]  # of one step, by name, each already weighed

_SAVE_AFTER = 120  # seconds; on a GPU, an epoch can take less time than saving it


class Descent[Net: nn.Module](ABC):
    """A network in training, beside the running average of its weights, which is the result."""

    def __init__(
        self,
        make: Callable[[], Net],
        rate_of: Callable[[str], float],
        epochs: int,
        steps: int,
        seed: int,
    ) -> None:
        """`rate_of` gives the peak learning rate for a parameter's name. An epoch has `steps`."""
        torch.manual_seed(seed)
        self.epochs, self.steps, self.seed = epochs, steps, seed
        self.network: Net = make().to(DEVICE, memory_format=torch.channels_last)
        self.average: Net = copy.deepcopy(self.network).eval().requires_grad_(False)
        self.optimiser = _optimiser(self.network, rate_of)
        self.epoch, self.seconds = 0, 0.0  # done so far

    def finish(self, checkpoint: Path) -> Net:
        """Train the epochs that are left, and return the running average of the weights."""
        if checkpoint.exists():
            self._restore(torch.load(checkpoint, map_location="cpu"))
        saved = self.seconds
        while self.epoch < self.epochs:
            self._train_epoch()
            if self.epoch == self.epochs or self.seconds - saved > _SAVE_AFTER:
                torch.save(self._state(), checkpoint.with_suffix(".new"))
                checkpoint.with_suffix(".new").replace(checkpoint)
                saved = self.seconds
        self.average.cpu()
        return self.average

    @abstractmethod
    def _steps(self, chance: Generator) -> Iterator[Losses]:
        """The losses of each step of this epoch. The weights move between one and the next."""

    def _train_epoch(self) -> None:
        start = time.monotonic()
        torch.manual_seed(self.seed * 1000 + self.epoch)
        chance = np.random.default_rng([self.seed, self.epoch])
        totals: Losses = {}
        for step, losses in enumerate(self._steps(chance), self.epoch * self.steps):
            self._descend(torch.stack([*losses.values()]).sum(), step)
            totals = {name: totals.get(name, 0) + loss.detach() for name, loss in losses.items()}
        report = ", ".join(f"{name} {total / self.steps:.3f}" for name, total in totals.items())
        self.epoch += 1
        self.seconds += time.monotonic() - start
        print(f"epoch {self.epoch}/{self.epochs}: {report}, {self.seconds:.0f} s", flush=True)

    def _descend(self, loss: Tensor, step: int) -> None:
        """Take one step down the loss, and move the running average towards the new weights."""
        steps = self.epochs * self.steps
        pace = min(1, 0.01 + 25 * step / steps) * (1 + math.cos(math.pi * step / steps)) / 2
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * pace
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        self.optimiser.step()
        share = min(1, 10 / (step + 1))  # the average spans about the last tenth of the run so far
        for mean, new in zip(self.average.parameters(), self.network.parameters(), strict=True):
            mean.lerp_(new.detach(), share)

    def _state(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "epoch": self.epoch,
            "seconds": self.seconds,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.epoch, self.seconds = state["epoch"], state["seconds"]


def _optimiser(network: nn.Module, rate_of: Callable[[str], float]) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            groups[rate_of(name), parameter.ndim > 1].append(parameter)
    return torch.optim.AdamW(
        [
            {"params": parameters, "peak": rate, "weight_decay": 0.05 * decays}
            for (rate, decays), parameters in groups.items()
        ],
        fused=True,
    )
