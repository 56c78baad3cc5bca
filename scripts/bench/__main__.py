import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import click
import cv2

from scripts import datasets
from scripts.bench.accuracy import (
    borders,
    differential,
    doubts,
    duckling,
    follow_up,
    hair,
    inspection,
    marks,
    pages,
    retrieval,
    robustness,
)
from scripts.bench.harness import peer
from scripts.bench.harness.bench import Bench
from scripts.bench.harness.timing import report, timed
from scripts.bench.speed import (
    archive,
    chores,
    commands,
    endurance,
    extremes,
    kernels,
    library,
    pi,
    refit,
    reports,
    scale,
    screens,
    search,
    survey,
    sync,
)
from store.db.database import Store

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
Part = Callable[[Bench], Iterable[bool]]
_ON_EVERY_CORE: dict[str, Part] = {
    "borders": lambda s: borders.run(s.data),
    "pages": lambda s: pages.run(s.data),
    "inspection": lambda s: inspection.run(s.data),
    "doubts": lambda s: doubts.run(s.data),
    "marks": lambda s: marks.run(s.data),
    "follow-up": lambda s: follow_up.run(s.data),
    "duckling": lambda s: duckling.run(s.data),
    "adam": lambda s: retrieval.adam(s.folder),
    "classical": lambda s: retrieval.classical(s.folder),
    "overall": lambda s: retrieval.overall(s.folder),
    "differential": lambda s: differential.run(s.atlas),
    "robustness": lambda s: robustness.second_press(s.atlas, s.data),
    "strangers": lambda s: robustness.strangers(s.atlas, s.data, s.not_skin),
    "refit": lambda s: refit.run(s.folder, s.grown(100_000)),
    "press": lambda s: screens.press(s.grown(s.atlas.size), s.camera),
    "screens": lambda s: screens.others(s.busy, s.camera),
    "survey": lambda s: survey.run(s.busy, s.data, s.camera),
    "reports": lambda s: reports.run(s.busy, s.camera),
    "quiz": lambda s: reports.quiz(s.grown(s.atlas.size), s.camera),
    "sync": sync.run,
    "import": lambda s: commands.importing(s.data, s.grown(100_000)),
    "archive": lambda s: archive.run(s.data),
    "cold": lambda s: commands.cold(
        {"26": s.tiny, "the public": s.folder, "100,000": s.grown(100_000)}, s.camera
    ),
    "chores": chores.run,
    "library": library.run,
    "daemon": lambda s: scale.daemons(s.grown(10_000), s.grown(100_000), s.camera),
    "beside": lambda s: endurance.beside_other_work(s.grown(10_000), s.data, s.camera),
    "soak": lambda s: endurance.soak(s.grown(10_000), s.camera),
}
_ON_ONE_CORE: dict[str, Part] = {
    "hair": lambda s: hair.run(s.data),
    "kernels": lambda s: kernels.run(s.data),
    "search": lambda s: search.run(s.store, s.data),
    "pi": lambda s: pi.run(s.grown(s.atlas.size), s.camera),
    "peer": lambda s: peer.run(s.atlas, s.camera),
    "sizes": lambda s: extremes.sizes(s.atlas, s.camera),
    "hostile": lambda s: extremes.hostile(s.atlas, s.camera),
    "differential-cost": lambda s: scale.differential(s.grown(100_000), s.camera),
    "scale": lambda s: scale.searches(s.grown(10_000), s.grown(100_000), s.camera),
}
PARTS = _ON_EVERY_CORE | _ON_ONE_CORE


@click.command()
@click.argument("data", type=FOLDER)
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(PARTS)))
@click.option("--not-skin", type=FOLDER, help="JPEG photographs of other things.")
def main(data: Path, folder: Path, only: tuple[str, ...], not_skin: Path | None) -> None:
    """Measure on the collections in DATA, imported into the data folder FOLDER."""
    with Store(folder) as store:
        summaries, seconds = timed(lambda: datasets.stock(store, data), 1)
        added, skipped = sum(s.added for s in summaries), sum(len(s.skipped) for s in summaries)
        report("import", f"{added:,} added in {seconds:.0f} s, {skipped} skipped")
        met: list[bool] = []
        bench = Bench(data, store, not_skin)
        for name in only or [name for name in PARTS if name != "soak"]:
            cores = os.sched_getaffinity(0)
            if name in _ON_ONE_CORE:
                os.sched_setaffinity(0, {max(cores)})
                cv2.setNumThreads(1)
            met += PARTS[name](bench)
            os.sched_setaffinity(0, cores)
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
