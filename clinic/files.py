"""Search, segment and depilate image files. Nothing here stores anything."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clinic import notices
from clinic.bulk import in_parallel
from clinic.search import Answer, search
from pipeline.analysis import Analysis, analyse, depilate, frame_mask
from pipeline.codec import decode, encode_png, read_file
from pipeline.errors import LesionaryError, NoLesionError
from pipeline.model import Model
from pipeline.names import Fault
from pipeline.weights import Weights
from store import derived
from store.atlas import Atlas
from store.database import Store
from store.folders import printable


@dataclass(frozen=True)
class Found:
    analysis: Analysis
    faults: list[Fault]
    answer: Answer
    timings_ms: dict[str, float]


def search_file(
    atlas: Atlas, path: Path, weights: Weights, *, top: int = 10, exhaustive: bool = False
) -> Found:
    start = time.perf_counter()
    analysis = analyse(read_file(path), atlas.model)
    signature, faults = analysis.signature, analysis.faults
    described = time.perf_counter()
    answer = search(atlas, signature, weights, top=top, exhaustive=exhaustive)
    end = time.perf_counter()
    spans = {"analyse": described - start, "search": end - described, "total": end - start}
    return Found(analysis, faults, answer, {name: round(1000 * s, 2) for name, s in spans.items()})


def write_sheet(store: Store, query: Path, found: Found, out: Path) -> None:
    from pipeline import drawing  # its fonts would slow every other search's start

    _refuse_to_overwrite([out], [query])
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
    _write(out, encode_png(drawing.sheet(picture, tiles, notes)))


def segment_files(
    paths: Sequence[Path], out: Path, method: str, model: Model | None
) -> Iterator[tuple[Path, LesionaryError | None]]:
    """Write each image's mask. One with no lesion is refused, and its mask is all black."""

    def segment(file: bytes, target: Path) -> None:
        mask = frame_mask(file, method, model)
        _write(target, encode_png(mask))
        if not mask.any():
            raise NoLesionError

    return _convert(segment, paths, out)


def depilate_files(
    paths: Sequence[Path], out: Path
) -> Iterator[tuple[Path, LesionaryError | None]]:
    return _convert(lambda file, target: _write(target, encode_png(depilate(file))), paths, out)


def _convert(
    work: Callable[[bytes, Path], None], paths: Sequence[Path], out: Path
) -> Iterator[tuple[Path, LesionaryError | None]]:
    targets = {path: out / f"{path.stem}.png" for path in paths}
    _refuse_to_overwrite(list(targets.values()), paths)
    if out.resolve() in {path.parent.resolve() for path in paths}:  # any file there may be one
        _refuse_to_overwrite(list(targets.values()), list(targets.values()))
    # Letter case is ignored because the file system may ignore it.
    owners = {path.stem.casefold(): path for path in reversed(paths)}

    def convert(path: Path) -> None:
        if (owner := owners[path.stem.casefold()]) != path:
            raise LesionaryError(f"its result would overwrite that of {owner}")
        work(read_file(path), targets[path])

    return in_parallel(convert, targets)


def _refuse_to_overwrite(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    def identities(paths: Sequence[Path]) -> dict[tuple[int, int], Path]:
        return {(p.stat().st_dev, p.stat().st_ino): p for p in paths if p.exists()}

    originals = identities(inputs)
    for identity, output in identities(outputs).items():
        if identity in originals:
            raise LesionaryError(
                f"writing {output} would overwrite an original, or a file beside one"
            )


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise LesionaryError(f"cannot write {path}: {error.strerror}") from error
