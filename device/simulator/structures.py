"""The structures that dermoscopy names, each as a map of its strength from 0 to about 1."""

import numpy as np

from device.simulator.canvas import SIDE, SQUARE, Map, Rng, as_map, offsets, ramp
from device.simulator.outline import Outline
from device.simulator.strokes import Stroke, branch, draw, wander
from device.simulator.textures import cells, noise


def mottling(rng: Rng, strength: float, *, grain: float = 60) -> Map:
    """A factor near 1 that makes pigment uneven at every scale."""
    octaves = int(np.log2(grain / 2.5)) + 1
    return as_map(np.exp(strength * noise(rng, grain, octaves=octaves, gain=0.72)))


def network(rng: Rng, spacing: float, thickness: Map) -> Map:
    """Pigmented rete ridges around pale papillae, their lines `thickness` spacings wide."""
    lines = ramp(cells(rng, spacing).inset / thickness, 1.2, 0.2)
    return lines * ramp(noise(rng, 1.6 * spacing, octaves=2), -2.4, 1.2)


def globules(rng: Rng, spacing: float) -> Map:
    """Nests of melanocytes, packed like cobblestones, some faint and some dark."""
    nests = cells(rng, spacing)
    return ramp(nests.inset, 0.08, 0.36) * (0.15 + nests.lot)


def patch(rng: Rng, centre: complex, radius: float) -> Map:
    """One cloud with a ragged, soft edge: a blotch, a veil or a scar."""
    x, y = offsets(SQUARE)
    distance = np.hypot(x + SIDE / 2 - centre.real, y + SIDE / 2 - centre.imag) / radius
    return ramp(as_map(distance + 0.2 * noise(rng, 0.8 * radius, octaves=4)), 1.4, 0.4)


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
        length = abs(course) * rng.uniform(0.9, 1.4)
        strokes += branch(rng, root, float(np.angle(course)), length, rng.uniform(1.6, 3.4))
    return draw(strokes, SQUARE, softness=0.9) * ramp(shape.depth, -8, 22)


def shiny_lines(rng: Rng, shape: Outline, count: int) -> Map:
    """Short white lines at right angles, as polarised light shows altered collagen."""
    axis = rng.uniform(0, np.pi)
    strokes = []
    for heading in rng.normal(axis + rng.integers(4, size=count) * np.pi / 2, 0.2):
        root = shape.point(rng, 0.45, 1)
        path = wander(rng, root, heading, rng.uniform(12, 36), bend=0.3, wiggle=0.2)
        strokes.append(Stroke(path, rng.uniform(1.5, 4), rng.uniform(0.3, 1)))
    return draw(strokes, SQUARE, softness=1.6)
