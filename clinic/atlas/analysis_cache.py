"""A stored capture's analysis and pictures. The latest analyses are kept, in memory only."""

from concurrent.futures import Future
from functools import lru_cache

from clinic.atlas.signatures import analyse_source
from pipeline.analysis import Analysis
from pipeline.codec import decode, encode_jpeg
from pipeline.measure.drawing import with_border
from pipeline.network.model import Model, signature_version
from pipeline.photograph import with_white
from pipeline.regions import fit_within
from store.db import derived
from store.db.database import Store
from store.db.records import Capture

KINDS = ("small", "screen", "original", "field", "border", "close", "clean")
_SIDES = {"small": 320, "screen": 800, "original": 1920, "field": 1600}  # pixels
_KEPT = 14  # a follow-up's worth; each is 2.5 MB


class Pictures:
    """Makes the analyses and JPEGs of stored captures, and remembers the latest analyses."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._analyse = lru_cache(_KEPT)(self._analyse_anew)
        self._begun: dict[tuple[str, Model | None], Future[Analysis]] = {}

    def analysis(self, capture: str) -> Analysis:
        """Return the capture's analysis, by its present border and the store's present model."""
        store = self._store
        store.need(Capture, capture)
        return self._analyse(capture, derived.drawn_border(store, capture), store.model)

    def expect(self, capture: str, model: Model | None, analysis: Future[Analysis]) -> None:
        """Take a new capture's analysis from work that began before it was saved."""
        self._begun = {(capture, model): analysis}

    def _analyse_anew(self, capture: str, border: str | None, model: Model | None) -> Analysis:
        begun = self._begun.pop((capture, model), None)
        if begun and border is None:
            return begun.result()
        return analyse_source(model, derived.source_of(self._store, capture))

    def signature(self, capture: str) -> bytes:
        """Return the capture's signature by the present model: the stored one, if that is it."""
        stored = derived.load_derived(self._store, capture)
        if stored and stored.version == signature_version(self._store.model):
            return stored.signature
        return self.analysis(capture).signature

    def jpeg(self, capture: str, kind: str) -> bytes:
        """Return a picture of the capture. `kind` is one of `KINDS`."""
        if kind == "small" and (preview := derived.preview(self._store, capture)):
            return preview
        if side := _SIDES.get(kind):
            source = derived.source_of(self._store, capture)
            image = decode(source.file, min_side=side // 2).image
            if kind == "field":  # the analysis's view, in enough detail to zoom into
                image = with_white(self.analysis(capture).view.crop(image), source.white)
            return encode_jpeg(fit_within(image, side), quality=90)
        analysis = self.analysis(capture)
        if kind == "close":  # framed as the cases' small pictures are, and with its border
            return encode_jpeg(with_border(analysis)[analysis.window], quality=90)
        if kind == "border" and not analysis.whole_field:
            return encode_jpeg(with_border(analysis), quality=90)
        return encode_jpeg(
            analysis.lesion.image if kind == "clean" else analysis.view.image, quality=90
        )

    def forget(self) -> None:
        self._analyse.cache_clear()
