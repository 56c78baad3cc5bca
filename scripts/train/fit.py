"""The training loop. Each epoch has its own seed and checkpoint, so it resumes exactly."""

import math
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from pipeline.arrays import Array
from scripts.train.augment import Shown, another_crop, another_view, gentle_crop
from scripts.train.clutter import with_tangle_removed
from scripts.train.courses import Course, Phase
from scripts.train.examples import Example
from scripts.train.labels import Labels
from scripts.train.losses import border_loss, diagnosis_loss, likeness_loss
from scripts.train.model import MASK_CELL, Network
from scripts.train.own_borders import find_borders

_PAIRS = 16  # lesions in a step, each seen twice
_RATE = 6e-4
_OTHER_PHOTOGRAPH = 0.3  # how often a lesion's second picture comes from another of its images
_NEIGHBOUR = 0.08  # how often a crop has another lesion at its edge
_BORDER_IN_VIEW, _BORDER_IN_CROP, _LIKENESS = 3.0, 0.7, 0.4  # beside the diagnosis's loss
_LEAST_DOUBT = 0.2  # so that a case that the network is sure of is still drawn


class Run:
    """A network in training, with all that a checkpoint must hold."""

    def __init__(
        self,
        course: Course,
        examples: list[Example],
        epochs: int,
        seed: int,
        start: dict[str, Tensor] | None = None,
    ) -> None:
        torch.manual_seed(seed)
        self.course, self.examples, self.epochs, self.seed = course, examples, epochs, seed
        self.labels = Labels([example.case for example in examples])
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network, self.average = (Network(len(self.labels.classes), start) for _ in range(2))
        self._is_fresh = start is None
        for each in self.network, self.average:
            each.to(self.device, memory_format=torch.channels_last)
        self.average.eval().requires_grad_(False)
        self.optimiser = _optimiser(self.network)
        self.opinions = torch.zeros(self.labels.allowed.shape)  # summed over the run so far
        self.steps = math.ceil(len(examples) / (2 * _PAIRS))  # in an epoch
        self.epoch, self.seconds = 0, 0.0  # done so far; the seconds are of processor time
        self._photographs = defaultdict(list)
        for example in examples:
            self._photographs[example.case.lesion].append(example)

    def finish(self, checkpoint: Path) -> Network:
        """Train the epochs that are left, and return the running average of the weights."""
        if checkpoint.exists():
            self._restore(torch.load(checkpoint, map_location="cpu"))
        while self.epoch < self.epochs:
            start = time.process_time()
            report = "diagnosis {:.3f}, border {:.3f}, likeness {:.3f}".format(*self._train_epoch())
            self.epoch += 1
            self.seconds += time.process_time() - start
            torch.save(self._state(), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            print(f"epoch {self.epoch}/{self.epochs}: {report}, {self.seconds:.0f} s", flush=True)
        self.average.cpu()
        return self.average

    def _state(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "opinions": self.opinions,
            "borders": [torch.from_numpy(example.border) for example in self.examples],
            "epoch": self.epoch,
            "seconds": self.seconds,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.opinions, self.epoch, self.seconds = (
            state["opinions"],
            state["epoch"],
            state["seconds"],
        )
        for example, border in zip(self.examples, state["borders"], strict=True):
            example.border = border.numpy()

    def _phase(self, epoch: int) -> Phase:
        done = (epoch + 1) / self.epochs
        return next(phase for phase in self.course.phases if done <= phase.until)

    def _train_epoch(self) -> Tensor:
        """Show as many pictures as there are examples, and return the mean of each loss."""
        torch.manual_seed(self.seed * 1000 + self.epoch)
        chance, phase = np.random.default_rng([self.seed, self.epoch]), self._phase(self.epoch)
        odds, whole_views = self.labels.odds, self.course.whole_views
        is_larger = phase.view_size != self._phase(self.epoch - 1).view_size
        first_to_find_borders = 1 if self._is_fresh else 0
        if self.course.favours_doubt:
            odds = odds * (_LEAST_DOUBT + self._doubts())
        if self.epoch < first_to_find_borders:  # so only the examples with a border can be cropped
            odds, whole_views = odds * [example.is_given for example in self.examples], 0.6
        elif self.course.teaches_borders and (self.epoch == first_to_find_borders or is_larger):
            find_borders(self.average, self.examples, math.prod(phase.view_size))
        totals = torch.zeros(3)
        batches = chance.choice(len(odds), (self.steps, _PAIRS), p=odds / odds.sum())
        for step, rows in enumerate(batches, self.epoch * self.steps):
            losses = self._losses(rows, phase, chance.random() < whole_views, chance)
            self._descend(losses.sum(), step)
            totals += losses.detach().cpu() / self.steps
        return totals

    def _doubts(self) -> Array:
        """For each example, the chance that two draws from the network's opinion would differ."""
        opinions = functional.normalize(self.opinions, p=1)
        doubts = torch.where(opinions.any(1), 1 - opinions.square().sum(1), 0.5)
        return np.array(doubts.tolist())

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

    def _losses(self, rows: Array, phase: Phase, whole: bool, chance: Generator) -> Tensor:
        """The diagnosis, border and likeness losses on two pictures of each of these examples."""
        firsts = [self.examples[row] for row in rows]
        seconds = [self._twin(example, chance) for example in firsts]
        if self.course.first_is_gentle:
            shown = [gentle_crop(example, phase.crop_side, chance) for example in firsts]
        else:
            shown = [self._show(example, phase, whole, chance) for example in firsts]
        shown += [self._show(example, phase, whole, chance) for example in seconds]
        images, masks = (
            torch.from_numpy(np.stack(part)).to(self.device) for part in zip(*shown, strict=True)
        )
        masks = functional.avg_pool2d(masks[:, None] / 255, MASK_CELL)
        # Without the processor's own bfloat16 instructions, that type is slower than float32.
        halved = self.device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=halved):
            maps = self.network.maps(images)
            features = self.network.features(maps, masks)
            logits = self.network.mask_logits(maps) if self.course.teaches_borders else None
        scores = self.network.classify(features)
        scores = scores + self.labels.clinic_bias[rows].repeat(2, 1).to(self.device)
        border = scores.new_zeros(())
        if logits is not None:
            trust = torch.tensor([_trust(example, phase) for example in firsts + seconds])
            border = border_loss(logits, masks, trust.to(self.device))
        return torch.stack(
            [
                diagnosis_loss(scores, self._targets(rows, scores.detach().cpu()).to(self.device)),
                border * (_BORDER_IN_VIEW if whole else _BORDER_IN_CROP),
                likeness_loss(self.network.project(features)) * _LIKENESS,
            ]
        )

    def _twin(self, example: Example, chance: Generator) -> Example:
        """The example again, or now and then another photograph of its lesion."""
        same = self._photographs[example.case.lesion]
        other = same[chance.integers(len(same))]
        usable = len(other.border) > 0 and chance.random() < _OTHER_PHOTOGRAPH
        return other if usable else example

    def _show(self, example: Example, phase: Phase, whole: bool, chance: Generator) -> Shown:
        if phase.tangles and chance.random() < phase.tangles:
            example = with_tangle_removed(example, chance)
        if whole:
            return another_view(example, phase.view_size, chance)
        other = self.examples[chance.integers(len(self.examples))]
        beside = other if other.is_given and chance.random() < _NEIGHBOUR else None
        return another_crop(example, phase.crop_side, chance, beside)

    def _targets(self, rows: Array, scores: Tensor) -> Tensor:
        """Blend each diagnosis with the network's earlier opinions, and note its present one."""
        opinion = scores.softmax(1).view(2, _PAIRS, -1).mean(0)
        labels = functional.normalize((opinion + 1e-6) * self.labels.allowed[rows], p=1)
        earlier = functional.normalize(self.opinions[rows] + 1e-3 * labels, p=1)
        self.opinions[rows] += opinion * self.epoch  # later opinions count for more
        return torch.lerp(labels, earlier, self.course.opinion if self.epoch >= 3 else 0.0)


def _trust(example: Example, phase: Phase) -> float:
    """What an example's border counts for as a target."""
    if example.is_given:
        return 1.0
    return phase.trust_in_own_borders if len(example.border) else 0.0


def _optimiser(network: Network) -> torch.optim.Optimizer:
    """Earlier stages learn more slowly, and the new layers faster."""
    groups = defaultdict(list)
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            pace = 0.7 ** (3 - int(name.split(".")[1])) if name.startswith("stages") else 2.0
            groups[pace, parameter.ndim > 1].append(parameter)
    return torch.optim.AdamW(
        [
            {"params": parameters, "peak": _RATE * pace, "weight_decay": 0.05 * decays}
            for (pace, decays), parameters in groups.items()
        ],
        fused=True,
    )
