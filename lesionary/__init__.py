"""Lesionary finds the confirmed skin lesions most similar to a new one. It never diagnoses.

The public names load on first use, so that the command line starts without Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from lesionary.clashes import check_for_clashes

if TYPE_CHECKING:
    from lesionary.library.description import Description, describe
    from lesionary.library.estimators import DistanceTransformer, SignatureTransformer
    from lesionary.library.matrices import write_matrix
    from lesionary.library.signatures import Signature, distance_matrix, load_signatures
    from pipeline.errors import LesionaryError, NoLesionError
    from pipeline.topology.bottleneck import bottleneck_matrix
    from pipeline.topology.persistence import corner_points

__all__ = [
    "Description",
    "DistanceTransformer",
    "LesionaryError",
    "NoLesionError",
    "Signature",
    "SignatureTransformer",
    "bottleneck_matrix",
    "corner_points",
    "describe",
    "distance_matrix",
    "load_signatures",
    "write_matrix",
]

_HOMES = {
    "Description": "lesionary.library.description",
    "DistanceTransformer": "lesionary.library.estimators",
    "LesionaryError": "pipeline.errors",
    "NoLesionError": "pipeline.errors",
    "Signature": "lesionary.library.signatures",
    "SignatureTransformer": "lesionary.library.estimators",
    "bottleneck_matrix": "pipeline.topology.bottleneck",
    "corner_points": "pipeline.topology.persistence",
    "describe": "lesionary.library.description",
    "distance_matrix": "lesionary.library.signatures",
    "load_signatures": "lesionary.library.signatures",
    "write_matrix": "lesionary.library.matrices",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'lesionary' has no attribute {name!r}")
    if _HOMES[name].startswith("pipeline."):
        check_for_clashes(["pipeline"])
    else:
        check_for_clashes()
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
