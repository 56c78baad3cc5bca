"""The structures that dermoscopy names, each as a map of its strength from 0 to about 1."""

import numpy as np

from device.simulator.canvas import SIDE, SQUARE, Map, Rng, as_map, blur, offsets, ramp
from device.simulator.outline import Outline
from device.simulator.strokes import Stroke, branch, draw, wander
from device.simulator.textures import cells, noise


def mottling(rng: Rng, strength: float, *, grain: float = 60) -> Map:
    """A factor near 1 that makes pigment uneven at every scale."""
    octaves = int(np.log2(grain / 2.5)) + 1
    return as_map(np.exp(strength * noise(rng, grain, octaves=octaves, gain=0.72)))


def fading(rng: Rng, shape: Outline, fade: float) -> Map:
    """The lesion's body, with an edge that breaks up into flecks and leaves a faint halo."""
    flecked = shape.depth + 0.28 * fade * noise(rng, 10 + 1.3 * fade, octaves=3)
    return 0.85 * ramp(flecked, -0.8 * fade, 1.2 * fade) + 0.15 * shape.body(26)


def network(rng: Rng, spacing: float, thickness: Map) -> Map:
    """Pigmented rete ridges around pale papillae, their lines `thickness` spacings wide."""
    mesh = cells(rng, spacing)
    # Lines thicken where they meet, which rounds the holes.
    lines = 0.7 * ramp(mesh.inset / thickness, 1.3, 0.1) + 0.45 * ramp(mesh.reach, 0.1, 0.75)
    return lines * ramp(noise(rng, 6 * spacing, octaves=4, gain=0.85), -2.3, 1.9)


def clods(rng: Rng, spacing: float) -> Map:
    """Packed round bodies, some faint and some dark: globules if pigment, lacunae if blood."""
    mesh = cells(rng, spacing)
    rounded = ramp(mesh.reach - 0.25 * mesh.lot, 0.48, 0.12) * ramp(mesh.inset, 0, 0.22)
    return blur(rounded * (0.35 + 0.75 * mesh.lot), 0.05 * spacing)


def patch(rng: Rng, centre: complex, radius: float) -> Map:
    """One cloud with a ragged, soft edge: a blotch, a veil or a scar."""
    x, y = offsets(SQUARE)
    distance = np.hypot(x + SIDE / 2 - centre.real, y + SIDE / 2 - centre.imag) / radius
    return ramp(as_map(distance + 0.27 * noise(rng, 0.8 * radius, octaves=4)), 1.5, 0.2)


def streaks(rng: Rng, shape: Outline, count: int) -> Map:
    """Radial streaming along one stretch of the border."""
    y, x = np.nonzero(np.abs(shape.depth - 14) < 1)
    roots = x + 1j * y
    headings = np.angle(roots - roots.mean())
    nearness = np.exp(2 * np.cos(headings - rng.uniform(0, 2 * np.pi)))
    strokes = []
    for pick in rng.choice(len(roots), count, p=nearness / nearness.sum()):
        path = wander(rng, roots[pick], headings[pick], rng.uniform(14, 26), bend=0.4, wiggle=0.2)
        strokes.append(Stroke(path, rng.uniform(2, 5), rng.uniform(0.4, 1)))
    return draw(strokes, SQUARE, softness=1.2)


def arborising_vessels(rng: Rng, shape: Outline, count: int) -> Map:
    """Sharply focused trunks that enter from the border and fork on their way in."""
    strokes = []
    for _ in range(count):
        root = shape.point(rng, 0, 0.1)
        course = shape.point(rng, 0.5, 1) - root
        length = abs(course) * rng.uniform(1.0, 1.6)
        strokes += branch(rng, root, float(np.angle(course)), length, rng.uniform(1.6, 3.4))
    return draw(strokes, SQUARE, softness=1.1) * ramp(shape.depth, -8, 22)


def shiny_lines(rng: Rng, shape: Outline, count: int) -> Map:
    """Short white lines at right angles, as polarised light shows altered collagen."""
    axis = rng.uniform(0, np.pi)
    strokes = []
    for heading in rng.normal(axis + rng.integers(4, size=count) * np.pi / 2, 0.2):
        root = shape.point(rng, 0.45, 1)
        path = wander(rng, root, heading, rng.uniform(12, 36), bend=0.3, wiggle=0.2)
        strokes.append(Stroke(path, rng.uniform(1.5, 4), rng.uniform(0.3, 1)))
    return draw(strokes, SQUARE, softness=1.6)
