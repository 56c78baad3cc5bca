"""Lesions of keratinocytes, fibroblasts and vessels."""

from device.simulator.canvas import Rng, blur, ramp
from device.simulator.outline import Outline, outline
from device.simulator.structures import arborising_vessels, mottling, network, patch, shiny_lines
from device.simulator.textures import cells, noise, spots, warp
from device.simulator.tissue import Tissue


def basal_cell_carcinoma(rng: Rng) -> tuple[Outline, Tissue]:
    """Pearly pink and without network: arborising vessels, blue-grey nests and a small erosion."""
    shape = outline(rng, radius=rng.uniform(105, 155), lobing=0.13, fraying=4)
    body = shape.body(15)
    inner = ramp(shape.depth, 5, 40)
    colony = patch(rng, shape.point(rng, 0.25, 0.6), rng.uniform(55, 85)) * inner
    nests = spots(rng, colony, int(rng.integers(4, 10)), 12, softness=3.5)
    nests += 0.7 * spots(rng, colony + 0.04 * inner, 35, 3, softness=1.7)
    uneven = mottling(rng, 0.25, grain=40)
    nests = warp(rng, nests, 20, 2.5) * uneven * body
    erosion = patch(rng, shape.point(rng, 0.3, 0.8), rng.uniform(8, 18)) * rng.uniform(0, 1)
    vessels = arborising_vessels(rng, shape, int(rng.integers(4, 7)))
    pearl = ramp(noise(rng, 50, octaves=4), -0.4, 2) * inner
    return shape, Tissue(
        melanin=0.17 * body * uneven + 0.2 * colony + 0.35 * nests + 0.9 * erosion,
        deep_melanin=0.08 * body + 0.2 * colony + 0.85 * nests,
        blood=rng.uniform(0.24, 0.36) * body * mottling(rng, 0.22) + 0.85 * vessels + erosion,
        white=(0.28 * pearl + 0.35 * shiny_lines(rng, shape, 14)) * (1 - vessels) * (1 - colony),
    )


def benign_keratosis(rng: Rng) -> tuple[Outline, Tissue]:
    """Dull brown with a sharp, moth-eaten border: ridges, comedo openings and milia-like cysts."""
    shape = outline(rng, radius=rng.uniform(105, 155), lobing=0.11, fraying=5)
    body = shape.body(5)
    inner = ramp(shape.depth, 4, 30)
    uneven = mottling(rng, 0.17)
    # The zero contours of smooth noise wind about like the sulci of a brain.
    fissures = ramp(abs(warp(rng, noise(rng, rng.uniform(10, 15)), 14, 2)), 0.6, 0)
    fissures = blur(fissures, 1.2) * ramp(noise(rng, 70, octaves=3), -1.2, 1.5) * body
    comedones = warp(rng, spots(rng, inner, int(rng.integers(14, 36)), 3.4, softness=1.1), 12, 1.3)
    cysts = spots(rng, inner, int(rng.integers(10, 26)), 2.3, softness=1.5)
    thickness = rng.uniform(0.55, 1.05) * body * (0.7 + 0.4 * ramp(shape.core, 0, 0.7)) * uneven
    return shape, Tissue(
        melanin=thickness * (0.9 + 0.55 * fissures) + 1.2 * comedones,
        deep_melanin=rng.uniform(0.12, 0.3) * thickness + 0.3 * comedones,
        blood=0.05 * shape.body(25) - 0.16 * thickness,
        white=0.75 * cysts + 0.05 * inner * mottling(rng, 0.6, grain=12) * (1 - comedones),
    )


def dermatofibroma(rng: Rng) -> tuple[Outline, Tissue]:
    """A central white patch in a ring of delicate tan network."""
    shape = outline(rng, radius=rng.uniform(95, 140), lobing=0.06, fraying=4)
    body = shape.body(22)
    scar = ramp(shape.core + 0.09 * noise(rng, 30, octaves=4, gain=0.7), 0.38, 0.8)
    ring = body * (1 - scar) * mottling(rng, 0.18)
    lines = network(rng, rng.uniform(7.5, 9.5), 0.2 + 0.05 * body)
    dotted_vessels = spots(rng, scar * (1 - scar), 50, 1, softness=1.1)
    return shape, Tissue(
        melanin=rng.uniform(0.4, 0.65) * ring * (0.8 + 0.6 * lines),
        blood=rng.uniform(0.12, 0.3) * body * (0.4 + ramp(shape.core, 0.1, 0.5))
        + 0.5 * dotted_vessels,
        white=0.55 * scar**2 * mottling(rng, 0.22, grain=20) + 0.3 * shiny_lines(rng, shape, 16),
    )


def vascular_lesion(rng: Rng) -> tuple[Outline, Tissue]:
    """Red to purple lacunae, parted by pale septa."""
    shape = outline(rng, radius=rng.uniform(75, 125), lobing=0.1, fraying=4.5)
    body = shape.body(7)
    pools = cells(rng, rng.uniform(20, 30))
    lacunae = blur(ramp(pools.inset + 0.08 * pools.lot, 0.1, 0.32), 1.5) * ramp(shape.depth, -4, 10)
    lacunae *= ramp(noise(rng, 50, octaves=2), -2.5, 0.8)
    uneven = mottling(rng, 0.14)
    stagnation = rng.uniform(0.1, 0.8)  # Blood that has given up its oxygen turns purple.
    middle = ramp(shape.core, 0.1, 0.9)
    return shape, Tissue(
        deep_melanin=stagnation * (0.35 * body + 0.3 * middle + lacunae * pools.lot**2) * uneven,
        blood=(0.7 * body + lacunae * (0.5 + 0.7 * pools.lot)) * uneven + 0.15 * shape.body(26),
        veil=0.25 * middle * (1 - lacunae) * uneven,
    )
