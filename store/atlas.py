"""The atlas: every case, with its signature in flat arrays."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property

import numpy as np

from pipeline.arrays import Array
from pipeline.model import Model
from pipeline.search import Match, nearest
from pipeline.signature import Index
from pipeline.weights import Weights
from store.cases import Case, read_cases, revision
from store.database import Store


class IncompleteAtlasError(Exception):
    """Some case has no signature yet, and part of an atlas is never passed off as the whole."""


class Atlas:
    def __init__(
        self, entries: Iterable[tuple[Case, bytes | None]], model: Model | None, revision: str
    ) -> None:
        self.model = model  # whatever is compared with these cases must come from it too
        self.revision = revision
        self.cases: list[Case] = []

        def signatures() -> Iterator[bytes]:
            for case, signature in entries:
                if signature is None:
                    raise IncompleteAtlasError
                self.cases.append(case)
                yield signature

        self.index = Index(signatures())
        self.lesions = _ranks([case.lesion for case in self.cases])
        self.ties = _ranks([case.image + case.capture for case in self.cases])

    @classmethod
    def load(cls, store: Store) -> "Atlas":
        # The revision is read first, so a write in between causes a reload rather than a loss.
        current, model = revision(store), store.model
        with closing(read_cases(store, model)) as entries:
            return cls(entries, model, current)

    @cached_property
    def mix(self) -> Counter[str]:
        """How many lesions have each diagnosis."""
        return Counter({case.lesion: case.diagnosis for case in self.cases}.values())

    @cached_property
    def people(self) -> Array:
        return _ranks([case.person for case in self.cases])

    @cached_property
    def diagnoses(self) -> Array:
        return np.array([case.diagnosis for case in self.cases], dtype=object)

    def nearest(
        self,
        signature: bytes,
        weights: Weights,
        rows: Array | None = None,
        *,
        top: int = 10,
        exhaustive: bool = False,
    ) -> list[Match]:
        """The nearest different lesions, among `rows` if given."""
        return nearest(
            self.index,
            signature,
            weights,
            lesions=self.lesions,
            ties=self.ties,
            rows=rows,
            top=top,
            exhaustive=exhaustive,
        )

    def was_trained_on(self, *identities: str) -> bool:
        """Such a query would flatter the pattern channel, and starve the others in a fit."""
        return self.model is not None and self.model.has_seen(*identities)

    def rows_where(self, wanted: Callable[[Case], bool]) -> Array:
        """Rows in the order of their images' hashes: shuffled, yet the same on every device."""
        rows = np.flatnonzero([wanted(case) for case in self.cases])
        return rows[np.argsort(self.ties[rows])]


def _ranks(keys: list[str]) -> Array:
    return np.unique(np.array([key.encode() for key in keys], np.bytes_), return_inverse=True)[1]
