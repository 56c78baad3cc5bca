"""The atlas: every case, with its signature in flat arrays."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cached_property

import numpy as np

from pipeline.arrays import Array
from pipeline.signature import Index
from store.cases import Case, read_cases, revision
from store.database import Store


class IncompleteAtlasError(Exception):
    """Some case has no signature yet, and part of an atlas is never passed off as the whole."""


class Atlas:
    def __init__(
        self, entries: Iterable[tuple[Case, bytes | None]], revision: str | None = None
    ) -> None:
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
        current = revision(store)
        with closing(read_cases(store)) as entries:
            return cls(entries, current)

    @cached_property
    def mix(self) -> Counter[str]:
        """How many lesions have each diagnosis."""
        return Counter({case.lesion: case.diagnosis for case in self.cases}.values())

    def rows_without(self, patient: str) -> Array:
        return np.flatnonzero([case.patient != patient for case in self.cases])


def _ranks(keys: list[str]) -> Array:
    return np.unique(np.array(keys, dtype=np.bytes_), return_inverse=True)[1]
