"""The atlas: every case, with its signature in flat arrays."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property

import numpy as np

from pipeline.arrays import Array
from pipeline.model import Model
from pipeline.search import Match, nearest
from pipeline.signature import Index
from pipeline.weights import Weights
from store.cases import Case, Revision, read_cases, revision, touched_since
from store.database import Store


class IncompleteAtlasError(Exception):
    """Some case has no signature yet, and part of an atlas is never passed off as the whole."""

    def __init__(self, lesions: Sequence[str] | None) -> None:
        self.lesions = lesions  # among which it is, if that is known


class _Numbering(dict[str | None, int]):
    def __missing__(self, key: str | None) -> int:
        self[key] = len(self)
        return self[key]

    def of(self, keys: Iterable[str | None]) -> Array:
        return np.fromiter(map(self.__getitem__, keys), np.int32)

    def among(self, numbers: Array, keys: Iterable[str | None]) -> Array:
        """Whether each number is that of one of the keys."""
        wanted = np.zeros(len(self), bool)
        wanted[[self[key] for key in keys if key in self]] = True
        return wanted[numbers]


class Atlas:
    """Rows are only ever added. One that `catch_up` has replaced is no longer `live`."""

    def __init__(self, store: Store) -> None:
        # The revision is read first, so a write in between is read again rather than lost.
        self.revision: Revision = revision(store)
        self.model: Model | None = store.model  # what is compared with these must come from it too
        self.cases: list[Case] = []
        self.index = Index()
        self.mix: Counter[str] = Counter()  # how many lesions have each diagnosis
        self.live = np.empty(0, bool)
        self.ties = np.empty(0, np.uint64)
        self.lesions = self.people = self._sites = np.empty(0, np.int32)
        self._lesion_numbers, self._person_numbers = _Numbering(), _Numbering()
        self._site_numbers = _Numbering()
        self._read(store, None)

    def catch_up(self, store: Store) -> bool:
        """Read again the lesions that have changed. False if only a new atlas will do."""
        current = revision(store)
        if current.era != self.revision.era or self.live.sum() < len(self.live) / 2 - 1000:
            return False
        if current != self.revision:
            self._read(store, touched_since(store, self.revision.turn))
            self.revision = current
        return True

    def _read(self, store: Store, lesions: Sequence[str] | None) -> None:
        new: list[Case] = []

        def signatures() -> Iterator[bytes]:
            with closing(read_cases(store, self.model, lesions)) as entries:
                for case, signature in entries:
                    if signature is None:
                        raise IncompleteAtlasError(lesions)
                    new.append(case)
                    yield signature

        self.index.extend(signatures())
        old = self.live & self._lesion_numbers.among(self.lesions, lesions or ())
        self.mix -= _mix(self.cases[row] for row in np.flatnonzero(old))
        self.mix += _mix(new)
        self.cases += new
        self.live = np.r_[self.live & ~old, np.ones(len(new), bool)]
        self.ties = np.r_[self.ties, np.fromiter(map(_tie, new), np.uint64)]
        self.lesions = np.r_[self.lesions, self._lesion_numbers.of(c.lesion for c in new)]
        self.people = np.r_[self.people, self._person_numbers.of(c.person for c in new)]
        self._sites = np.r_[self._sites, self._site_numbers.of(c.site for c in new)]
        self.__dict__.pop("diagnoses", None)

    @cached_property
    def diagnoses(self) -> Array:
        return np.array([case.diagnosis for case in self.cases], dtype=object)

    def candidates(self, *, people: Sequence[str] = (), sites: Sequence[str] = ()) -> Array | None:
        """The rows that are of none of the people, and at one of the sites. None is every row."""
        wanted = self.live
        if people:
            wanted = wanted & ~self._person_numbers.among(self.people, people)
        if sites:
            wanted = wanted & self._site_numbers.among(self._sites, sites)
        return None if wanted.all() else np.flatnonzero(wanted)

    def one_of_each_lesion(self, rows: Array | None) -> Array:
        """In the order of their images' hashes."""
        rows = np.arange(len(self.cases)) if rows is None else rows
        rows = rows[np.argsort(self.ties[rows])]
        return rows[np.sort(np.unique(self.lesions[rows], return_index=True)[1])]

    def mix_of(self, rows: Array) -> Counter[str]:
        return _mix(self.cases[row] for row in rows)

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
        rows = self.candidates() if rows is None else rows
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
        rows = np.flatnonzero(self.live & np.array([wanted(case) for case in self.cases], bool))
        return rows[np.argsort(self.ties[rows])]


def _mix(cases: Iterable[Case]) -> Counter[str]:
    return Counter({case.lesion: case.diagnosis for case in cases}.values())


def _tie(case: Case) -> int:
    """The start of the image's hash, then something of the capture, as one image may be two."""
    return int(case.image[:12], 16) << 16 | zlib.crc32(case.capture.encode()) & 0xFFFF
