"""Hair laid over a finished image."""

import numpy as np

from device.simulator.canvas import SIDE, Map, Shape, as_map, stream, to_image
from device.simulator.strokes import Stroke, draw, wander
from pipeline.arrays import Image, Mask

# Fainter shade than this (about 12 grey levels on skin) is left out, so that the mask hugs the
# hair and yet every pixel outside it is untouched.
_FAINTEST_COVERAGE = 0.08
_ABSORBED = as_map((0.72, 0.80, 0.82))  # Share of red, green and blue light: dark brown.
_BLOND = as_map((245, 235, 215))
_SOFTNESS = 0.75


def draw_hair(image: Image, seed: int, hairs: int, *, light: bool = False) -> tuple[Image, Mask]:
    """A copy of an (H, W, 3) RGB image with `hairs` hairs on it, and the (H, W) mask of them."""
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or image.size == 0:
        raise ValueError(f"image must be (H, W, 3) uint8 RGB, got {image.shape} {image.dtype}")
    return shade(image, hair_coverage(seed, hairs, (image.shape[0], image.shape[1])), light=light)


def hair_coverage(seed: int, hairs: int, shape: Shape, *, defocus: float = 0.0) -> Map:
    """How much of each pixel is hidden by hair, from 0 to 1."""
    if hairs < 0:
        raise ValueError(f"hairs must not be negative, got {hairs}")
    chance = stream(seed, "hair")
    zoom = min(shape) / SIDE
    grain = chance.uniform(0, 2 * np.pi)  # Body hair mostly lies one way.
    strokes = []
    for _ in range(hairs):
        length = chance.uniform(220, 650)
        path = wander(chance, 0, chance.normal(grain, 0.7), length, bend=0.8, wiggle=0.015)
        y, x = chance.uniform(0.08, 0.92, 2) * shape / zoom
        path += complex(x, y) - path[len(path) // 2]
        strokes.append(
            Stroke(path, width=chance.uniform(1.2, 3.0), strength=chance.uniform(0.55, 1))
        )
    return draw(strokes, shape, softness=float(np.hypot(_SOFTNESS, defocus)), zoom=zoom)


def shade(image: Image, coverage: Map, *, light: bool = False) -> tuple[Image, Mask]:
    """Darken or lighten a copy of `image` under the hair, and say where."""
    hair = coverage > _FAINTEST_COVERAGE
    shaded = image.copy()
    skin, cover = as_map(image[hair]), coverage[hair][:, None]
    change = (_BLOND - skin) * 0.8 if light else -skin * _ABSORBED
    shaded[hair] = to_image(as_map(skin + cover * change))
    return shaded, hair
