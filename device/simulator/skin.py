"""Normal skin: its tone, mottling, furrows and faint vessels."""

import cv2
import numpy as np

from device.simulator.canvas import Chance, Map, Shape, as_map, ramp
from device.simulator.strokes import Stroke, branch, draw, wander
from device.simulator.textures import noise
from device.simulator.tissue import absorb

# RGB as dermatoscopes record it: their white balance turns pale skin anything from peach to lilac.
_TONES = as_map(
    [
        (240, 178, 180),
        (230, 162, 168),
        (228, 188, 190),
        (204, 170, 188),
        (208, 168, 166),
        (230, 182, 168),
        (196, 152, 134),
    ]
)


def skin(chance: Chance, shape: Shape) -> Map:
    """A patch of skin in RGB grey levels, (H, W, 3)."""
    # Tone and traits are drawn first, so that they do not depend on the shape.
    tone = as_map(chance.dirichlet(np.full(len(_TONES), 0.2)) @ _TONES)
    sun_damage, flush, furrowing = chance.uniform(0.2, 1, 3).tolist()
    freckles = ramp(noise(chance, 36, octaves=4, gain=0.7, shape=shape), 0.5, 3.2)
    melanin = (
        0.025 * noise(chance, 220, octaves=7, gain=0.8, shape=shape)
        + 0.012 * noise(chance, 5, octaves=2, gain=0.9, shape=shape)
        + 0.13 * sun_damage**3 * freckles
        - 0.09 * furrowing * _furrows(chance, shape)
    )
    blood = flush * (
        0.04 * noise(chance, 130, octaves=6, gain=0.8, shape=shape) + 0.2 * _vessels(chance, shape)
    )
    return as_map(cv2.transform(absorb(melanin, np.zeros_like(melanin), blood), np.diag(tone)))


def _anywhere(chance: Chance, shape: Shape) -> complex:
    return complex(chance.uniform(0, shape[1]), chance.uniform(0, shape[0]))


def _furrows(chance: Chance, shape: Shape) -> Map:
    """Skin markings: two families of fine lines that cross in diamonds."""
    headings = chance.uniform(0, np.pi) + np.array([0, chance.uniform(0.7, 1.4)])
    strokes = []
    for heading in chance.normal(np.repeat(headings, (55, 30)), 0.12):
        path = wander(
            chance,
            _anywhere(chance, shape),
            heading,
            chance.uniform(40, 150),
            bend=0.2,
            wiggle=0.12,
        )
        strokes.append(Stroke(path, width=2, strength=chance.uniform(0.3, 1)))
    return draw(strokes, shape, softness=1.1)


def _vessels(chance: Chance, shape: Shape) -> Map:
    """The dermal plexus, out of focus beneath the epidermis."""
    strokes = []
    for heading in chance.uniform(0, 2 * np.pi, 9):
        strokes += branch(chance, _anywhere(chance, shape), heading, chance.uniform(50, 130), 1.8)
    return draw(strokes, shape, softness=1.4)
