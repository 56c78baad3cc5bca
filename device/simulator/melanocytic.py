"""Lesions of melanocytes: the orderly nevus and the chaotic melanoma."""

from device.simulator.canvas import Chance, ramp
from device.simulator.outline import Outline, outline
from device.simulator.structures import clods, fading, mottling, network, patch, streaks
from device.simulator.textures import noise, spots
from device.simulator.tissue import Tissue


def nevus(chance: Chance) -> tuple[Outline, Tissue]:
    """Symmetric and darkest in the middle, with one pattern: reticular, globular or homogeneous."""
    edge = outline(
        chance, radius=chance.uniform(75, 145), lobing=0.07, fraying=chance.uniform(2, 4.5)
    )
    body = fading(chance, edge, chance.uniform(12, 20))
    middle = ramp(edge.core, 0, 0.95)
    tone = chance.uniform(0.7, 1.35)
    ground = body * (0.5 + chance.uniform(0.35, 0.85) * middle) * mottling(chance, 0.16)
    match chance.choice(["reticular", "globular", "homogeneous"], p=[0.5, 0.25, 0.25]):
        case "reticular":
            lines = network(chance, chance.uniform(7.5, 10.5), 0.17 + 0.11 * middle)
            melanin = 0.78 * ground + ramp(edge.depth, -8, 16) * lines * (0.55 + 0.2 * middle)
        case "globular":
            nests = clods(chance, chance.uniform(9, 14)) * mottling(chance, 0.3, grain=40)
            melanin = 0.85 * ground + 0.55 * nests * ramp(edge.depth, -6, 16)
        case _:
            melanin = 1.1 * ground * mottling(chance, 0.08, grain=12)
    melanin += 0.45 * spots(chance, middle, int(chance.integers(25)), 1.8, softness=1.2)
    return edge, Tissue(
        melanin=tone * melanin,
        deep_melanin=chance.uniform(0, 0.6) ** 2 * middle * ground,
        blood=chance.uniform(0.02, 0.22) * edge.body(28),
    )


def melanoma(chance: Chance) -> tuple[Outline, Tissue]:
    """Asymmetric and many-coloured: atypical network, blotches, streaks, veil and regression."""
    edge = outline(
        chance, radius=chance.uniform(125, 165), lobing=0.16, fraying=chance.uniform(4, 7)
    )
    territory = noise(chance, 130, octaves=4, gain=0.5)
    heavy = ramp(territory, -1.3, 1.3)
    # The border is abrupt where pigment is heavy and fades where it is light.
    body = heavy * fading(chance, edge, 6) + (1 - heavy) * fading(chance, edge, 15)
    inner = ramp(edge.depth, 0, 35)
    nodule = patch(chance, edge.point(chance, 0.5, 0.9), chance.uniform(60, 95)) * inner
    blotch = patch(chance, edge.point(chance, 0.15, 0.45), chance.uniform(28, 50)) * body
    scar = (
        patch(chance, edge.point(chance, 0.3, 0.6), chance.uniform(30, 55)) * inner * (1 - nodule)
    )
    scar *= chance.uniform(0.4, 1)
    uneven = mottling(chance, 0.2, grain=45)
    lines = network(chance, chance.uniform(9, 12), 0.17 + 0.15 * heavy)
    lines *= ramp(noise(chance, 80, octaves=2), -1.2, 1.2)
    melanin = (
        (body * (0.55 + 0.85 * heavy) + 1.1 * nodule + 1.1 * blotch) * uneven
        + body * lines * (0.6 + 0.5 * heavy)
        + 0.6 * streaks(chance, edge, 55)
        + 1.1 * spots(chance, edge.mask * heavy**2, 45, 2.4, softness=1.2)
    )
    peppering = spots(chance, scar, 130, 0.9, softness=1.1)
    return edge, Tissue(
        melanin=chance.uniform(0.8, 1.15) * melanin * (1 - 0.9 * scar),
        deep_melanin=0.7 * nodule + 0.55 * blotch + 0.2 * heavy * body + 0.5 * peppering,
        blood=0.12 * edge.body(26) + 0.12 * scar,
        white=0.3 * scar * uneven,
        veil=chance.uniform(0.15, 0.42) * nodule * ramp(noise(chance, 40, octaves=4), -2.2, 1.8),
    )
