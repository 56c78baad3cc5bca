"""The commands that are run now and then, each beside the least that its job could take."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from clinic.atlas.signatures import load_atlas
from clinic.atlas.weights import current
from clinic.common.bulk import each_in_parallel
from clinic.neighbours.search import search
from clinic.records.diagnoses import diagnose
from pipeline.describe.channels import select
from pipeline.describe.signature import descriptions
from scripts.bench.harness import year
from scripts.bench.harness.bench import Bench
from scripts.bench.harness.processes import command, measured
from scripts.bench.harness.timing import report, timed
from store.db.data_folder import STORE
from store.db.database import Store


def _beside(what: str, arguments: list[str], floor_name: str, floor: float) -> bool:
    seconds, megabytes = measured(arguments)
    figures = f"{seconds:.1f} s, {megabytes:.0f} MB; {seconds / floor:.1f}× {floor_name}"
    return report(what, figures)


def run(bench: Bench) -> Iterator[bool]:
    for folder in bench.folder, bench.grown(100_000):
        hashing = measured(["openssl", "sha256", str(folder / STORE)])[0]
        yield _beside(f"verify {folder.name}", command(folder, "verify"), "hashing it", hashing)
    with TemporaryDirectory() as scratch:
        yield from _research(bench, Path(scratch))
        yield from _exports(bench, Path(scratch))


def _evaluation(folder: Path) -> bool:
    """`evaluate` beside a search for each of its queries, which it may cost twice."""
    with Store(folder) as store:
        atlas = load_atlas(store)
        rows, weights = atlas.rows_where(lambda case: case.fold == 0), current(store, atlas.model)

    def ask(row: int) -> None:
        search(atlas, atlas.index.signature(row), weights, people=[atlas.cases[row].person])

    ask(rows[0])
    some = rows[:500].tolist()
    searching = timed(lambda: each_in_parallel(ask, some))[1] * len(rows) / len(some)
    seconds, megabytes = measured(command(folder, "evaluate", "--folds", 0))
    return report(
        f"evaluate, {len(rows):,} queries among {atlas.size:,} cases",
        f"{seconds:.1f} s, {megabytes:.0f} MB; {seconds / searching:.1f}× searching for them",
        seconds <= 2 * searching,
    )


def _research(bench: Bench, scratch: Path) -> Iterator[bool]:
    atlas, folder = bench.atlas, bench.folder
    rows = atlas.in_order(None)[:1000]

    def each_pair(by: str) -> float:
        queries = [descriptions(atlas.index.signature(row)) for row in rows[:20]]
        seconds = timed(lambda: [atlas.index.distances(q, select(by), rows) for q in queries])[1]
        return seconds / (len(queries) * len(rows))

    floor = "its distances on one core"
    for evaluated in folder, bench.grown(100_000):
        yield _evaluation(evaluated)
    files = scratch / "matrices"
    export = command(folder, "matrices", "export", files, "--by", "thesis", "--sample", 1000)
    yield _beside("matrices export, 5 of 1,000", export, floor, 10**6 * each_pair("thesis"))
    yield report("matrices fit", f"{measured(command(folder, 'matrices', 'fit', files))[0]:.1f} s")
    one_draw = measured(command(folder, "thesis"))[0]
    yield report("thesis", f"{one_draw:.1f} s")
    repeated = command(folder, "thesis", "--repeats", 3)
    yield _beside("thesis --repeats 3", repeated, "one draw", one_draw)
    importing = measured(command(scratch / "new", "import", bench.data / "acral"))[0]
    starter = command(folder, "starter", scratch, bench.data / "acral")
    yield _beside("starter of acral", starter, "importing it", importing)
    shutil.rmtree(scratch / "new")
    seconds = measured(command(scratch / "new", "import", scratch))[0]
    yield report("  loading it", f"{seconds:.1f} s, {seconds / importing:.2f}× importing it")


def _exports(bench: Bench, scratch: Path) -> Iterator[bool]:
    with Store(scratch / "clinic") as store:
        year.fill(store, 700, bench.files, bench.derived)
        year.consent(store)
        for lesion in store.column("SELECT id FROM lesions EXCEPT SELECT lesion FROM reports"):
            covers = store.column("SELECT id FROM captures WHERE lesion = ?", lesion)
            diagnose(
                store,
                lesion,
                year.DOCTOR,
                diagnosis="nevus",
                confirmed_by="expert consensus",
                covers=covers,
            )
    paths = list(bench.camera.iterdir())
    reading = sum(timed(partial(cv2.imread, str(path)))[1] for path in paths) / len(paths)
    for kind in "dicom", "cases":
        export = command(scratch / "clinic", "export", kind, scratch)
        yield _beside(f"export {kind}, 700 of 1080p", export, "imread", 700 * reading)
