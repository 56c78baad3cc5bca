"""Retrieval on fold 0 against folds 1 to 4."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts import datasets
from scripts.bench.harness.processes import command
from scripts.bench.harness.timing import report

_TARGETS = {"thesis": 0.78, "persistence": 0.88, "classical": 0.87}
_PERSISTENCE_ELSEWHERE = {"isic2017": 0.79, "milk10k": 0.89}
_OVERALL = {"ham10000": 0.89, "isic2017": 0.88, "acral": 0.985, "milk10k": 0.93, "isic2020": 0.87}
_MOST = {"missed_share": 0.05, "benign_majority_share": 0.25, "malignant_majority_share": 0.12}
_BY_GROUP = ("melanoma_auc", *_MOST, "precision_at_10")


def evaluate(folder: Path, *options: str) -> Any:
    arguments = command(folder, "evaluate", "--json", "--folds", 0, *options)
    done = subprocess.run(arguments, capture_output=True, check=True)
    return json.loads(done.stdout)


def classical(folder: Path) -> Iterator[bool]:
    for by, target in _TARGETS.items():
        targets = {"ham10000": target} | (_PERSISTENCE_ELSEWHERE if by == "persistence" else {})
        for name in dict.fromkeys([*datasets.MEASURED, *targets]):
            only = ["--diagnoses", "nevus,melanoma"] if name == "ham10000" else []
            found = evaluate(folder, "--exhaustive", "--by", by, "--collection", name, *only)
            auc, equal = found["melanoma_auc"], found["other_weightings"]["equal weights"]
            yield report(
                f"melanoma AUC by {by}, {name} {' '.join(only[1:])}",
                f"{_figure(found, 'melanoma_auc')}; equal weights {equal:.3f}",
                # The shipped shares may be the equal ones, and then only rounding parts the two.
                auc >= targets.get(name, 0) and round(auc, 3) >= round(equal, 3),
            )


def overall(folder: Path) -> Iterator[bool]:
    """Every collection's fold 0 against one atlas of all collections' other folds."""
    found = evaluate(folder, "--exhaustive")
    for name, most in _MOST.items():
        yield report(name, _figure(found, name), found[name] <= most)
    others = found["other_weightings"]
    report(
        "melanoma AUC",
        f"{_figure(found, 'melanoma_auc')}, by pattern {others['pattern alone']:.3f}",
    )
    report("  without", ", ".join(f"{k[8:]} {x:.3f}" for k, x in others.items() if "without" in k))
    for name, target in _OVERALL.items():
        own = found["per_collection"][name]
        auc, familiar = own["melanoma_auc"], own["familiar_share"]
        yield report(f"melanoma AUC, {name}", _figure(own, "melanoma_auc"), auc >= target)
        yield report("  familiar", _figure(own, "familiar_share"), familiar >= 0.97)
    every_tone, darker = found["per_collection"]["milk10k"], found["per_skin_tone"]["0 to 2"]
    auc = every_tone["cancer_auc"]
    yield report("cancer AUC, milk10k", _figure(every_tone, "cancer_auc"), auc >= 0.9)
    near = darker["cancer_auc"] >= auc - 0.03
    yield report("  on skin tones 0 to 2", _figure(darker, "cancer_auc"), near)
    for grouping in "collection", "diagnosis", "confirmation", "site", "sex", "age", "skin_tone":
        for group, own in found[f"per_{grouping}"].items():
            figures = (f"{x} {_figure(own, x)}" for x in _BY_GROUP if x in own)
            report(f"  {group}, {own['queries']}", "; ".join(figures))


def _figure(found: Any, name: str) -> str:
    return "{:.3f} ({:.2f} to {:.2f})".format(found[name], *found["intervals"][name])


def adam(folder: Path) -> Iterator[bool]:
    options = "--adam --by shape --collection ham10000 --diagnoses nevus,melanoma"
    yield report("ADAM, ham10000", str(evaluate(folder, *options.split())["adam"]))
