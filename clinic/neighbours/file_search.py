"""Search with an image file, which is not stored."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from clinic.common import notices
from clinic.common.outputs import refuse_to_overwrite, write_output
from clinic.neighbours.search import Answer, search
from pipeline.analysis import Analysis, analyse
from pipeline.codec import decode, encode_png, read_file
from pipeline.measure.correction import Place, corrected_border
from pipeline.names import Fault
from pipeline.rank.weights import Weights
from store.atlas.atlas import Atlas
from store.db import derived
from store.db.database import Store
from store.folders import printable


@dataclass(frozen=True)
class Found:
    """The answer for one image file, with how it was analysed and how long that took."""

    analysis: Analysis
    faults: list[Fault]
    answer: Answer
    timings_ms: dict[str, float]


def search_file(
    atlas: Atlas,
    path: Path,
    weights: Weights,
    *,
    top: int = 10,
    exhaustive: bool = False,
    places: Sequence[Place] = (),
) -> Found:
    """Search with an image file. `places` correct its border: a tap, or an outline."""
    start = time.perf_counter()
    file = read_file(path)
    analysis = analyse(file, atlas.model, border=corrected_border(file, places) if places else None)
    signature, faults = analysis.signature, analysis.faults
    described = time.perf_counter()
    answer = search(atlas, signature, weights, top=top, exhaustive=exhaustive)
    end = time.perf_counter()
    spans = {"analyse": described - start, "search": end - described, "total": end - start}
    return Found(analysis, faults, answer, {name: round(1000 * s, 2) for name, s in spans.items()})


def write_sheet(store: Store, query: Path, found: Found, out: Path) -> None:
    """Draw the query beside its neighbours, with the notices and credits, as a PNG file."""
    from pipeline.measure import drawing

    refuse_to_overwrite([out], [query])
    tiles, credits = [], []
    for rank, neighbour in enumerate(found.answer.neighbours, 1):
        case = neighbour.case
        caption = (
            f"{rank}. {case.diagnosis}\n{case.confirmed_by}, distance {neighbour.distance:.2f}\n"
            f"{case.name or ''}"
        )
        tiles.append((decode(derived.preview(store, case.capture) or b"").image, caption))
        credits.append(", ".join(filter(None, [case.credit, case.licence])))
    notes = notices.for_answer(found.answer.familiar, found.faults, simulated=store.simulated)
    notes += [f"Images: {credit}" for credit in dict.fromkeys(credits) if credit]
    picture = (drawing.with_border(found.analysis), printable(query.name))
    write_output(out, encode_png(drawing.sheet(picture, tiles, notes)))
