"""How well the borders agree with the experts'."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pipeline.analysis import analyse
from pipeline.codec import decode_mask
from pipeline.errors import NoLesionError
from scripts import datasets
from scripts.bench.timing import report


def run(data: Path) -> Iterator[bool]:
    for name in "ham10000", "isic2017":
        images = datasets.images(data, name, [0])
        scores = np.array(jaccards([path for path, _ in images]))
        yield report(
            f"Jaccard, {name} fold 0",
            f"{scores.mean():.3f}, {(scores < 0.65).mean():.0%} below 0.65",
        )
        if name == "ham10000":
            mean = scores[[x.meaning.diagnosis in ("nevus", "melanoma") for _, x in images]].mean()
            yield report("Jaccard, its nevi and melanomas", f"{mean:.3f}", bool(mean >= 0.81))


def jaccards(paths: Sequence[Path]) -> list[float]:
    scores = []
    for path in paths:
        truth = decode_mask(datasets.mask_of(path).read_bytes())
        try:
            mask = analyse(path.read_bytes()).frame_mask()
            scores.append(float((mask & truth).sum() / (mask | truth).sum()))
        except NoLesionError:
            scores.append(0.0)
    return scores
