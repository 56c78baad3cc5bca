"""Whether a second press gives the same answer, and whether strangers are noticed."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from clinic.common.bulk import each_in_parallel
from clinic.neighbours.search import search
from device.simulator import draw_hair
from pipeline.analysis import analyse
from pipeline.arrays import Image, Mask, as_bytes
from pipeline.codec import decode, decode_mask, encode_jpeg
from pipeline.errors import LesionaryError
from pipeline.rank.weights import shipped
from pipeline.regions import disc, outline
from scripts import datasets
from scripts.bench.harness.timing import report
from store.atlas.atlas import Atlas

Change = Callable[[Image, Mask, Generator], Image]


def _turned(edge: int) -> Change:
    def turn(image: Image, _: Mask, chance: Generator) -> Image:
        height, width = image.shape[:2]
        move = cv2.getRotationMatrix2D((width / 2, height / 2), chance.uniform(0, 360), 1)
        return cv2.warpAffine(image, move, (width, height), flags=cv2.INTER_CUBIC, borderMode=edge)

    return turn


def _dimmed(image: Image, _: Mask, chance: Generator) -> Image:
    dim: Image = np.rint(image * 0.85 * chance.permutation([1.06, 1, 0.94])).astype(np.uint8)
    return dim


def _resized(image: Image, _: Mask, chance: Generator) -> Image:
    scale = float(chance.choice([0.5, 2.5]))
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=way)


def _marked(image: Image, mask: Mask, chance: Generator) -> Image:
    """Four dots of violet ink around the lesion, and a ruler along the bottom."""
    marked, ring = image.copy(), outline(cv2.dilate(as_bytes(mask), disc(45)) > 0)
    for x, y in np.roll(ring, chance.integers(len(ring)), axis=0)[:: len(ring) // 4].tolist():
        cv2.circle(marked, (x, y), 20, (75, 45, 135), -1)
    for tick, x in enumerate(range(150, 450, 12)):
        cv2.line(marked, (x, 435), (x, 420 - 14 * (tick % 5 == 0)), (30, 30, 30), 2)
    return cv2.copyTo(image, as_bytes(mask), cv2.addWeighted(marked, 0.8, image, 0.2, 0))


def _simulated_hair(image: Image, _: Mask, chance: Generator) -> Image:
    return draw_hair(image, int(chance.integers(999)), 25)[0]


def _unseen_hair(image: Image, _: Mask, chance: Generator) -> Image:
    """25 dark and light Bézier curves, 1 to 3 pixels wide and soft-edged. Training has none."""
    hairy, along = image.astype(np.float32), np.linspace(0, 1, 60)[:, None]
    for _hair in range(25):
        start, bend, end = chance.uniform(0, image.shape[1::-1], (3, 2))
        curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
        stroke = np.zeros(image.shape[:2], np.uint8)
        width = int(chance.integers(1, 4))
        cv2.polylines(stroke, [curve.astype(np.int32)], False, 255, width, cv2.LINE_AA)
        cover = cv2.GaussianBlur(stroke, (5, 5), 0.8)
        under = cover > 0
        colour = (45, 32, 25) if chance.random() < 0.6 else (228, 216, 200)
        hairy[under] += 0.85 * cover[under][:, None] / 255 * (colour - hairy[under])
    return hairy.astype(np.uint8)


_CHANGES: dict[str, tuple[Change, float]] = {
    "given a quarter turn": (lambda image, *_: np.ascontiguousarray(np.rot90(image)), 8.5),
    "turned, corners mirrored": (_turned(cv2.BORDER_REFLECT), 8),
    "turned, corners black": (_turned(cv2.BORDER_CONSTANT), 8),
    "dimmed with a cast": (_dimmed, 7),
    "at another resolution": (_resized, 7),
    "with 25 simulated hairs": (_simulated_hair, 6),
    "with 25 hairs of a kind unseen in training": (_unseen_hair, 6.5),
    "with ink and a ruler": (_marked, 0),
}


def second_press(atlas: Atlas, data: Path, fold: int = 0) -> Iterator[bool]:
    rows = atlas.rows_where(lambda case: case.fold not in (0, fold))
    images = datasets.images(data, "ham10000", [fold])[::6]

    def ten(file: bytes) -> dict[str, str]:
        try:
            signature = analyse(file, atlas.model).signature
        except LesionaryError:
            return {}
        found = atlas.nearest(signature, shipped("overall"), rows)
        return {atlas.cases[m.row].lesion: atlas.cases[m.row].diagnosis for m in found}

    def answers(number: int) -> list[dict[str, str]]:
        path, chance = images[number][0], np.random.default_rng(number)
        image, mask = (
            decode(path.read_bytes()).image,
            decode_mask(datasets.mask_of(path).read_bytes()),
        )
        changed = (
            encode_jpeg(change(image, mask, chance), quality=95) for change, _ in _CHANGES.values()
        )
        return [ten(file) for file in (path.read_bytes(), *changed)]

    found = each_in_parallel(answers, range(len(images)))
    for place, (name, (_, target)) in enumerate(_CHANGES.items(), 1):
        kept = float(np.mean([len(each[0].keys() & each[place].keys()) for each in found]))
        yield report(f"of ten, kept when {name}", f"{kept:.1f}", kept >= target if target else None)
    nevi = [
        each for each, (_, x) in zip(found, images, strict=True) if x.meaning.diagnosis == "nevus"
    ]
    before, after = (np.mean([[*e[k].values()].count("melanoma") for e in nevi]) for k in (0, -1))
    yield report(
        f"melanomas among {len(nevi)} nevi's ten", f"{before:.2f}; with ink and a ruler {after:.2f}"
    )


def strangers(atlas: Atlas, data: Path, others: Path | None) -> Iterator[bool]:
    """`others` is a folder of JPEG photographs that are not of skin, and that trained nothing."""

    def familiar(file: bytes) -> bool:
        try:
            return search(atlas, analyse(file, atlas.model).signature, shipped("pattern")).familiar
        except LesionaryError:
            return False

    skin = [
        encode_jpeg(decode(path.read_bytes()).image[10:160, 10:210], quality=95)
        for path, _ in datasets.images(data, "ham10000", [0])
        if not decode_mask(datasets.mask_of(path).read_bytes())[:190, :250].any()
    ]
    close_ups = datasets.close_ups(data / "close-ups", for_training=False)
    kinds = {
        "corners of skin beside a lesion": (skin, 0.05),
        "close-ups with no dermatoscope": ([path.read_bytes() for path in close_ups], 0.3),
    }
    if others:
        files = [path.read_bytes() for path in datasets.photographs(others)]
        kinds["photographs not of skin"] = files, 0.05
    for name, (files, most) in kinds.items():
        share = float(np.mean(each_in_parallel(familiar, files)))
        yield report(f"familiar, of {len(files)} {name}", f"{share:.1%}", share <= most)
