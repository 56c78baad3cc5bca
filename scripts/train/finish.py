"""Turn a trained network into a model folder: fit its last layers, calibrate it, and export it."""

import hashlib
import json
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from torch import Tensor, nn
from torch.nn import functional

from pipeline import familiarity
from pipeline.arrays import Image
from pipeline.model import CARD, FORMAT, NETWORK, PATTERN_LENGTH, PATTERN_SPREAD, fingerprint
from pipeline.network import quantise
from pipeline.network_input import network_input
from scripts.train import negatives
from scripts.train.augment import augment
from scripts.train.examples import Example
from scripts.train.model import BACKBONE, Network

_DOUBTED = 0.012  # the share of any collection's held-out lesions that each doubt may fall on
_LOOKS, _CLASSES = 64, 3.0  # directions of appearance, and the weight of class; chosen on fold 1
_MOST = 1500  # pictures of each kind; plenty for linear layers


class Pattern(nn.Module):
    """What a lesion looks like, beside how the network would class it."""

    def __init__(self, classify: nn.Module, plain: Tensor, again: Tensor) -> None:
        """Takes the features of some lesions, and of another photograph of each."""
        super().__init__()
        self.classify, self.centre = classify, plain.mean(0)
        # Keep the directions in which lesions differ most, against how two photographs do.
        noise = (plain - again).T @ (plain - again) / len(plain)
        noise += 0.1 * noise.diagonal().mean() * torch.eye(len(noise))
        axes = eigh(torch.cov(plain.T).numpy(), noise.numpy())[1]
        self.axes = torch.from_numpy(axes[:, -_LOOKS:].copy())
        # A rotation changes no distance, and spreads the classes over every byte.
        parts, seeded = self._parts(plain), torch.Generator().manual_seed(0)
        rotation = torch.linalg.qr(torch.randn(PATTERN_LENGTH, parts.shape[1], generator=seeded)).Q
        self.middle, self.mix = parts.mean(0), rotation.T

    def _parts(self, features: Tensor) -> Tensor:
        looks = functional.normalize((features - self.centre) @ self.axes)
        return torch.cat([looks, _CLASSES * self.classify(features).softmax(1)], 1)

    def forward(self, features: Tensor) -> Tensor:
        return (self._parts(features) - self.middle) @ self.mix


class Finished(nn.Module):
    """The network as the product runs it."""

    def __init__(self, network: Network, pattern: Pattern, doubts: list[nn.Linear]) -> None:
        super().__init__()
        self.network, self.pattern, self.doubts = network, pattern, nn.ModuleList(doubts)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, features = self.network(images)
        plausibility = torch.cat([doubt(features) for doubt in self.doubts], 1).amin(1)
        return logits, self.pattern(features), plausibility


def finish(network: Network, trained: list[Example], held_out: list[Example], out: Path) -> None:
    network.requires_grad_(False)
    chance, some = np.random.default_rng(0), trained[:_MOST]
    plain = _features(network, [*map(_plain, some)])
    again = _features(network, [augment(e, (256, 192), chance)[0] for e in some])
    held_out = held_out[: 2 * _MOST]
    unseen = _features(network, [*map(_plain, held_out)])
    collections = np.array([example.case.collection or "" for example in held_out])
    doubts = _doubts(network, trained, torch.cat([plain, again[::2]]))
    for doubt in doubts:
        scores = (doubt(unseen[collections == name]) for name in {*collections})
        doubt.bias -= min(each.quantile(_DOUBTED) for each in scores)
    finished = Finished(network, Pattern(network.classify, plain, again), doubts).eval()
    unseen = unseen[list({e.case.person: row for row, e in enumerate(held_out)}.values())]
    finished.pattern.mix *= PATTERN_SPREAD / float(torch.pdist(finished.pattern(unseen)).median())

    patterns = quantise(finished.pattern(unseen).numpy())
    distances = cdist(patterns, patterns)[~np.eye(len(patterns), dtype=bool)]
    free = {"image": {1: "height", 2: "width"}, "mask": {2: "rows", 3: "columns"}}
    torch.onnx.export(
        finished,
        (torch.zeros(1, 192, 256, 3, dtype=torch.uint8),),
        out / NETWORK,
        input_names=["image"],
        output_names=["mask", "pattern", "plausibility"],
        dynamic_axes=free,
        opset_version=20,
        dynamo=False,  # the newer exporter writes the paths of this machine's files into the model
    )
    cases = [example.case for example in trained]
    credits = Counter(
        f"{case.credit or 'uncredited'} ({case.licence or 'no licence given'})" for case in cases
    )
    card = {
        "format": FORMAT,
        "sha256": hashlib.sha256((out / NETWORK).read_bytes()).hexdigest(),
        "backbone": f"timm/{BACKBONE} (Apache-2.0)",
        "images_by_credit": dict(credits.most_common()),
        "familiar_within": familiarity.calibrate(distances.reshape(len(patterns), -1)),
        "trained_on": " ".join(sorted({fingerprint(x) for case in cases for x in case.identities})),
    }
    (out / CARD).write_text(json.dumps(card, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _doubts(network: Network, trained: list[Example], real: Tensor) -> list[nn.Linear]:
    """One layer that tells lesions from bare skin, and one that tells them from anything else."""
    chance, some = np.random.default_rng(0), trained[:_MOST]
    simulated = range(len(some) // 12 + 1)
    lesions = [negatives.simulated_lesion(chance) for _ in simulated]
    beside = (negatives.skin_beside(example, chance) for example in trained[: 2 * _MOST])
    skin = [each for each in beside if each is not None]
    skin += [negatives.simulated_skin(chance) for _ in simulated]
    clutter = [negatives.clutter(chance) for _ in some]
    known = torch.cat([real, _features(network, lesions)])
    return [_logistic(known, _features(network, others)) for others in (skin, clutter)]


def _plain(example: Example) -> Image:
    return network_input(example.image, example.field > 127)


def _features(network: Network, images: list[Image]) -> Tensor:
    return torch.cat([network(torch.from_numpy(image[None]))[1] for image in images])


def _logistic(lesions: Tensor, others: Tensor) -> nn.Linear:
    """A layer whose output is positive for lesions."""
    layer = nn.Linear(lesions.shape[1], 1)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimiser.zero_grad()
        loss = (
            functional.softplus(-layer(lesions)).mean() + functional.softplus(layer(others)).mean()
        )
        loss = loss + 0.002 * layer.weight.square().sum()
        loss.backward()
        return loss

    optimiser.step(step)
    return layer.requires_grad_(False)
