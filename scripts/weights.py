"""Make the shipped weights from fold 1 of the public collections."""

import json
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np

from pipeline.analysis import analyse
from pipeline.channels import select
from pipeline.names import RANKINGS, SIGNATURE_VERSION
from pipeline.signature import Index, descriptions
from pipeline.weights import FAMILIAR_SIZES, SHIPPED, Weights
from scripts import datasets

_FAMILIAR_SHARE = 0.99


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def main(data: Path) -> None:
    images = [row for name in datasets.NAMES for row in datasets.images(data, name, [1])]
    one_each = {label.lesion: path for path, label in images}.values()
    signatures = [analyse(path.read_bytes(), labelled=True).signature for path in one_each]
    index, names, rows = Index(signatures), select("overall"), np.arange(len(signatures))
    pairs = np.array([index.distances(descriptions(s), names, rows) for s in signatures])
    scales = {name: float(np.median(pairs[:, k])) for k, name in enumerate(names)}
    shipped = {}
    for by in RANKINGS:
        chosen = select(by)
        total = np.mean([pairs[:, names.index(name)] / scales[name] for name in chosen], axis=0)
        others = np.random.default_rng(0).permuted(
            total[rows[:, None] != rows].reshape(len(rows), -1), axis=1
        )
        limits = [np.quantile(others[:, :n].min(axis=1), _FAMILIAR_SHARE) for n in FAMILIAR_SIZES]
        shares = dict.fromkeys(chosen, 1 / len(chosen))
        own = {name: scales[name] for name in chosen}
        shipped[by] = asdict(Weights(SIGNATURE_VERSION, by, shares, own, limits))
    SHIPPED.write_text(json.dumps(shipped, indent=1) + "\n")


if __name__ == "__main__":
    main()
