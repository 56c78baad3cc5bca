"""The quality check, and the measures."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from clinic.common.bulk import each_in_parallel
from device.simulator import DIAGNOSES, simulate
from pipeline.analysis import analyse
from pipeline.arrays import Array, Image
from pipeline.clean.field import find_view
from pipeline.codec import decode, encode_jpeg, encode_png
from pipeline.measure.measures import measure
from pipeline.names import Fault
from pipeline.network.model import load_model
from pipeline.quality import find_faults
from pipeline.regions import outline
from scripts import datasets
from scripts.bench.harness.timing import report, timed


def run(data: Path) -> Iterator[bool]:
    yield from _quality([p for name in datasets.NAMES for p, _ in datasets.images(data, name)])
    yield from _measures()
    paths = [path for path, _ in datasets.images(data, "ham10000", [0])[::8]]
    yield from _asymmetry(paths, 90, target=0.03)
    yield from _asymmetry(paths, 40)


def _faults(frame: Image) -> list[Fault]:
    view = find_view(frame)
    return find_faults(view.image, view.field)


def _quality(paths: list[Path]) -> Iterator[bool]:
    found = each_in_parallel(lambda path: _faults(decode(path.read_bytes()).image), paths)
    share, kinds = np.mean([*map(bool, found)]), Counter(str(f) for each in found for f in each)
    yield report(
        f"flagged, of {len(paths)} images", f"{share:.1%} {dict(kinds)}", bool(share <= 0.03)
    )

    def spoilt(number: int) -> list[bool]:
        image = find_view(decode(paths[number].read_bytes()).image).image
        noise = np.random.default_rng(number).normal(0, 1.5, image.shape)
        blurred = (cv2.GaussianBlur(image, (0, 0), 3) + noise).clip(0, 255).astype(np.uint8)
        burnt = cv2.convertScaleAbs(image, alpha=255 / np.quantile(image[..., 1], 0.6))
        return [
            bool(_faults(decode(encode_jpeg(each, quality=90)).image)) for each in (blurred, burnt)
        ]

    shares = np.mean(each_in_parallel(spoilt, range(0, len(paths), 25)), axis=0)
    for name, share in zip(("blurred by 3 pixels", "with 40% clipped"), shares, strict=True):
        yield report(f"flagged when {name}", f"{share:.1%}", bool(share >= 0.95))
    seconds = timed(partial(_faults, decode(paths[0].read_bytes()).image))[1]
    yield report("quality check", f"{1e3 * seconds:.1f} ms")


def _measures() -> Iterator[bool]:
    def measured(image: Image, mask: Array | None) -> Array:
        border = None if mask is None else encode_png(mask > 127)
        found = measure(
            analyse(encode_jpeg(image, quality=95), load_model(), border=border), 12 / len(image)
        )
        return np.array([found.diameter_mm, found.area_mm2, found.irregularity])

    def errors(seed: int) -> Array:
        drawn = simulate(seed, diagnosis=DIAGNOSES[seed % len(DIAGNOSES)])
        edge, turn = outline(drawn.mask), cv2.getRotationMatrix2D((300, 225), 23 * seed + 10, 1)
        known = (
            np.hypot(*(edge[:, None] - edge).T).max() * 12 / 450,
            drawn.mask.sum() * (12 / 450) ** 2,
        )
        versions = [
            (
                each,
                cv2.warpAffine(each, turn, (600, 450), borderMode=cv2.BORDER_REPLICATE),
                cv2.resize(each, (1600, 1200)),
            )
            for each in (drawn.image, drawn.mask * np.uint8(255))
        ]
        rows = []
        for given in True, False:
            plain, *others = (
                measured(i, m if given else None) for i, m in zip(*versions, strict=True)
            )
            rows.append(np.concatenate([plain[:2] / known, *(other / plain for other in others)]))
        relative: Array = np.abs(np.array(rows) - 1)
        return relative

    names = [
        "diameter",
        "area",
        *(f"{m} {c}" for c in ("turned", "resized") for m in ("diameter", "area", "irregularity")),
    ]
    means = np.mean(each_in_parallel(errors, range(36)), axis=0)
    for border, row in zip(("the true border", "the network's"), means, strict=True):
        figures = ", ".join(f"{name} {error:.1%}" for name, error in zip(names, row, strict=True))
        yield report(f"mean error with {border}", figures, bool(row.max() <= 0.03))


def _asymmetry(paths: list[Path], degrees: int, target: float | None = None) -> Iterator[bool]:
    model = load_model()

    def turned(path: Path) -> Array:
        image = decode(path.read_bytes()).image
        if degrees == 90:
            other = np.rot90(image).copy()
        else:
            size = image.shape[1], image.shape[0]
            move = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
            other = cv2.warpAffine(image, move, size, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
        files = (encode_jpeg(each, quality=95) for each in (image, other))
        a, b = (measure(analyse(file, model, labelled=True), model=model) for file in files)
        changes = [abs(b.asymmetry[k] / max(x, 0.1) - 1) for k, x in a.asymmetry.items()]
        axes = np.array([a.axis_degrees, b.axis_degrees], float)
        astray = abs((axes[1] - axes[0] - degrees + 90) % 180 - 90)
        return np.array([*changes, astray, a.axis_degrees is not None])

    found = np.array(each_in_parallel(turned, paths))
    changes, moves = np.median(found[:, :3], axis=0), found[~np.isnan(found[:, 3]), 3]
    figures = "border {:.1%}, texture {:.1%}, colour {:.1%}".format(*changes)
    yield report(
        f"median change of asymmetry in a turn of {degrees}°",
        figures,
        bool(changes.max() <= target) if target else None,
    )
    yield report(
        "axis", f"given for {found[:, 4].mean():.0%}; within 20° for {(moves <= 20).mean():.0%}"
    )
