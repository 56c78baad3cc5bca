"""Where the nearest melanoma ranks, for melanomas and for nevi, and what a weak match is worth.

One photograph of each lesion of a fold asks, against one atlas of all the other folds but fold 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clinic.neighbours.search import TEN, WEAK
from pipeline.rank.search import RANKED, Match
from pipeline.rank.weights import shipped
from scripts.bench.harness.timing import report
from store.atlas.atlas import Atlas
from store.db.cases import Case

_WITHIN = (1, 3, 10, 20, 50, RANKED)
_BANDS = ((1, 1), (2, 10), (11, 20), (21, RANKED), (RANKED + 1, np.inf))


@dataclass(frozen=True)
class _Asked:
    case: Case
    rank: float  # of the nearest melanoma; infinite beyond the hundredth, and if it was refused
    ten: list[Match]


def run(atlas: Atlas, fold: int = 0) -> Iterator[bool]:
    """Report on fold 0. Pass another fold to choose a setting, such as `WEAK`."""
    asked = _ask(atlas, fold)
    melanomas, nevi = ([a for a in asked if a.case.diagnosis == x] for x in ("melanoma", "nevus"))
    groups = {
        "melanomas": melanomas,
        "nevi": nevi,
        "excised nevi": [each for each in nevi if each.case.confirmed_by == "histopathology"],
    }
    ranks = {name: np.array([each.rank for each in group]) for name, group in groups.items()}
    for name, own in ranks.items():
        shares = ", ".join(f"{most}: {np.mean(own <= most):.1%}" for most in _WITHIN)
        figures = f"median {np.quantile(own, 0.5, method='lower'):.0f}; within {shares}"
        yield report(f"rank of the nearest melanoma, {len(own)} {name}", figures)
    for first, last in _BANDS:
        shares = ", ".join(
            f"{np.mean((first <= own) & (own <= last)):.1%} of {name}"
            for name, own in ranks.items()
        )
        yield report(f"  from {first} to {last}", shares)
    yield _weak_matches(atlas, asked)


def _ask(atlas: Atlas, fold: int) -> list[_Asked]:
    rows = atlas.rows_where(lambda case: case.fold not in (0, fold))
    rows = np.sort(rows[atlas.skin[rows]])
    asked = []
    for row in atlas.one_of_each_lesion(atlas.rows_where(lambda case: case.fold == fold)):
        case, found = atlas.cases[row], []
        if not case.whole_field:
            signature = atlas.index.signature(row)
            found = atlas.nearest(signature, shipped("overall"), rows, each_kind=True)
        ranks = (each.rank for each in found if atlas.diagnoses[each.row] == "melanoma")
        asked.append(_Asked(case, next(ranks, None) or np.inf, found[:TEN]))
    return asked


def _weak_matches(atlas: Atlas, asked: list[_Asked]) -> bool:
    pairs = [(each.case, match) for each in asked for match in each.ten]
    weak = np.array([match.distance > WEAK for _, match in pairs])
    agrees = np.array([atlas.diagnoses[match.row] == case.diagnosis for case, match in pairs])
    return report(
        f"weak matches among the ten, beyond {WEAK}",
        f"{weak.mean():.1%}; the diagnosis is the query's in {agrees[weak].mean():.1%} of them, "
        f"and in {agrees[~weak].mean():.1%} of the others",
    )
