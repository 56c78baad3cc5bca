"""The last layers, which turn the network's features into the pattern and the gates' scores."""

from collections.abc import Sequence

import torch
from scipy.linalg import eigh
from torch import Tensor, nn
from torch.nn import functional

from pipeline.network.inference import ZERO
from scripts.train.model import MASK_CELL, Network

PATTERN_LENGTH = 128  # bytes
_LOOKS, _CLASSES = 32, 0.3  # directions of appearance, and the weight of class; chosen on fold 1
_LEAST_SCORE = -5.0  # the logarithm of a share below which all are alike
_MOST_LEAN = 40  # the last byte of a pattern that is like a melanoma's and nothing else


class Pattern(nn.Module):
    """What a lesion looks like, beside how the network would class it, and last how it leans."""

    def __init__(
        self, classify: nn.Module, classes: list[str], plain: Tensor, again: Tensor
    ) -> None:
        """Takes the features of some lesions, and of another photograph of each."""
        super().__init__()
        self.classify, self.centre = classify, plain.mean(0)
        self.is_melanoma = torch.tensor([[float(name == "melanoma")] for name in classes])
        # Keep the directions in which lesions differ most, against how two photographs do.
        noise = (plain - again).T @ (plain - again) / len(plain)
        noise += 0.03 * noise.diagonal().mean() * torch.eye(len(noise))
        axes = eigh(torch.cov(plain.T).numpy(), noise.numpy())[1]
        self.axes = torch.from_numpy(axes[:, -_LOOKS:].copy())
        # A rotation changes no distance, and spreads the classes over every byte.
        parts, seeded = self._parts(plain), torch.Generator().manual_seed(0)
        random = torch.randn(PATTERN_LENGTH - 1, parts.shape[1], generator=seeded)
        self.middle, self.mix = parts.mean(0), torch.linalg.qr(random).Q.T

    def _parts(self, features: Tensor) -> Tensor:
        looks = functional.normalize((features - self.centre) @ self.axes)
        scores = self.classify(features).log_softmax(1).clamp(min=_LEAST_SCORE)
        return torch.cat([looks, _CLASSES * scores], 1)

    def forward(self, features: Tensor) -> Tensor:
        lean = _MOST_LEAN * (self.classify(features).softmax(1) @ self.is_melanoma).sqrt()
        likeness = (self._parts(features) - self.middle) @ self.mix
        return torch.cat([likeness, lean - ZERO], 1)


def lesion_features(network: Network, images: Tensor, focus: Tensor) -> Tensor:
    """What the pattern is made from, given the lesion's (n, height, width) mask from 0 to 255."""
    mask = functional.avg_pool2d(focus[:, None].float() / 255, MASK_CELL)
    return network.features(network.maps(images), mask)


def view_features(network: Network, maps: list[Tensor], logits: Tensor) -> Tensor:
    """What the gates judge: the features of the whole picture, and of what the network outlined."""
    everywhere = [cells.mean((2, 3)) for cells in maps]
    return torch.cat([*everywhere, network.features(maps, logits.sigmoid())], 1)


class FinishedView(nn.Module):
    """The view network as the product runs it: a picture's mask, and its score at each gate."""

    def __init__(self, network: Network, gates: Sequence[nn.Module]) -> None:
        super().__init__()
        self.network, self.gates = network, nn.ModuleList(gates)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.network.maps(images)
        logits = self.network.mask_logits(maps)
        seen = view_features(self.network, maps, logits)
        return logits, torch.cat([gate(seen) for gate in self.gates], 1)


class FinishedPattern(nn.Module):
    """The pattern network as the product runs it."""

    def __init__(self, network: Network, pattern: Pattern) -> None:
        super().__init__()
        self.network, self.pattern = network, pattern

    def forward(self, images: Tensor, focus: Tensor) -> Tensor:
        pattern: Tensor = self.pattern(lesion_features(self.network, images, focus))
        return pattern
