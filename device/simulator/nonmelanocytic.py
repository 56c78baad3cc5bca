"""Lesions of keratinocytes, fibroblasts and vessels."""

from device.simulator.canvas import Chance, as_map, blur, ramp
from device.simulator.outline import Outline, outline
from device.simulator.structures import (
    arborising_vessels,
    clods,
    fading,
    mottling,
    network,
    patch,
    shiny_lines,
)
from device.simulator.textures import noise, spots, warp
from device.simulator.tissue import Tissue


def basal_cell_carcinoma(chance: Chance) -> tuple[Outline, Tissue]:
    """Pearly pink and without network: arborising vessels, blue-grey nests and a small erosion."""
    edge = outline(chance, radius=chance.uniform(105, 155), lobing=0.13, fraying=4)
    body = fading(chance, edge, 18)
    inner = ramp(edge.depth, 5, 40)
    colony = patch(chance, edge.point(chance, 0.25, 0.6), chance.uniform(55, 85)) * inner
    nests = spots(chance, colony, int(chance.integers(4, 10)), 12, softness=3.5)
    nests += 0.7 * spots(chance, colony + 0.04 * inner, 35, 3, softness=1.7)
    uneven = mottling(chance, 0.25, grain=40)
    nests = warp(chance, nests, 20, 2.5) * uneven * body
    erosion = patch(chance, edge.point(chance, 0.3, 0.8), chance.uniform(8, 18)) * chance.uniform(
        0, 1
    )
    vessels = arborising_vessels(chance, edge, int(chance.integers(6, 10)))
    pearl = ramp(noise(chance, 50, octaves=4), -0.4, 2) * inner
    return edge, Tissue(
        melanin=0.17 * body * uneven + 0.2 * colony + 0.2 * nests + 0.9 * erosion,
        deep_melanin=0.08 * body + 0.2 * colony + 0.8 * nests,
        blood=chance.uniform(0.24, 0.36) * body * mottling(chance, 0.22) + 0.7 * vessels + erosion,
        white=(0.28 * pearl + 0.35 * shiny_lines(chance, edge, 14)) * (1 - vessels) * (1 - colony),
    )


def benign_keratosis(chance: Chance) -> tuple[Outline, Tissue]:
    """Dull brown with a sharp, moth-eaten border: ridges, comedo openings and milia-like cysts."""
    edge = outline(chance, radius=chance.uniform(105, 155), lobing=0.11, fraying=4)
    body = fading(chance, edge, 6)
    inner = ramp(edge.depth, 4, 30)
    uneven = mottling(chance, 0.2, grain=100)
    # The zero contours of smooth noise wind about like the sulci of a brain.
    fissures = ramp(abs(warp(chance, noise(chance, chance.uniform(13, 19)), 30, 4)), 0.7, 0)
    fissures = blur(fissures, 1.2) * ramp(noise(chance, 70, octaves=3), -1.2, 1.5) * body
    comedones = warp(
        chance, spots(chance, inner, int(chance.integers(14, 36)), 3.2, softness=1.5), 12, 1.3
    )
    cysts = spots(chance, inner, int(chance.integers(10, 26)), 2.5, softness=1.8)
    thickness = chance.uniform(0.55, 1.05) * body * (0.7 + 0.4 * ramp(edge.core, 0, 0.7)) * uneven
    return edge, Tissue(
        melanin=thickness * (0.75 + 0.7 * fissures + 0.2 * clods(chance, 11)) + comedones,
        deep_melanin=chance.uniform(0.05, 0.25) * thickness + 0.2 * comedones,
        blood=0.05 * edge.body(25) - 0.08 * thickness,
        white=0.75 * cysts + 0.05 * inner * mottling(chance, 0.6, grain=12) * (1 - comedones),
    )


def dermatofibroma(chance: Chance) -> tuple[Outline, Tissue]:
    """A central white patch in a ring of delicate tan network."""
    edge = outline(chance, radius=chance.uniform(95, 140), lobing=0.06, fraying=4)
    body = fading(chance, edge, 22)
    scar = ramp(edge.core + 0.14 * noise(chance, 50, octaves=4), 0.3, 1.1)
    ring = body * (1 - scar) * mottling(chance, 0.22, grain=90)
    lines = network(chance, chance.uniform(7.5, 9.5), 0.2 + 0.05 * body)
    dotted_vessels = spots(chance, scar * (1 - scar), 50, 1, softness=1.1)
    return edge, Tissue(
        melanin=as_map(chance.uniform(0.4, 0.65) * ring * (0.8 + 0.7 * lines)),
        blood=chance.uniform(0.08, 0.2) * body * (0.4 + ramp(edge.core, 0.1, 0.5))
        + 0.5 * dotted_vessels,
        white=0.5 * scar**2 * blur(mottling(chance, 0.25, grain=24), 1.5)
        + 0.3 * shiny_lines(chance, edge, 16),
    )


def vascular_lesion(chance: Chance) -> tuple[Outline, Tissue]:
    """Red to purple lacunae, parted by pale septa."""
    edge = outline(chance, radius=chance.uniform(75, 125), lobing=0.1, fraying=4.5)
    body = fading(chance, edge, 9)
    large = clods(chance, chance.uniform(22, 32)) * ramp(edge.core, 0, 0.4)
    small = clods(chance, 13) * ramp(edge.depth, -5, 8) * ramp(large, 0.4, 0)
    lacunae = large + 0.45 * small
    uneven = mottling(chance, 0.14)
    stagnation = chance.uniform(0.1, 0.8)  # Blood that has given up its oxygen turns purple.
    middle = ramp(edge.core, 0.1, 0.9)
    return edge, Tissue(
        deep_melanin=as_map(stagnation * (0.35 * body + 0.3 * middle + 0.7 * large**3) * uneven),
        blood=(0.7 * body + 0.9 * lacunae) * uneven + 0.1 * edge.body(26),
        veil=0.2 * middle * ramp(lacunae, 0.7, 0) * uneven,
    )
