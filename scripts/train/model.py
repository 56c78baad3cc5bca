"""One backbone, whose features give the mask and, pooled under that mask, the embedding."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

BACKBONE = "convnext_atto.d2_in1k"
_DECODER_WIDTH = 40
_OUTSIDE = 0.03  # what skin counts for in the pooling, against the lesion
_MEAN, _SPREAD = torch.tensor([[124, 116, 104], [58.4, 57.1, 57.4]])  # as in its pretraining


class Network(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        backbone = timm.create_model(BACKBONE, pretrained=True, drop_path_rate=0.2)
        self.stem, self.stages = backbone.stem, backbone.stages
        widths = [stage["num_chs"] for stage in backbone.feature_info][1:]
        self.sideways = nn.ModuleList(_normed(width, _DECODER_WIDTH, 1) for width in widths)
        self.context = nn.Conv2d(_DECODER_WIDTH, _DECODER_WIDTH, 1)
        self.refine = nn.ModuleList(
            nn.Conv2d(_DECODER_WIDTH, _DECODER_WIDTH, 3, padding=1) for _ in widths
        )
        self.border = nn.Sequential(nn.Conv2d(_DECODER_WIDTH, 4, 3, padding=1), nn.PixelShuffle(2))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths[1:])
        self.classify = nn.Sequential(nn.Dropout(0.2), nn.Linear(sum(widths[1:]), classes))
        self.project = nn.Linear(sum(widths[1:]), 128)
        # On a CPU these cost half the time of a step, and are the most general part.
        for name, parameter in self.named_parameters():
            early = name.startswith(("stem", "stages.0"))
            parameter.requires_grad = not early and "conv_dw" not in name

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """From (n, height, width, 3) uint8: mask logits at a quarter of the size, and features."""
        x = self.stem(((images.float() - _MEAN) / _SPREAD).permute(0, 3, 1, 2))
        maps = []
        for stage in self.stages:
            maps.append(x := stage(x))
        y = self.sideways[2](maps[3])
        y = functional.gelu(self.refine[2](y) + self.context(y.mean((2, 3), keepdim=True)))
        for level in 1, 0:
            y = functional.interpolate(y, scale_factor=2.0) + self.sideways[level](maps[level + 1])
            y = functional.gelu(self.refine[level](y))
        logits = self.border(y).float()
        pooled = []
        for norm, features, cell in zip(self.norms, maps[2:], (4, 8), strict=True):
            weight = functional.avg_pool2d(logits.detach().sigmoid(), cell) + _OUTSIDE
            pooled.append(norm((features * weight).sum((2, 3)) / weight.sum((2, 3))))
        return logits, torch.cat(pooled, 1)


def _normed(before: int, after: int, kernel: int) -> nn.Module:
    return nn.Sequential(timm.layers.LayerNorm2d(before), nn.Conv2d(before, after, kernel))
