"""Everything that can be said of one photograph without an atlas."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from clinic.atlas.analysis_cache import Pictures
from pipeline.analysis import Analysis, analyse
from pipeline.codec import read_file
from pipeline.measure.correction import Place, corrected_border
from pipeline.measure.doubts import find_doubts
from pipeline.measure.measures import Measures, measure
from pipeline.names import Doubt, Fault
from pipeline.network.model import Model
from store.db.database import Store
from store.db.derived import drawn_border
from store.db.records import Capture

_doubts: WeakKeyDictionary[Analysis, list[Doubt]] = WeakKeyDictionary()  # each is worked out once


@dataclass(frozen=True)
class Inspection:
    """A photograph's faults, the doubts about its border, and its lesion's measures."""

    faults: list[Fault]
    doubts: list[Doubt]
    measures: Measures | None  # None if there is no lesion


def inspect_file(
    path: Path,
    model: Model | None,
    *,
    places: Sequence[Place] = (),
    mm_per_pixel: float | None = None,
) -> Inspection:
    """Inspect an image file. `places` are a tap or an outline that corrects its border."""
    file = read_file(path)
    border = corrected_border(file, places) if places else None
    analysis = analyse(file, model, border=border, labelled=True)
    return _inspect(analysis, model, bool(places), mm_per_pixel)


def inspect_capture(store: Store, pictures: Pictures, capture: Capture) -> Inspection:
    drawn = drawn_border(store, capture.id) is not None
    return _inspect(pictures.analysis(capture.id), store.model, drawn, capture.mm_per_pixel)


def doubts_of(analysis: Analysis, *, drawn: bool) -> list[Doubt]:
    """Return the doubts about a border. Of a drawn one, only that it may leave the field."""
    if analysis not in _doubts:
        _doubts[analysis] = find_doubts(analysis.lesion)
    return [d for d in _doubts[analysis] if not drawn or d == Doubt.LEAVES_FIELD]


def _inspect(
    analysis: Analysis, model: Model | None, drawn: bool, mm_per_pixel: float | None
) -> Inspection:
    if analysis.whole_field:
        return Inspection(analysis.faults, [], None)
    doubts = doubts_of(analysis, drawn=drawn)
    return Inspection(analysis.faults, doubts, measure(analysis, mm_per_pixel, model=model))
