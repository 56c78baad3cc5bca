"""The Python library and the exports for research, each on a small input and a large one."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import lesionary
from clinic.learning.judgements import judge
from pipeline.analysis import analyse
from pipeline.codec import decode
from pipeline.network.model import load_model
from scripts import datasets
from scripts.bench.harness import year
from scripts.bench.harness.bench import Bench
from scripts.bench.harness.processes import command, measured
from scripts.bench.harness.timing import report, timed
from store.db.database import Store


def run(bench: Bench) -> Iterator[bool]:
    paths = [path for path, _ in datasets.images(bench.data, "ham10000", [0])]
    largest = max((path for path, _ in datasets.images(bench.data, "native")), key=_pixels)
    for path in paths[0], largest:
        yield _describing(path)
    for count in 10, 200:
        transform = partial(lesionary.SignatureTransformer().transform, paths[:count])
        seconds = timed(transform, 2)[1]
        alone = timed(lambda: [_signature(path) for path in paths[:10]], 1)[1] * count / 10
        figures = f"{seconds / count * 1e3:.0f} ms each, {alone / seconds:.1f}× as fast as singly"
        yield report(f"SignatureTransformer, {count} images", figures)
    with TemporaryDirectory() as scratch:
        yield from _signatures(bench.folder, Path(scratch, "public"))
        yield from _signatures(bench.grown(100_000), Path(scratch, "grown"))
        seconds, megabytes = measured(command(bench.busy, "export", "register", scratch))
        yield report("export register, 10,000 patients", f"{seconds:.1f} s, {megabytes:.0f} MB")
        for count in 14, 700:
            yield _judgements(bench, Path(scratch, f"judged-{count}"), count)
    search = command(bench.folder, "search", min(bench.camera.iterdir()))
    plain, tapped = (
        min(measured(search + options)[0] for _ in range(3))
        for options in ([], ["--point", "0.5", "0.5"])
    )
    yield report("cold search --point", f"{tapped:.2f} s, {tapped / plain:.2f}× without")


def _pixels(path: Path) -> int:
    width, height = decode(path.read_bytes(), min_side=100).size
    return width * height


def _signature(path: Path) -> bytes:
    return analyse(path.read_bytes(), load_model(), labelled=True).signature


def _describing(path: Path) -> bool:
    pixels = decode(path.read_bytes()).image
    floor = timed(partial(_signature, path))[1]
    lesion, of_file = timed(partial(lesionary.describe, path))
    of_array = timed(partial(lesionary.describe, pixels))[1]
    plotting = timed(lambda: lesion.plot().savefig(io.BytesIO()), 1)[1]
    return report(
        f"describe, {_pixels(path) / 1e6:.1f} megapixels",
        f"{of_file * 1e3:.0f} ms from a file and {of_array * 1e3:.0f} ms from an array: "
        f"{of_file / floor:.2f}× and {of_array / floor:.2f}× its signature; plot {plotting:.1f} s",
    )


def _judgements(bench: Bench, folder: Path, count: int) -> bool:
    """Export the judgements of a clinic that has compared each capture with the next."""
    with Store(folder) as store:
        year.fill(store, count, bench.files, bench.derived)
        year.consent(store)
        for capture, case in pairwise(store.column("SELECT id FROM captures")):
            judge(store, capture, case, True, year.DOCTOR)
    seconds, megabytes = measured(command(folder, "export", "judgements", folder.parent))
    return report(f"export judgements, {count} captures", f"{seconds:.1f} s, {megabytes:.0f} MB")


def _signatures(folder: Path, out: Path) -> Iterator[bool]:
    """Export an atlas's signatures, read them back, and compare a hundredth with a tenth."""
    out.mkdir()
    seconds, megabytes = measured(command(folder, "export", "signatures", out))
    arrays, loading = timed(partial(lesionary.load_signatures, next(out.rglob("*.npz"))), 1)
    signatures = arrays["signatures"]
    figures = f"{seconds:.1f} s, {megabytes:.0f} MB; loading them {loading:.1f} s"
    yield report(f"export signatures, {len(signatures):,} cases", figures)
    comparing = partial(lesionary.distance_matrix, signatures[::100], signatures[::10])
    matrix, seconds = timed(comparing, 1)
    shape = "{:,} by {:,}".format(*matrix.shape)
    yield report(f"distance_matrix, {shape}", f"{seconds / matrix.size * 1e6:.1f} µs a pair")
