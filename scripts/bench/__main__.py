import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import click
import cv2

from clinic.signatures import load_atlas
from scripts import datasets
from scripts.bench import (
    borders,
    hair,
    inspection,
    kernels,
    marks,
    pages,
    refit,
    retrieval,
    robustness,
    search,
)
from scripts.bench.timing import report, timed
from store.database import Store

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
PARTS = (
    "borders",
    "pages",
    "inspection",
    "marks",
    "adam",
    "classical",
    "overall",
    "robustness",
    "strangers",
    "refit",
    "hair",
    "kernels",
    "search",
)


@click.command()
@click.argument("data", type=FOLDER)
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(PARTS))
@click.option("--not-skin", type=FOLDER, help="Any pictures of other things.")
def main(data: Path, folder: Path, only: tuple[str, ...], not_skin: Path | None) -> None:
    """Measure on the collections in DATA, imported into the data folder FOLDER."""
    with Store(folder) as store:
        summaries, seconds = timed(lambda: datasets.stock(store, data), 1)
        added, skipped = sum(s.added for s in summaries), sum(len(s.skipped) for s in summaries)
        met = [
            report("import", f"{added:,} added in {seconds:.0f} s, {skipped} skipped", not skipped)
        ]
        atlas = load_atlas(store)
        parts: dict[str, Callable[[], Iterable[bool]]] = {
            "borders": lambda: borders.run(data),
            "pages": lambda: pages.run(data),
            "inspection": lambda: inspection.run(data),
            "marks": lambda: marks.run(data),
            "adam": lambda: retrieval.adam(folder),
            "hair": lambda: hair.run(data),
            "classical": lambda: retrieval.classical(folder),
            "overall": lambda: retrieval.overall(folder),
            "robustness": lambda: robustness.second_press(atlas, data),
            "strangers": lambda: robustness.strangers(atlas, data, not_skin),
            "refit": lambda: refit.run(
                folder, atlas, seconds if added == len(atlas.cases) else None
            ),
            "kernels": lambda: kernels.run(data),
            "search": lambda: search.run(store, data),
        }
        for name in (name for name in PARTS if name in only or not only):
            if name in ("hair", "kernels", "search"):  # these come last, and get one core
                os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
                cv2.setNumThreads(1)
            met += parts[name]()
    sys.exit(0 if all(met) else 1)


main()
