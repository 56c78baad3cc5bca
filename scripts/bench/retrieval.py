"""Retrieval on fold 0 against folds 1 to 4, and what a refit costs."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts import datasets
from scripts.bench.timing import report

_TARGETS = {"thesis": 0.78, "persistence": 0.86, "classical": 0.87}


def evaluate(folder: Path, *options: str) -> Any:
    command = [sys.executable, "-m", "lesionary", "--data", str(folder), "evaluate", "--json"]
    done = subprocess.run([*command, "--folds", "0", *options], capture_output=True, check=True)
    return json.loads(done.stdout)


def run(folder: Path) -> Iterator[bool]:
    for by, target in _TARGETS.items():
        for name in datasets.NAMES:
            only = ["--diagnoses", "nevus,melanoma"] if name == "ham10000" else []
            found = evaluate(folder, "--by", by, "--collection", name, *only)
            auc, equal = found["melanoma_auc"], found["other_weightings"]["equal weights"]
            low, high = found["intervals"]["melanoma_auc"]
            yield report(
                f"melanoma AUC by {by}, {name} {' '.join(only[1:])}",
                f"{auc:.3f} ({low:.2f} to {high:.2f}); equal weights {equal:.3f}",
                auc >= (target if only else equal),
            )
