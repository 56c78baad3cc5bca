"""The structures that dermoscopy names, each as a map of its strength from 0 to about 1."""

import numpy as np

from device.simulator.canvas import SIDE, SQUARE, Chance, Map, as_map, blur, offsets, ramp
from device.simulator.outline import Outline
from device.simulator.strokes import Stroke, branch, draw, wander
from device.simulator.textures import cells, noise


def mottling(chance: Chance, strength: float, *, grain: float = 60) -> Map:
    """A factor near 1 that makes pigment uneven at every scale."""
    octaves = int(np.log2(grain / 2.5)) + 1
    return as_map(np.exp(strength * noise(chance, grain, octaves=octaves, gain=0.72)))


def fading(chance: Chance, edge: Outline, fade: float) -> Map:
    """The lesion's body, with an edge that breaks up into flecks and leaves a faint halo."""
    flecked = edge.depth + 0.28 * fade * noise(chance, 10 + 1.3 * fade, octaves=3)
    return 0.85 * ramp(flecked, -0.8 * fade, 1.2 * fade) + 0.15 * edge.body(26)


def network(chance: Chance, spacing: float, thickness: Map) -> Map:
    """Pigmented rete ridges around pale papillae, their lines `thickness` spacings wide."""
    mesh = cells(chance, spacing)
    # Lines thicken where they meet, which rounds the holes.
    lines = 0.7 * ramp(mesh.inset / thickness, 1.3, 0.1) + 0.45 * ramp(mesh.reach, 0.1, 0.75)
    return lines * ramp(noise(chance, 6 * spacing, octaves=4, gain=0.85), -2.3, 1.9)


def clods(chance: Chance, spacing: float) -> Map:
    """Packed round bodies, some faint and some dark: globules if pigment, lacunae if blood."""
    mesh = cells(chance, spacing)
    rounded = ramp(mesh.reach - 0.25 * mesh.lot, 0.48, 0.12) * ramp(mesh.inset, 0, 0.22)
    return blur(rounded * (0.35 + 0.75 * mesh.lot), 0.05 * spacing)


def patch(chance: Chance, centre: complex, radius: float) -> Map:
    """One cloud with a ragged, soft edge: a blotch, a veil or a scar."""
    x, y = offsets(SQUARE)
    distance = np.hypot(x + SIDE / 2 - centre.real, y + SIDE / 2 - centre.imag) / radius
    return ramp(as_map(distance + 0.27 * noise(chance, 0.8 * radius, octaves=4)), 1.5, 0.2)


def streaks(chance: Chance, edge: Outline, count: int) -> Map:
    """Radial streaming along one stretch of the border."""
    y, x = np.nonzero(np.abs(edge.depth - 14) < 1)
    roots = x + 1j * y
    headings = np.angle(roots - roots.mean())
    nearness = np.exp(2 * np.cos(headings - chance.uniform(0, 2 * np.pi)))
    strokes = []
    for pick in chance.choice(len(roots), count, p=nearness / nearness.sum()):
        path = wander(
            chance, roots[pick], headings[pick], chance.uniform(14, 26), bend=0.4, wiggle=0.2
        )
        strokes.append(Stroke(path, chance.uniform(2, 5), chance.uniform(0.4, 1)))
    return draw(strokes, SQUARE, softness=1.2)


def arborising_vessels(chance: Chance, edge: Outline, count: int) -> Map:
    """Sharply focused trunks that enter from the border and fork on their way in."""
    strokes = []
    for _ in range(count):
        root = edge.point(chance, 0, 0.1)
        course = edge.point(chance, 0.5, 1) - root
        length = abs(course) * chance.uniform(1.0, 1.6)
        strokes += branch(chance, root, float(np.angle(course)), length, chance.uniform(1.6, 3.4))
    return draw(strokes, SQUARE, softness=1.1) * ramp(edge.depth, -8, 22)


def shiny_lines(chance: Chance, edge: Outline, count: int) -> Map:
    """Short white lines at right angles, as polarised light shows altered collagen."""
    axis = chance.uniform(0, np.pi)
    strokes = []
    for heading in chance.normal(axis + chance.integers(4, size=count) * np.pi / 2, 0.2):
        root = edge.point(chance, 0.45, 1)
        path = wander(chance, root, heading, chance.uniform(12, 36), bend=0.3, wiggle=0.2)
        strokes.append(Stroke(path, chance.uniform(1.5, 4), chance.uniform(0.3, 1)))
    return draw(strokes, SQUARE, softness=1.6)
