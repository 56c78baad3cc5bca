"""Everything that can be said of one photograph without an atlas."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.analysis import Analysis, analyse
from pipeline.codec import read_file
from pipeline.correction import Place, corrected_border
from pipeline.doubts import find_doubts
from pipeline.measures import Measures, measure
from pipeline.model import Model
from pipeline.names import Doubt, Fault
from pipeline.quality import find_faults


@dataclass(frozen=True)
class Inspection:
    faults: list[Fault]
    doubts: list[Doubt]
    measures: Measures | None  # None if there is no lesion


def faults_of(analysis: Analysis) -> list[Fault]:
    view = analysis.view
    return find_faults(view.image, view.field, lesion_in_view=not analysis.whole_field)


def inspect_file(
    path: Path,
    model: Model | None,
    *,
    places: Sequence[Place] = (),
    mm_per_pixel: float | None = None,
) -> Inspection:
    file = read_file(path)
    border = corrected_border(file, places) if places else None
    analysis = analyse(file, model, border=border, labelled=True)
    if analysis.whole_field:
        return Inspection(faults_of(analysis), [], None)
    doubts = [d for d in find_doubts(analysis.lesion) if not places or d == Doubt.LEAVES_FIELD]
    return Inspection(faults_of(analysis), doubts, measure(analysis, mm_per_pixel))
