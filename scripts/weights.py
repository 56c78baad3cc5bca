"""Make the shipped weights: each channel's scale, and the pattern's share of `overall`.

Among the other channels, shares are equal. Fitted ones gain nothing on a collection that the fit
has not seen (docs/weights.md), and equal ones cannot be swayed by chance.
"""

import json
from dataclasses import asdict, replace
from pathlib import Path

import click
import numpy as np

from clinic.atlas.signatures import load_atlas
from clinic.common.bulk import no_progress
from clinic.common.priority import no_pause
from clinic.learning import candidates, refit
from pipeline.arrays import Array
from pipeline.describe.channels import select
from pipeline.describe.signature import descriptions
from pipeline.names import RANKINGS
from pipeline.network.model import signature_version
from pipeline.rank import familiarity
from pipeline.rank.weights import SHIPPED, Weights
from scripts import datasets
from store.atlas.atlas import Atlas
from store.db.database import Store

# The first holds unless another is clearly better, by the test that a refit must pass.
_PATTERN_SHARES = (0.7, 0.5, 0.6, 0.8, 0.9)
# Each of these makes retrieval worse. They still rank `--by shape`, and a refit may use them.
_NOT_IN_OVERALL = select("shape")


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
def main(data: Path, folder: Path) -> None:
    """Measure on the collections in DATA, imported into the data folder FOLDER."""
    with Store(folder) as store:
        datasets.stock(store, data)
        atlas = load_atlas(store)
    write_weights(atlas)


def write_weights(atlas: Atlas) -> None:
    """Write `weights.json`. Fold 1's lesions are the queries, and folds 1 to 4 the atlas."""
    pool = atlas.rows_where(lambda case: case.fold != 0 and case.malignancy != "uncertain")
    # The pattern flatters the lesions that trained the network, so they do not ask.
    unseen = atlas.rows_where(
        lambda case: case.fold == 1 and not atlas.was_trained_on(*case.identities)
    )
    rows, names = atlas.one_of_each_lesion(unseen[np.isin(unseen, pool)]), select("overall")
    sample = {row: descriptions(atlas.index.signature(row)) for row in rows[::3]}
    pairs = np.array(
        [atlas.index.distances(q, names, rows[rows != row]) for row, q in sample.items()]
    )
    scales = {name: float(np.median(pairs[:, k])) for k, name in enumerate(names)}
    version = signature_version(atlas.model)
    shipped = {
        by: candidates.equal(Weights(version, by, {}, {name: scales[name] for name in select(by)}))
        for by in RANKINGS
    }
    shipped["overall"] = _overall(atlas, rows, pool, shipped["overall"])
    factors = shipped["classical"].factors
    bounds = [
        atlas.index.bounds(query, factors).sum(axis=0)[rows[rows != row]]
        for row, query in sample.items()
    ]
    contents = {
        "rankings": {by: asdict(weights) for by, weights in shipped.items()},
        "familiar_within": familiarity.calibrate(np.array(bounds)),
    }
    SHIPPED.write_text(json.dumps(contents, indent=1) + "\n")


def _overall(atlas: Atlas, queries: Array, pool: Array, equal: Weights) -> Weights:
    """Choose the pattern's share by real searches. The channels that help share the rest."""
    helping = [name for name in select("classical") if name not in _NOT_IN_OVERALL]
    field = {}
    for share in _PATTERN_SHARES:
        shares = dict.fromkeys(helping, (1 - share) / len(helping)) | {"pattern": share}
        field[f"pattern {share}"] = replace(equal, shares=dict.fromkeys(equal.shares, 0.0) | shares)
    trials = refit.compare(atlas, queries, pool, field, no_progress, no_pause)
    for each in trials:
        print(f"{each.name}: gain {each.gain:+.4f}, noise {each.noise:.4f}, {each.missed} missed")
    chosen = refit.choose(trials)[0] or trials[0].name
    print(f"Shipping {chosen}, by {len(queries):,} lesions that the network has not seen")
    return field[chosen]


if __name__ == "__main__":
    main()
