"""Which painter draws which diagnosis."""

from collections.abc import Callable

from device.simulator import melanocytic, nonmelanocytic
from device.simulator.canvas import Chance, Map, stream
from device.simulator.outline import Outline
from device.simulator.tissue import Tissue, reflectance
from pipeline.arrays import Mask

_PAINTERS: dict[str, Callable[[Chance], tuple[Outline, Tissue]]] = {
    "nevus": melanocytic.nevus,
    "melanoma": melanocytic.melanoma,
    "basal cell carcinoma": nonmelanocytic.basal_cell_carcinoma,
    "benign keratosis": nonmelanocytic.benign_keratosis,
    "dermatofibroma": nonmelanocytic.dermatofibroma,
    "vascular lesion": nonmelanocytic.vascular_lesion,
}

DIAGNOSES: tuple[str, ...] = tuple(_PAINTERS)


def lesion(seed: int, diagnosis: str) -> tuple[Map, Mask]:
    """A lesion's reflectance and true mask, on the square in the middle of the canvas."""
    if diagnosis not in _PAINTERS:
        raise ValueError(f"diagnosis must be one of {', '.join(DIAGNOSES)}; got {diagnosis!r}")
    edge, tissue = _PAINTERS[diagnosis](stream(seed, diagnosis))
    return reflectance(tissue), edge.mask
