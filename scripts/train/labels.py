"""What each example teaches about diagnoses, and how often it is drawn."""

from collections import Counter

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from pipeline.arrays import Array
from store.db.cases import Case

_SMOOTHING = 0.15  # the share of a clinic's mix of diagnoses that is taken from all clinics


class Labels:
    """A row for each case, and a column for each named diagnosis."""

    def __init__(self, cases: list[Case]) -> None:
        self.classes = sorted({case.diagnosis for case in cases} - {"other"}) or ["other"]
        self.odds = _odds(cases)
        self.allowed = self._allowed(cases)
        self.clinic_bias = self._clinic_bias(cases)

    def draw(self, rows: Array, count: int, chance: Generator) -> Array:
        """So many of these rows by their odds, none twice. If there are too few, all of them."""
        odds = self.odds[rows] / self.odds[rows].sum()
        drawn: Array = chance.choice(rows, min(count, len(rows)), replace=False, p=odds)
        return drawn

    def targets(self, rows: Array, opinion: Tensor) -> Tensor:
        """These cases' diagnoses. Where several are allowed, the opinion shares them out."""
        return functional.normalize((opinion + 1e-6) * self.allowed[rows], p=1)

    def _allowed(self, cases: list[Case]) -> Tensor:
        """Which diagnoses each case may have. "Other" says only whether a lesion is benign."""
        seen = {(case.diagnosis, case.malignancy) for case in cases}
        rows = []
        for case in cases:
            row = [name == case.diagnosis for name in self.classes]
            if not any(row):
                row = [(name, case.malignancy) in seen for name in self.classes]
            rows.append(row if any(row) else [True] * len(row))
        return torch.tensor(rows)

    def _clinic_bias(self, cases: list[Case]) -> Tensor:
        """How much likelier each diagnosis is at the case's clinic than at all, as a logarithm.

        Training adds it to the network's scores, so recognising the clinic gains nothing.
        """
        allowed = self.allowed.double()
        common = allowed[allowed.sum(1) == 1].sum(0) + 1
        drawn = allowed * common / (allowed @ common)[:, None] * torch.tensor(self.odds)[:, None]
        everywhere, bias = drawn.sum(0), torch.zeros_like(drawn)
        for clinic in {case.credit for case in cases}:
            own = torch.tensor([case.credit == clinic for case in cases])
            here = torch.lerp(drawn[own].sum(0) / drawn[own].sum(), everywhere, _SMOOTHING)
            bias[own] = (here / everywhere).log()
        return bias.float()


def _odds(cases: list[Case]) -> Array:
    """Favour a clinic's rarer diagnoses, the smaller clinics, and lesions with few photographs."""
    clinics, lesions = Counter(c.credit for c in cases), Counter(c.lesion for c in cases)
    kinds = Counter((c.credit, c.diagnosis) for c in cases)
    odds = np.array(
        [kinds[c.credit, c.diagnosis] ** -0.35 * lesions[c.lesion] ** -0.3 for c in cases]
    )
    for clinic, count in clinics.items():
        own = np.array([c.credit == clinic for c in cases])
        odds[own] *= count**0.9 / odds[own].sum()
    shares: Array = odds / odds.sum()
    return shares
