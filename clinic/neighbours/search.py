"""Find the confirmed cases that look most like a lesion."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.errors import EmptyAtlasError
from pipeline.names import GROUPS
from pipeline.rank.familiarity import is_familiar
from pipeline.rank.search import RANKED
from pipeline.rank.weights import Weights
from store.atlas.atlas import Atlas
from store.atlas.facets import ANY, Filter, Kind, count_by
from store.db.cases import Case

TEN = 10
# A match is weak beyond this distance, where two unrelated lesions are about 1 apart. In fold 1,
# fewer than half of such neighbours had the query's diagnosis (scripts/bench/accuracy).
WEAK = 0.6


@dataclass(frozen=True)
class Neighbour:
    """A case that a search found, its distance from the query, and its place among the lesions."""

    case: Case
    distance: float
    channels: dict[str, float]  # each channel's part of the distance
    rank: int | None  # from 1; None is beyond the hundredth

    @property
    def is_weak(self) -> bool:
        return self.distance > WEAK


@dataclass(frozen=True)
class Tally:
    """How many of the neighbours have one diagnosis or behaviour, and how common that is."""

    name: str
    shown: int
    atlas_share: float  # of the atlas's lesions that pass the search's filter


@dataclass(frozen=True)
class Answer:
    """The result of a search. It is `familiar` if anything in the atlas is like the query."""

    neighbours: list[Neighbour]
    familiar: bool
    weights: Weights
    firsts: list[Neighbour]  # the nearest lesion of each `Kind`, nearest first
    census: Counter[Kind]  # of the atlas's lesions that pass the search's filter

    @property
    def last_page(self) -> list[Neighbour]:
        """The neighbours are shown ten at a time, and these are the last of them."""
        return self.neighbours[(len(self.neighbours) - 1) // TEN * TEN :]

    @property
    def differential(self) -> list[Neighbour]:
        """The nearest lesion of each diagnosis, nearest first."""
        nearest: dict[str, Neighbour] = {}
        for each in self.firsts:
            nearest.setdefault(each.case.diagnosis, each)
        return list(nearest.values())

    def first(self, field: str, value: str) -> Neighbour | None:
        """Return the nearest lesion with this value for a field of `Kind`, if there is any."""
        return next((each for each in self.firsts if getattr(each.case, field) == value), None)

    def tally(self, field: str = "diagnosis") -> list[Tally]:
        """Count the neighbours by a field of `Kind`, commonest first.

        Likeness in one respect, such as shape, says little of a diagnosis, and counting would
        reassure falsely. So such a ranking has no tally.
        """
        if self.weights.by in GROUPS:
            return []
        shown = Counter(getattr(each.case, field) for each in self.neighbours)
        return [Tally(name, n, self.share(field, name)) for name, n in shown.most_common()]

    def share(self, field: str, value: str) -> float:
        """Return the share of the searched lesions that have this value for a field of `Kind`."""
        return count_by(field, self.census)[value] / self.census.total()


def search(
    atlas: Atlas,
    signature: bytes,
    weights: Weights,
    *,
    top: int = TEN,
    people: Sequence[str] = (),
    only: Filter = ANY,
    differential: bool = True,
    exhaustive: bool = False,
) -> Answer:
    """Find the nearest `top` different lesions that pass the filter, and none of these `people`."""
    rows = atlas.candidates(people=people, only=only)
    matches = atlas.nearest(
        signature, weights, rows, top=top, each_kind=differential, exhaustive=exhaustive
    )
    if not matches:
        raise EmptyAtlasError
    found = [Neighbour(atlas.cases[m.row], m.distance, m.channels, m.rank) for m in matches]
    firsts: dict[Kind, Neighbour] = {}
    for each in found if differential else []:
        rank = each.rank if each.rank and each.rank <= RANKED else None
        kind = Kind(each.case.diagnosis, each.case.malignancy)
        firsts.setdefault(kind, replace(each, rank=rank))
    census = atlas.census(rows) if only != ANY and rows is not None else atlas.skin_census
    familiar = is_familiar(atlas.index, signature, atlas.model, lesions=census.total(), rows=rows)
    return Answer(found[:top], familiar, weights, list(firsts.values()), census)
