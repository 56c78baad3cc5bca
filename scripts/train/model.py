"""The shape of both networks: a backbone whose features give a border, or a pattern."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from scripts.train.hardware import ON_GPU

BACKBONE = "convnext_atto.d2_in1k"
MASK_CELL = 4  # pixels a side of each value in the mask that the network gives or takes
_PROJECTED = 128  # numbers, in which the likeness loss compares looks
_RATE = 6e-4  # of the last stage, with 16 lesions a step
_DECODER_WIDTH = 40
_OUTSIDE = 0.08  # what skin counts for in the pooling, against the lesion
_MEAN, _SPREAD = (124.0, 116.0, 104.0), (58.4, 57.1, 57.4)  # as in the backbone's pretraining


class Network(nn.Module):
    """The part of a network that is trained by gradient descent."""

    def __init__(self, classes: int, start: dict[str, Tensor] | None = None) -> None:
        """`start` holds the weights of an earlier run. Without it, the backbone's are used."""
        super().__init__()
        backbone = _backbone()
        self.stem, self.stages = backbone.stem, backbone.stages
        widths = [stage["num_chs"] for stage in backbone.feature_info][1:]
        self.sideways = nn.ModuleList(_normed(width, _DECODER_WIDTH) for width in widths)
        self.context = nn.Conv2d(_DECODER_WIDTH, _DECODER_WIDTH, 1)
        self.refine = nn.ModuleList(
            nn.Conv2d(_DECODER_WIDTH, _DECODER_WIDTH, 3, padding=1) for _ in widths
        )
        self.border = nn.Sequential(nn.Conv2d(_DECODER_WIDTH, 4, 3, padding=1), nn.PixelShuffle(2))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths[1:])
        self.classify = nn.Sequential(nn.Dropout(0.2), nn.Linear(sum(widths[1:]), classes))
        self.project = nn.Linear(sum(widths[1:]), _PROJECTED)
        # On a CPU these cost a third of the time of a step, and are the most general part.
        for name, parameter in self.named_parameters():
            early = name.startswith(("stem", "stages.0"))
            parameter.requires_grad = ON_GPU or not (early or "conv_dw" in name)
        own = self.state_dict()  # an earlier run may have had other diagnoses
        fitting = {name: x for name, x in (start or {}).items() if x.shape == own[name].shape}
        self.load_state_dict(own | fitting)

    def decoder(self) -> nn.Module:
        """The layers that only the border depends on."""
        return nn.ModuleList([self.sideways, self.context, self.refine, self.border])

    def maps(self, images: Tensor) -> list[Tensor]:
        """From (n, height, width, 3) uint8, the features of cells of 8, 16 and 32 pixels."""
        x = self.stem(standardised(images))
        maps = []
        for stage in self.stages:
            x = stage(x)
            maps.append(x)
        return maps[1:]

    def mask_logits(self, maps: list[Tensor]) -> Tensor:
        """Positive where the lesion is, in cells of `MASK_CELL` pixels."""
        y = self.sideways[2](maps[2])
        y = functional.gelu(self.refine[2](y) + self.context(y.mean((2, 3), keepdim=True)))
        for level in 1, 0:
            y = functional.interpolate(y, scale_factor=2.0) + self.sideways[level](maps[level])
            y = functional.gelu(self.refine[level](y))
        logits: Tensor = self.border(y).float()
        return logits

    def features(self, maps: list[Tensor], mask: Tensor) -> Tensor:
        """The mean features of the lesion, given its mask from 0 to 1 in cells of `MASK_CELL`."""
        levels = zip(self.norms, maps[1:], (16 // MASK_CELL, 32 // MASK_CELL), strict=True)
        means = [norm(pooled(cells, mask, side)) for norm, cells, side in levels]
        return torch.cat(means, 1).float()


def pooled(cells: Tensor, mask: Tensor, side: int) -> Tensor:
    """The mean of (n, features, rows, columns), under a mask that is `side` times as fine."""
    weight = functional.avg_pool2d(mask, side) + _OUTSIDE
    return (cells * weight).sum((2, 3)) / weight.sum((2, 3))


def learning_rate(name: str, pairs: int) -> float:
    """Earlier stages learn more slowly, and the new layers faster. So do larger steps."""
    stage = int(name.split(".")[1]) if name.startswith("stages") else 0
    is_pretrained = name.startswith(("stem", "stages"))
    return float(_RATE * (pairs / 16) ** 0.5 * (0.7 ** (3 - stage) if is_pretrained else 2.0))


def standardised(images: Tensor) -> Tensor:
    """Pictures of (n, height, width, 3) uint8, as a pretrained backbone expects them."""
    mean, spread = (torch.tensor(each, device=images.device) for each in (_MEAN, _SPREAD))
    return ((images.float() - mean) / spread).permute(0, 3, 1, 2)


def _backbone() -> timm.models.ConvNeXt:
    """The pretrained backbone with its 1×1 convolutions as matrices, which train faster."""
    pretrained = timm.create_model(BACKBONE, pretrained=True).state_dict()
    backbone = timm.create_model(BACKBONE, conv_mlp=False, drop_path_rate=0.1)
    assert isinstance(backbone, timm.models.ConvNeXt)
    shapes = {name: weights.shape for name, weights in backbone.state_dict().items()}
    backbone.load_state_dict({name: pretrained[name].reshape(shapes[name]) for name in shapes})
    return backbone


def _normed(before: int, after: int) -> nn.Module:
    return nn.Sequential(timm.layers.LayerNorm2d(before), nn.Conv2d(before, after, 1))
