"""Make the shipped weights: fold 1's lesions are the queries, and folds 1 to 4 the atlas."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import click
import numpy as np

from clinic import candidates
from clinic.signatures import load_atlas
from pipeline.channels import select
from pipeline.names import RANKINGS, SIGNATURE_VERSION
from pipeline.signature import descriptions
from pipeline.weights import FAMILIAR_SIZES, SHIPPED, Weights
from scripts import datasets
from store.database import Store

_FAMILIAR_SHARE = 0.99


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
def main(data: Path, folder: Path) -> None:
    """Fit on the collections in DATA, imported into the data folder FOLDER."""
    with Store(folder) as store:
        datasets.stock(store, data)
        atlas = load_atlas(store)
    pool = atlas.rows_where(lambda case: case.fold != 0 and case.malignancy != "uncertain")
    queries = pool[np.array([atlas.cases[row].fold == 1 for row in pool])]
    rows, names = candidates.balanced(atlas, queries, len(queries)), select("overall")
    index = atlas.index
    pairs = np.array(
        [
            index.distances(descriptions(index.signature(row)), names, rows[rows != row])
            for row in rows[::2]
        ]
    )
    scales = {name: float(np.median(pairs[:, k])) for k, name in enumerate(names)}
    shipped = {}
    for by in RANKINGS:
        own = {name: scales[name] for name in select(by)}
        prior = candidates.equal(Weights(SIGNATURE_VERSION, by, {}, own, []))
        weights = candidates.neighbourhood(atlas, queries, pool, prior)
        total = np.array([weights.factors.get(name, 0) for name in names]) @ pairs
        others = np.random.default_rng(0).permuted(total, axis=1)
        limits = [np.quantile(others[:, :n].min(axis=1), _FAMILIAR_SHARE) for n in FAMILIAR_SIZES]
        shipped[by] = asdict(replace(weights, familiar_within=limits))
    SHIPPED.write_text(json.dumps(shipped, indent=1) + "\n")


if __name__ == "__main__":
    main()
