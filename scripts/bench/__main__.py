import os
import sys
from pathlib import Path

import click
import cv2

from scripts.bench import borders, kernels, search
from store.database import Store


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("atlas", type=click.Path(path_type=Path))
def main(data: Path, atlas: Path) -> None:
    """Measure on the collections in DATA, imported into the data folder ATLAS."""
    with Store(atlas) as store:
        imported = search.stock(store, data)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        cv2.setNumThreads(1)
        met = [imported, *kernels.run(data), *search.run(store, data), *borders.run(data)]
    sys.exit(0 if all(met) else 1)


main()
