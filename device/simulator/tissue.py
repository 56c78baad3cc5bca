"""What the skin is made of, and the colour that gives it."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from device.simulator.canvas import SQUARE, Map, as_map

# Optical density in red, green and blue for one unit of each absorber, chosen for their looks.
# Deep melanin looks blue because the dermis above it scatters blue light back first.
_MELANIN = (0.56, 1.02, 1.42)
_DEEP_MELANIN = (1.00, 0.80, 0.52)
_BLOOD = (0.14, 1.00, 0.66)
_DENSITIES = as_map([_MELANIN, _DEEP_MELANIN, _BLOOD]).T

# Reflectances relative to the surrounding skin's.
_COLLAGEN = (1.06, 1.20, 1.20)
_VEIL = (0.58, 0.74, 0.88)
_SURFACE = 0.05  # Light that never enters the skin, so that no pigment is quite black.


def _nothing() -> Map:
    return np.zeros(SQUARE, np.float32)


@dataclass(frozen=True)
class Tissue:
    """Absorbers in excess of the skin's own tone, and the share of them hidden by scatterers."""

    melanin: Map = field(default_factory=_nothing)
    deep_melanin: Map = field(default_factory=_nothing)
    blood: Map = field(default_factory=_nothing)
    white: Map = field(default_factory=_nothing)  # Collagen or keratin, from 0 to 1.
    veil: Map = field(default_factory=_nothing)  # Thick epidermis over pigment, from 0 to 1.


def absorb(melanin: Map, deep_melanin: Map, blood: Map) -> Map:
    """The share of red, green and blue light that comes back, (H, W, 3), by Beer-Lambert."""
    density = cv2.transform(cv2.merge([melanin, deep_melanin, blood]), _DENSITIES)
    return as_map(_SURFACE + (1 - _SURFACE) * np.exp(-as_map(density)))


def reflectance(tissue: Tissue) -> Map:
    """What a lesion multiplies the skin's colour by, (H, W, 3)."""
    light = absorb(tissue.melanin, tissue.deep_melanin, tissue.blood)
    for share, colour in ((tissue.veil, _VEIL), (tissue.white, _COLLAGEN)):
        hidden = np.clip(share, 0, 1)
        scattered = as_map(cv2.merge([hidden * channel for channel in colour]))
        light = light * as_map(cv2.merge([1 - hidden] * 3)) + scattered
    return light
