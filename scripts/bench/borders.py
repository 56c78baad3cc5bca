"""How well the borders agree with the experts'."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pipeline.analysis import analyse
from pipeline.codec import decode_mask
from pipeline.errors import NoLesionError
from pipeline.model import Model, load_model
from scripts import datasets
from scripts.bench.timing import report

_TARGETS = {"ham10000": 0.90, "isic2017": 0.83}


def run(data: Path) -> Iterator[bool]:
    for (name, target), model in itertools.product(_TARGETS.items(), (load_model(), None)):
        images = datasets.images(data, name, [0])
        scores = np.array(jaccards([path for path, _ in images], model))
        yield report(
            f"Jaccard, {'network' if model else 'classical'}, {name} fold 0",
            f"{scores.mean():.3f}, {(scores < 0.65).mean():.0%} below 0.65",
            bool(scores.mean() >= target) if model else None,
        )
        if name == "ham10000":
            mean = scores[[x.meaning.diagnosis in ("nevus", "melanoma") for _, x in images]].mean()
            yield report("  its nevi and melanomas", f"{mean:.3f}", bool(mean >= 0.81))
            share = np.array(
                [decode_mask(datasets.mask_of(p).read_bytes()).mean() for p, _ in images]
            )
            large = scores[share > 0.7]
            yield report(f"  its {len(large)} that fill 70% of the frame", f"{large.mean():.3f}")


def jaccards(paths: Sequence[Path], model: Model | None) -> list[float]:
    scores = []
    for path in paths:
        truth = decode_mask(datasets.mask_of(path).read_bytes())
        try:
            mask = analyse(path.read_bytes(), model).frame_mask()
            scores.append(float((mask & truth).sum() / (mask | truth).sum()))
        except NoLesionError:
            scores.append(0.0)
    return scores
