"""The weights of the distance, and the ones that ship with the product."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

SHIPPED = Path(__file__).with_name("weights.json")
# Lesions in the atlases at which `Weights.familiar_within` is measured.
FAMILIAR_SIZES = (1, 3, 10, 30, 100, 300, 1000)


@dataclass(frozen=True)
class Weights:
    """The distance is the sum over channels of share × distance / scale."""

    version: str  # of the signatures that they fit
    by: str
    shares: dict[str, float]  # non-negative, and sum to 1
    scales: dict[str, float]  # each channel's median distance between two lesions
    familiar_within: list[float]  # how far a real lesion's nearest case can be, by atlas size

    @property
    def factors(self) -> dict[str, float]:
        return {name: share / self.scales[name] for name, share in self.shares.items() if share}

    def is_familiar(self, distance: float, lesions: int) -> bool:
        """Whether a nearest case at this distance is usual in an atlas of so many lesions."""
        limit = np.interp(np.log(lesions), np.log(FAMILIAR_SIZES), self.familiar_within)
        return bool(distance <= limit)

    def to_json(self) -> str:
        return json.dumps(asdict(self))


@cache
def shipped(by: str) -> Weights:
    """The weights that `make weights` made for a ranking."""
    return Weights(**json.loads(SHIPPED.read_bytes())[by])
