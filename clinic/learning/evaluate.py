"""Measure retrieval: search the atlas for each query, less its own lesion and patient."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clinic.common.bulk import Progress, each_in_parallel, no_progress
from clinic.learning.queries import Query
from pipeline.arrays import Array
from pipeline.describe.channels import CHANNELS
from pipeline.describe.signature import descriptions
from pipeline.errors import EmptyAtlasError, LesionaryError, NoLesionError, UnreadableImageError
from pipeline.rank import scores
from pipeline.rank.familiarity import is_familiar
from pipeline.rank.intervals import Estimate
from pipeline.rank.scores import DEPTHS, VOTERS, Score, Searched
from pipeline.rank.search import best_of_each_lesion, weighted_sum
from pipeline.rank.weights import Weights
from store.atlas.atlas import Atlas
from store.db.cases import Case


@dataclass(frozen=True)
class Asked:
    """One query, its ten neighbours and its score."""

    query: Query
    score: Score
    neighbours: list[Case]
    other_points: list[int]  # the vote under each of the other weightings
    refusal: str | None = None


@dataclass(frozen=True)
class Figures:
    """The measures of a group of queries."""

    queries: int
    lesions: int
    measures: dict[str, Estimate]


@dataclass(frozen=True)
class Evaluation:
    """All that an evaluation found, overall and by group."""

    weights: Weights
    rows: Array  # of the atlas that was searched
    trained_on: int  # queries left out for that reason
    asked: list[Asked]
    overall: Figures
    groups: dict[str, dict[str, Figures]]  # by diagnosis, by collection and so on
    other_weightings: dict[str, float]  # the melanoma AUC of each, if it was exhaustive


def _age(case: Case) -> str | None:
    years = re.fullmatch(r"([0-9]{1,3})([.,][0-9]*)?", case.age or "")
    if years is None:
        return None
    if int(years[1]) < 40:
        return "under 40"
    return "40 to 64" if int(years[1]) < 65 else "65 and over"


def _skin_tone(case: Case) -> str | None:
    """The darker or the lighter half of the scale from 0 (very dark) to 5 (very light)."""
    if case.skin_tone is None:
        return None
    return "0 to 2" if int(case.skin_tone) <= 2 else "3 to 5"


_GROUPINGS: dict[str, Callable[[Case], str | None]] = {
    "diagnosis": lambda case: case.diagnosis,
    "collection": lambda case: case.collection or "this clinic",
    "confirmation": lambda case: case.confirmed_by,
    "site": lambda case: case.site,
    "sex": lambda case: case.sex,
    "age": _age,
    "skin_tone": _skin_tone,
}


def evaluate(
    atlas: Atlas,
    queries: list[Query],
    weights: Weights,
    *,
    without_folds: Collection[int] = (),
    only: Callable[[Case], bool] = lambda _: True,
    exhaustive: bool = False,
    progress: Progress = no_progress,
) -> Evaluation:
    """Ask each query. The atlas keeps `only` some cases, less `without_folds` if it has others.

    Each query costs one search. With `exhaustive` it is measured against every case instead, which
    adds the measures of the whole ranking and the AUC of other weightings.
    """
    wanted = queries
    queries = [q for q in wanted if not atlas.was_trained_on(*q.case.identities)]
    if wanted and not queries:
        raise LesionaryError("the network was trained on every one of these queries")
    rows = atlas.rows_where(lambda case: only(case) and case.fold not in without_folds)
    rows = rows if len(rows) else atlas.rows_where(only)
    rows = np.sort(rows[atlas.skin[rows]])  # as at the bedside, nails and mucosa are no neighbours
    if not queries or not len(rows):
        missing = "case in the atlas" if queries else "query"
        raise LesionaryError(f"there is no {missing} to evaluate")
    others = _other_weightings(weights) if exhaustive else {}
    asker = _Asker(atlas, rows, weights, list(others.values()))
    asked = each_in_parallel(asker.ask, queries, progress)
    groups = {}
    for title, key in _GROUPINGS.items():
        members = defaultdict(list)
        for each in asked:
            if name := key(each.query.case):
                members[name].append(each)
        groups[title] = {name: _summary(members[name]) for name in sorted(members)}
    overall, aucs = _summary(asked), {}
    if "melanoma_auc" in overall.measures:
        melanoma = np.array([each.score.is_melanoma for each in asked])
        votes = np.array([each.other_points for each in asked]).T
        aucs = {name: scores.auc(own, melanoma) for name, own in zip(others, votes, strict=True)}
    return Evaluation(weights, rows, len(wanted) - len(queries), asked, overall, groups, aucs)


def _summary(asked: list[Asked]) -> Figures:
    lesions = [each.query.case.lesion for each in asked]
    measures = scores.summarise([each.score for each in asked], lesions)
    return Figures(len(asked), len({*lesions}), measures)


def _other_weightings(weights: Weights) -> dict[str, Array]:
    """Factors for equal weights, for each group left out, and for each channel alone."""
    names, scales = np.array(list(weights.scales)), np.array(list(weights.scales.values()))
    own = weights.factors_of(weights.scales)
    groups = np.array([channel.group for channel in CHANNELS if channel.name in weights.scales])
    others = {"equal weights": 1 / scales}
    others |= {f"without {group}": own * (groups != group) for group in dict.fromkeys(groups)}
    others |= {f"{name} alone": (names == name) / scales for name in names}
    return {name: factors for name, factors in others.items() if factors.any()}


class _Asker:
    """Asks queries of some rows of an atlas: by a search, or exhaustively if given `others`."""

    def __init__(self, atlas: Atlas, rows: Array, weights: Weights, others: list[Array]) -> None:
        self._atlas, self._rows, self._weights, self._others = atlas, rows, weights, others
        self._cases = {row: atlas.cases[row] for row in rows.tolist()}
        self._places: dict[str, list[int]] = defaultdict(list)  # in `rows`, of each identity
        for place, case in enumerate(self._cases.values()):
            for key in case.identities:
                self._places[key].append(place)
        self._sources = Counter(map(_source, self._cases.values()))
        self._photographs = Counter(map(_lesion, self._cases.values()))
        self._most_photographs = max(self._photographs.values())
        self._mix = Counter(diagnosis for _, diagnosis in self._photographs)

    def ask(self, query: Query) -> Asked:
        atlas, case = self._atlas, query.case
        rows, among = self._apart_from(case)
        with_cancers = partial(
            scores.with_cancers, is_cancer=_is_cancer(case), is_nevus=case.diagnosis == "nevus"
        )
        try:
            signature = query.signature()
            if not len(rows):
                raise EmptyAtlasError
        except (NoLesionError, UnreadableImageError, EmptyAtlasError) as error:
            ranked = among.lesions if self._others else None
            refused = with_cancers(scores.refusal(case.diagnosis == "melanoma", ranked), None)
            refused = _with(refused, 0, *[np.nan] * 3)
            return Asked(query, refused, [], [refused.points] * len(self._others), str(error))
        ranking, votes = self._rank(signature, rows)
        diagnoses = atlas.diagnoses[ranking]
        hits = diagnoses == case.diagnosis, diagnoses == "melanoma", case.diagnosis == "melanoma"
        score = scores.score(*hits) if self._others else scores.score_nearest(*hits, among)
        neighbours = [self._cases[row] for row in ranking[:VOTERS].tolist()]
        score = _with(
            with_cancers(score, np.array([_is_cancer(n) for n in neighbours])),
            is_familiar(atlas.index, signature, atlas.model, lesions=among.lesions, rows=rows),
            sum(n.collection == case.collection for n in neighbours) / len(neighbours),
            sum(_source(n) == _source(case) for n in neighbours) / len(neighbours),
            self._sources[_source(case)] / len(self._rows),
        )
        return Asked(query, score, neighbours, votes)

    def _apart_from(self, case: Case) -> tuple[Array, Searched]:
        """The rows that share no image, lesion or person with a case, and their lesions' count."""
        own = [*{place for key in case.identities for place in self._places.get(key, [])}]
        gone = Counter(_lesion(self._cases[row]) for row in self._rows[own].tolist())
        mix = self._mix - Counter(key[1] for key, n in gone.items() if n == self._photographs[key])
        among = Searched(mix.total(), mix[case.diagnosis], mix["melanoma"])
        return np.delete(self._rows, own), among

    def _rank(self, signature: bytes, rows: Array) -> tuple[Array, list[int]]:
        """The nearest row of each ranked lesion, in order, and the other weightings' votes."""
        atlas, weights = self._atlas, self._weights
        if not self._others:
            matches = atlas.nearest(signature, weights, rows, top=DEPTHS[-1])
            return np.array([match.row for match in matches]), []
        distances = atlas.index.distances(descriptions(signature), list(weights.scales), rows)
        totals = weighted_sum(distances * weights.factors_of(weights.scales)[:, None])
        order = best_of_each_lesion(totals, atlas.lesions[rows], atlas.ties[rows])
        return rows[order], [self._vote(each, rows) for each in np.array(self._others) @ distances]

    def _vote(self, totals: Array, rows: Array) -> int:
        enough = min(VOTERS * self._most_photographs, len(rows)) - 1
        near = totals <= np.partition(totals, enough)[enough]
        rows = rows[near]
        order = best_of_each_lesion(totals[near], self._atlas.lesions[rows], self._atlas.ties[rows])
        return scores.points(self._atlas.diagnoses[rows[order[:VOTERS]]] == "melanoma")


def _is_cancer(case: Case) -> bool:
    return case.malignancy == "malignant"


def _lesion(case: Case) -> tuple[str, str]:
    return case.lesion, case.diagnosis


def _source(case: Case) -> tuple[str | None, str | None]:
    """The nearest thing to a camera that every case has: its collection and credited clinic."""
    return case.collection, case.credit


_EXTRAS = ("familiar_share", "same_collection", "same_source", "same_source_by_chance")


def _with(score: Score, *extras: float) -> Score:
    more = dict(zip(_EXTRAS, map(float, extras), strict=True))
    return replace(score, measures=score.measures | more)
