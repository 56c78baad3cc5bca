"""From a 1080p JPEG to the ten nearest of all the public cases."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from clinic.atlas.signatures import load_atlas
from clinic.neighbours.file_search import search_file
from clinic.neighbours.search import Answer, search
from pipeline.codec import decode, encode_jpeg
from pipeline.names import RANKINGS
from pipeline.rank.weights import shipped
from scripts import datasets
from scripts.bench.harness.timing import report, timed
from store.atlas.atlas import Atlas
from store.db.database import Store


def run(store: Store, data: Path) -> Iterator[bool]:
    atlas, seconds = timed(lambda: load_atlas(store), 2)
    yield report(f"loading {atlas.size:,} cases", f"{seconds * 1e3:.0f} ms")
    with TemporaryDirectory() as folder:
        # Enlarged images are smooth, so they decode fastest, which is hardest on the ratio.
        for kind, images in (
            ("smooth", datasets.images(data, "ham10000", [0])[:30]),
            ("camera", datasets.images(data, "native")),
        ):
            reads, searches, signatures = [], [], []
            for source, _ in images:
                path = as_1080p(source, Path(folder))
                reads.append(timed(partial(cv2.imread, str(path)))[1])
                found, seconds = timed(partial(search_file, atlas, path, shipped("overall")))
                searches.append(seconds)
                signatures.append(found.analysis.signature)
            ratios = np.divide(searches, reads)
            yield report(
                f"1080p to ten nearest, {len(images)} {kind} files",
                f"median {np.median(searches) * 1e3:.1f} ms, {np.median(ratios):.1f}× imread "
                f"({np.median(reads) * 1e3:.1f} ms), worst {ratios.max():.1f}×",
                bool(ratios.max() <= 12),
            )
    for by in RANKINGS:
        (pruned, fast), (whole, slow) = (
            timed(partial(_answers, atlas, signatures, by, exhaustive), 1)
            for exhaustive in (False, True)
        )
        figures = f"{fast / len(signatures) * 1e3:.1f} ms, {slow / fast:.0f}× exhaustive"
        yield report(f"--by {by}", f"{figures}; equal: {pruned == whole}", pruned == whole)


def _answers(atlas: Atlas, signatures: list[bytes], by: str, exhaustive: bool) -> list[Answer]:
    return [search(atlas, each, shipped(by), exhaustive=exhaustive) for each in signatures]


def as_1080p(source: Path, folder: Path) -> Path:
    """The middle of an image, as a 16:9 camera would frame it."""
    image = decode(source.read_bytes()).image
    spare = max(0, len(image) - image.shape[1] * 9 // 16) // 2
    image = cv2.resize(
        image[spare : len(image) - spare], (1920, 1080), interpolation=cv2.INTER_CUBIC
    )
    path = folder / source.name
    path.write_bytes(encode_jpeg(image, quality=90))
    return path
