"""Lesions of melanocytes: the orderly nevus and the chaotic melanoma."""

from device.simulator.canvas import Rng, ramp
from device.simulator.outline import Outline, outline
from device.simulator.structures import globules, mottling, network, patch, streaks
from device.simulator.textures import noise, spots
from device.simulator.tissue import Tissue


def nevus(rng: Rng) -> tuple[Outline, Tissue]:
    """Symmetric and darkest in the middle, with one pattern: reticular, globular or homogeneous."""
    shape = outline(rng, radius=rng.uniform(75, 145), lobing=0.07, fraying=rng.uniform(2, 4.5))
    body = shape.body(rng.uniform(12, 20))
    middle = ramp(shape.core, 0, 0.95)
    tone = rng.uniform(0.6, 1.25)
    ground = body * (0.5 + rng.uniform(0.35, 0.85) * middle) * mottling(rng, 0.13)
    match rng.choice(["reticular", "globular", "homogeneous"], p=[0.5, 0.25, 0.25]):
        case "reticular":
            lines = network(rng, rng.uniform(8, 11.5), 0.17 + 0.11 * middle)
            melanin = 0.78 * ground + shape.body(10) * lines * (0.5 + 0.3 * middle)
        case "globular":
            nests = globules(rng, rng.uniform(10, 15))
            melanin = 0.8 * ground + 0.7 * nests * ramp(shape.depth, -6, 16)
        case _:
            melanin = 1.15 * ground * mottling(rng, 0.07, grain=10)
    melanin += 0.45 * spots(rng, middle, int(rng.integers(25)), 1.8, softness=1.2)
    return shape, Tissue(
        melanin=tone * melanin,
        deep_melanin=rng.uniform(0, 0.6) ** 2 * middle * ground,
        blood=rng.uniform(0.02, 0.22) * shape.body(28),
    )


def melanoma(rng: Rng) -> tuple[Outline, Tissue]:
    """Asymmetric and many-coloured: atypical network, blotches, streaks, veil and regression."""
    shape = outline(rng, radius=rng.uniform(125, 165), lobing=0.2, fraying=rng.uniform(5, 8))
    territory = noise(rng, 130, octaves=4, gain=0.5)
    heavy = ramp(territory, -1.3, 1.3)
    # The border is abrupt where pigment is heavy and fades where it is light.
    body = heavy * shape.body(5) + (1 - heavy) * shape.body(14)
    inner = ramp(shape.depth, 0, 35)
    nodule = patch(rng, shape.point(rng, 0.5, 0.9), rng.uniform(50, 80)) * inner
    blotch = patch(rng, shape.point(rng, 0.15, 0.45), rng.uniform(28, 50)) * body
    scar = patch(rng, shape.point(rng, 0.3, 0.6), rng.uniform(30, 55)) * inner * (1 - nodule)
    scar *= rng.uniform(0.4, 1)
    uneven = mottling(rng, 0.2, grain=45)
    lines = network(rng, rng.uniform(10, 14), 0.17 + 0.15 * heavy)
    lines *= ramp(noise(rng, 80, octaves=2), -1, 0.7)
    melanin = (
        (body * (0.55 + 0.85 * heavy) + 1.1 * nodule + 1.3 * blotch) * uneven
        + body * lines * (0.6 + 0.5 * heavy)
        + 0.8 * streaks(rng, shape, 55)
        + 1.1 * spots(rng, body * heavy**2, 45, 2.4, softness=1.2)
    )
    peppering = spots(rng, scar, 130, 0.9, softness=1.1)
    return shape, Tissue(
        melanin=rng.uniform(0.8, 1.15) * melanin * (1 - 0.9 * scar),
        deep_melanin=0.9 * nodule + 0.7 * blotch + 0.2 * heavy * body + 0.5 * peppering,
        blood=0.12 * shape.body(26) + 0.25 * scar,
        white=0.22 * scar * uneven,
        veil=rng.uniform(0.3, 0.55) * nodule**2 * mottling(rng, 0.22, grain=32),
    )
