"""Skin, lesion, optics and hair put together into one image."""

import math
from dataclasses import dataclass

import numpy as np

from device.simulator.canvas import SIDE, Map, Shape, ramp, stream, to_image, to_shape
from device.simulator.hair import hair_coverage, shade
from device.simulator.lesions import lesion
from device.simulator.optics import photograph
from device.simulator.skin import skin
from pipeline.arrays import Image, Mask

_GREATEST_ASPECT = 4  # Bounds the canvas, and so the time and memory that an image takes.


@dataclass(frozen=True)
class SimulatedLesion:
    """An (H, W, 3) RGB image and the truth about it, as (H, W) masks."""

    image: Image
    mask: Mask  # The lesion, hidden by hair or not.
    hair: Mask  # Outside it, the image equals the one drawn with no hair.
    field: Mask  # The field of view.
    diagnosis: str


def simulate(
    seed: int,
    *,
    diagnosis: str = "nevus",
    size: tuple[int, int] = (600, 450),
    hairs: int = 0,
    round_field: bool = False,
    defocus: float = 0.0,
) -> SimulatedLesion:
    """Draw a lesion. `seed` and `diagnosis` alone decide which; the rest is how it is seen.

    `size` is (width, height). `defocus` is the blur's sigma in pixels at 600×450, and scales with
    the short side.
    """
    if not 0 <= defocus <= SIDE:
        raise ValueError(f"defocus must be from 0 to {SIDE} pixels, got {defocus}")
    height, width = canvas = _canvas(size)
    reflectance, inside = lesion(seed, diagnosis)
    top, left = (height - SIDE) // 2, (width - SIDE) // 2
    square = np.s_[top : top + SIDE, left : left + SIDE]
    light = skin(stream(seed, "skin"), canvas)
    light[square] *= reflectance
    mask = np.zeros(canvas, np.float32)
    mask[square] = inside
    image, hair, field = _view(light, seed, size, hairs, round_field, defocus)
    return SimulatedLesion(image, to_shape(mask, size[::-1]) > 0.5, hair, field, diagnosis)


def bare_skin(
    seed: int, *, size: tuple[int, int] = (600, 450), hairs: int = 0, round_field: bool = False
) -> Image:
    """The RGB image that `simulate` would draw, without its lesion."""
    light = skin(stream(seed, "skin"), _canvas(size))
    return _view(light, seed, size, hairs, round_field, defocus=0)[0]


def _canvas(size: tuple[int, int]) -> Shape:
    if min(size) < 1 or max(size) > _GREATEST_ASPECT * min(size):
        raise ValueError(f"size must be positive and within {_GREATEST_ASPECT}:1, got {size}")
    width, height = (math.ceil(length * SIDE / min(size)) for length in size)
    return height, width


def _view(
    light: Map, seed: int, size: tuple[int, int], hairs: int, round_field: bool, defocus: float
) -> tuple[Image, Mask, Mask]:
    """The image at its final size, with its hair and field masks."""
    shape = size[::-1]
    recorded, opening = photograph(light, seed, round_field=round_field, defocus=defocus)
    opening = to_shape(opening, shape)
    # Hair goes on after resizing, which would otherwise smear it beyond its mask.
    coverage = hair_coverage(seed, hairs, shape, defocus=defocus) * ramp(opening, 0.5, 0.9)
    image, hair = shade(to_image(to_shape(recorded, shape)), coverage)
    return image, hair, opening > 0.5
