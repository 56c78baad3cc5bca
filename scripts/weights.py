"""Make the shipped weights: fold 1's lesions are the queries, and folds 1 to 4 the atlas."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import click
import numpy as np

from clinic.atlas.signatures import load_atlas
from clinic.learning import candidates, queries
from clinic.learning.evaluate import evaluate
from clinic.learning.refit import is_held_out
from pipeline.arrays import Array
from pipeline.describe.channels import LEARNED, select
from pipeline.describe.signature import descriptions
from pipeline.names import RANKINGS
from pipeline.network.model import signature_version
from pipeline.rank import familiarity
from pipeline.rank.weights import SHIPPED, Weights
from scripts import datasets
from store.atlas.atlas import Atlas
from store.db.database import Store

_TRUST = (1, 0.75, 0.5, 0.25)  # how far to go from equal weights towards the fit
_CHECKING_QUERIES = 1200  # of each collection
_PATTERN_SHARE = 0.7  # of `overall`; on fold 1 it beat the fitted 0.43, and 1, in melanoma AUC


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
def main(data: Path, folder: Path) -> None:
    """Fit on the collections in DATA, imported into the data folder FOLDER."""
    with Store(folder) as store:
        datasets.stock(store, data)
        atlas = load_atlas(store)
        checking = queries.from_atlas(store, atlas, [2, 3, 4])
    pool = atlas.rows_where(
        lambda c: c.fold != 0 and c.malignancy != "uncertain" and not is_held_out(c.person)
    )
    asking = pool[np.array([atlas.cases[row].fold == 1 for row in pool])]
    # The pattern flatters the lesions that trained the network, so they do not ask where it counts.
    unseen = asking[[not atlas.was_trained_on(*atlas.cases[row].identities) for row in asking]]
    rows, names = candidates.balanced(atlas, unseen, len(unseen)), select("overall")
    sample = {row: descriptions(atlas.index.signature(row)) for row in rows[::3]}
    pairs = np.array(
        [atlas.index.distances(q, names, rows[rows != row]) for row, q in sample.items()]
    )
    scales = {name: float(np.median(pairs[:, k])) for k, name in enumerate(names)}

    def equal(by: str) -> Weights:
        own = {name: scales[name] for name in select(by)}
        return candidates.equal(Weights(signature_version(atlas.model), by, {}, own))

    fitted = {
        by: candidates.neighbourhood(atlas, asking, pool, equal(by))
        for by in RANKINGS
        if not {*select(by)} & {*LEARNED}
    }
    shipped = _trusted(atlas, checking, fitted) | {"pattern": equal("pattern")}
    overall = candidates.neighbourhood(atlas, unseen, pool, _with_pattern(equal("overall")))
    shipped["overall"] = _with_pattern(overall)
    factors = shipped["classical"].factors
    bounds = [
        atlas.index.bounds(query, factors).sum(axis=0)[rows[rows != row]]
        for row, query in sample.items()
    ]
    contents = {
        "rankings": {by: asdict(shipped[by]) for by in RANKINGS},
        "familiar_within": familiarity.calibrate(np.array(bounds)),
    }
    SHIPPED.write_text(json.dumps(contents, indent=1) + "\n")


def _with_pattern(weights: Weights) -> Weights:
    rest = (1 - _PATTERN_SHARE) / (1 - weights.shares["pattern"])
    shares = {name: share * rest for name, share in weights.shares.items()}
    return replace(weights, shares=shares | {"pattern": _PATTERN_SHARE})


def _trusted(
    atlas: Atlas, checking: list[queries.Query], fitted: dict[str, Weights]
) -> dict[str, Weights]:
    """Draw each fit towards equal weights until, on other folds, no collection loses by it."""
    blends = {f"{by} {t}": _blend(fit, t) for by, fit in fitted.items() for t in (*_TRUST, 0)}
    every = fitted["classical"]
    others: dict[str, Array] = {
        key: blend.factors_of(every.scales) for key, blend in blends.items()
    }

    def aucs(name: str) -> dict[str, float]:
        own = [query for query in checking if query.case.collection == name][:_CHECKING_QUERIES]
        found = evaluate(
            atlas,
            own,
            every,
            without_folds=[0],
            only=lambda c: c.collection == name,
            exhaustive=True,
            others=others,
            trained_on_too=True,
        )
        return found.other_weightings

    tables, chosen = [aucs(name) for name in datasets.MEASURED], {}
    for by in fitted:
        safe = (t for t in _TRUST if all(auc[f"{by} {t}"] >= auc[f"{by} 0"] for auc in tables))
        trust = next(safe, 0)
        chosen[by] = blends[f"{by} {trust}"]
        print(f"{by}: {trust:.0%} of the fit")
    return chosen


def _blend(fit: Weights, trust: float) -> Weights:
    powers = {name: share**trust for name, share in fit.shares.items()}
    return replace(fit, shares={name: x / sum(powers.values()) for name, x in powers.items()})


if __name__ == "__main__":
    main()
