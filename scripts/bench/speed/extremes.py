"""Each feature on small, large, hairy and hostile images, beside the time to read the file."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from clinic.atlas.conversions import depilate_files, segment_files
from clinic.atlas.inspection import inspect_file
from clinic.neighbours.file_search import search_file
from clinic.neighbours.search import search
from device.simulator import draw_hair
from pipeline.analysis import analyse
from pipeline.arrays import Image
from pipeline.codec import decode, encode_jpeg, encode_png
from pipeline.errors import LesionaryError
from pipeline.rank.weights import shipped
from scripts.bench.harness.timing import report, timed
from store.atlas.atlas import Atlas

_SIZES = {"0.3": (640, 480), "2": (1920, 1080), "20": (5184, 3888)}  # megapixels


def sizes(atlas: Atlas, camera: Path) -> Iterator[bool]:
    sources = [decode(path.read_bytes()).image for path in sorted(camera.iterdir())[1::9]]
    with TemporaryDirectory() as scratch:
        path, out = Path(scratch, "a.jpg"), Path(scratch, "out")
        features: dict[str, Callable[[], object]] = {
            "imread": lambda: cv2.imread(str(path)),
            "imread and a PNG": lambda: cv2.imwrite(
                f"{path}.png", np.asarray(cv2.imread(str(path)))
            ),
            "search": lambda: search_file(atlas, path, shipped("overall")),
            "segment": lambda: list(segment_files([path], out, "network", atlas.model)),
            "depilate": lambda: list(depilate_files([path], out)),
            "measure": lambda: inspect_file(path, atlas.model),
        }
        for name, size in _SIZES.items():
            for hairs in 0, 40:
                times = []
                for source in sources:
                    image = cv2.resize(
                        draw_hair(source, 1, hairs)[0], size, interpolation=cv2.INTER_CUBIC
                    )
                    path.write_bytes(encode_jpeg(image, quality=90))
                    times.append([timed(feature, 2)[1] for feature in features.values()])
                figures = zip(features, 1e3 * np.median(times, axis=0), strict=True)
                yield report(
                    f"{name} MP, {hairs} hairs", ", ".join(f"{f} {ms:.1f} ms" for f, ms in figures)
                )


def _hostile() -> dict[str, Image]:
    chance, (y, x) = np.random.default_rng(0), np.indices((1080, 1920))

    def blocks(side: int) -> Image:
        coarse = chance.integers(0, 256, (1080 // side, 1920 // side, 3), np.uint8)
        return cv2.resize(coarse, (1920, 1080), interpolation=cv2.INTER_NEAREST)

    def grey(pattern: Image) -> Image:
        return np.dstack([(pattern * 200 + 30).astype(np.uint8)] * 3)

    images = {f"noise of {side}": blocks(side) for side in (1, 4, 12, 24)}
    images |= {
        f"checkerboard of {side}": grey((y // side + x // side) % 2) for side in (1, 6, 11, 22)
    }
    images["stripes"] = grey((x + y // 3) // 9 % 3 > 0)
    images["rings"] = grey(np.hypot(x - 960, y - 540) // 12 % 3 > 0)
    images["specks"] = grey(
        cv2.dilate((chance.random(x.shape) < 0.002).view(np.uint8), np.ones((5, 5))) == 0
    )
    return images


def hostile(atlas: Atlas, camera: Path) -> Iterator[bool]:
    """Each is also searched with a drawn border around all of it, which nothing can refuse."""
    weights = shipped("overall")
    usual = np.median(
        [timed(partial(search_file, atlas, p, weights), 2)[1] for p in camera.iterdir()]
    )
    everything = encode_png(np.ones((108, 192), bool))

    def ask(file: bytes, border: bytes | None) -> None:
        with suppress(LesionaryError):
            analysis = analyse(file, atlas.model, border=border)
            _ = analysis.faults, search(atlas, analysis.signature, weights)

    times = {
        name + ", outlined" * bool(border): timed(
            partial(ask, encode_jpeg(image, quality=90), border), 2
        )[1]
        for name, image in _hostile().items()
        for border in (None, everything)
    }
    worst = sorted(times, key=lambda name: -times[name])[:3]
    figures = "; ".join(f"{name} {times[name] / usual:.1f}×" for name in worst)
    yield report(
        f"worst of {len(times)} hostile images, against the usual",
        figures,
        bool(times[worst[0]] <= 10 * usual),
    )
