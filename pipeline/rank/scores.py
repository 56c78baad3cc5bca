"""How good a retrieval is (thesis §2.1, §6.2). Relevant cases have the query's diagnosis."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from pipeline.arrays import Array
from pipeline.rank import intervals
from pipeline.rank.intervals import Estimate

VOTERS = 10
DEPTHS = (5, 10, 20, 50)
RECALLS = np.linspace(0.025, 1, 40)  # where the precision–recall graph is read
_NO_PRECISIONS = np.full(len(RECALLS), np.nan)
_MOST_POINTS = VOTERS * (VOTERS + 1) // 2
_PER_QUERY = (
    *(f"{measure}_at_{depth}" for measure in ("precision", "recall") for depth in DEPTHS),
    *("retrieval_efficiency", "error_rate", "rank", "normalised_average_rank"),
    *("sensitivity", "specificity", "accuracy", "missed_share", "refused_share"),
)


def points(hits: Array) -> int:
    """Ten points for a hit at rank one, down to one at rank ten."""
    voters = hits[:VOTERS]
    return int(voters @ np.arange(len(voters), 0, -1))


def chance_points(melanomas: int, lesions: int) -> float:
    """What so many melanomas, among so many lesions, would get in a random order."""
    voters = min(VOTERS, lesions)
    return melanomas * voters * (voters + 1) / (2 * lesions)


@dataclass(frozen=True)
class Searched:
    """How many lesions a query was searched among, and how many of those are of two kinds."""

    lesions: int
    relevant: int
    melanomas: int


@dataclass(frozen=True)
class Score:
    """The measures of one query's ranking. A measure that does not apply to it is NaN."""

    is_melanoma: bool
    points: int
    measures: dict[str, float]
    precisions: Array  # at each of RECALLS
    is_cancer: bool = False
    cancer_points: int = 0  # the same vote, with points for every cancer


def score_nearest(relevant: Array, melanoma: Array, is_melanoma: bool, among: Searched) -> Score:
    """Score a query's nearest lesions, as many as the last of `DEPTHS`, nearest first.

    The two arrays say which of them are relevant, and which are melanomas.
    """
    vote = points(melanoma) - chance_points(among.melanomas, among.lesions)
    right = vote > 0 if is_melanoma else vote < 0
    measures = dict.fromkeys(_PER_QUERY, np.nan) | {
        "sensitivity" if is_melanoma else "specificity": float(right),
        "accuracy": float(right),
        "missed_share": float(not melanoma[:VOTERS].any()) if is_melanoma else np.nan,
        "refused_share": 0.0,
    }
    hits = {depth: int(np.count_nonzero(relevant[:depth])) for depth in DEPTHS}
    measures |= {f"precision_at_{n}": hits[n] / min(n, among.lesions) for n in DEPTHS}
    measures["error_rate"] = 1 - measures[f"precision_at_{VOTERS}"]
    if among.relevant:
        measures |= {f"recall_at_{n}": hits[n] / among.relevant for n in DEPTHS}
        measures["retrieval_efficiency"] = hits[VOTERS] / min(VOTERS, among.relevant)
    return Score(is_melanoma, points(melanoma), measures, _NO_PRECISIONS)


def score(relevant: Array, melanoma: Array, is_melanoma: bool) -> Score:
    """Score a ranking of every lesion. This adds the two ranks and the precision–recall graph."""
    ranks = np.flatnonzero(relevant) + 1
    count = len(ranks)
    among = Searched(len(relevant), count, int(np.count_nonzero(melanoma)))
    nearest = score_nearest(relevant, melanoma, is_melanoma, among)
    if not count:
        return nearest
    late = ranks.sum() - count * (count + 1) / 2
    more = {"rank": ranks[0], "normalised_average_rank": late / (len(relevant) * count)}
    needed = np.ceil(RECALLS * count - 1e-9).astype(int)
    return replace(nearest, measures=nearest.measures | more, precisions=needed / ranks[needed - 1])


def score_rows(rows: Iterable[Array], factors: Array, melanoma: Array) -> Iterator[Score]:
    """Score nevi and melanomas, each from its (channels, lesions) distances and without itself.

    There may be more rows than lesions. The further ones are of queries that are not among them.
    """
    for own, row in enumerate(rows):
        others = np.arange(row.shape[1]) != own
        yield score_among(row[:, others], factors, melanoma[: len(others)][others], melanoma[own])


def score_among(row: Array, factors: Array, melanoma: Array, is_melanoma: bool) -> Score:
    """Score a nevus or melanoma, from its (channels, lesions) distances to other ones."""
    ranked = melanoma[np.argsort(factors @ row, kind="stable")]
    return score(ranked == is_melanoma, ranked, is_melanoma)


def refusal(is_melanoma: bool, lesions: int | None) -> Score:
    """A refused query gets the worst of every measure, in a ranking of so many lesions.

    `lesions` is None if the other queries have no ranks, as they were scored by `score_nearest`.
    """
    measures = dict.fromkeys(_PER_QUERY, 0.0) | {
        "error_rate": 1.0,
        "rank": np.nan if lesions is None else max(lesions, 1),
        "normalised_average_rank": np.nan if lesions is None else 1.0,
        "specificity" if is_melanoma else "sensitivity": np.nan,
        "missed_share": 1.0 if is_melanoma else np.nan,
        "refused_share": 1.0,
    }
    return Score(is_melanoma, _worst_vote(is_melanoma), measures, np.zeros(len(RECALLS)))


def with_cancers(score: Score, cancers: Array | None, *, is_cancer: bool, is_nevus: bool) -> Score:
    """Add the measures that count every cancer among the neighbours, and not only melanomas.

    `cancers` says which neighbours are malignant, nearest first. It is None for a refused query,
    which gets the worst of each measure.
    """
    if cancers is None:
        vote, few, most = _worst_vote(is_cancer), True, True
    else:
        share = float(cancers[:VOTERS].mean())
        vote, few, most = points(cancers), share < 0.5, share > 0.5
    measures = {
        "benign_majority_share": float(few) if score.is_melanoma else np.nan,
        "malignant_majority_share": float(most) if is_nevus else np.nan,
    }
    return replace(
        score, measures=score.measures | measures, is_cancer=is_cancer, cancer_points=vote
    )


def _worst_vote(is_positive: bool) -> int:
    return -1 if is_positive else _MOST_POINTS + 1


def roc(votes: Array, melanoma: Array) -> tuple[Array, Array]:
    """False and true positive rates as the threshold falls.

    `votes` are points before chance is taken off: leaving a lesion out changes its chance by its
    own diagnosis, which would break every tie the right way.
    """
    above = votes[:, None] >= np.arange(_MOST_POINTS + 2, -2, -1)
    return above[~melanoma].mean(axis=0), above[melanoma].mean(axis=0)


def auc(votes: Array, melanoma: Array) -> float:
    """The area under the curve that `roc` gives. Both sides must have a query."""
    false, true = roc(votes, melanoma)
    return float(np.trapezoid(true, false))


def summarise(scores: list[Score], lesions: list[str]) -> dict[str, Estimate]:
    """Average each measure that is defined. In its interval, a lesion's queries are one draw."""
    owners = np.unique(lesions, return_inverse=True)[1]
    summary = {}
    for name, pairs in (
        ("melanoma_auc", [(each.points, each.is_melanoma) for each in scores]),
        ("cancer_auc", [(each.cancer_points, each.is_cancer) for each in scores]),
    ):
        votes, positive = np.array(pairs).T
        if 0 < positive.sum() < len(positive):
            summary[name] = intervals.auc(votes, positive == 1, owners)
    table = np.array([list(each.measures.values()) for each in scores], float)
    for name, column in zip(scores[0].measures, table.T, strict=True):
        if (known := ~np.isnan(column)).any():
            values = column[known]
            # A rank is no share. The worst that was seen, or ten, stands for the worst there is.
            least, most = (1, max(float(values.max()), VOTERS)) if name == "rank" else (0, 1)
            summary[name] = intervals.mean(values, owners[known], least=least, most=most)
    return summary
