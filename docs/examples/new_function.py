"""Does a new measuring function, saturation, help the thesis's five?

Run it as `python new_function.py COLLECTION OUT`. COLLECTION holds `images/` and a `labels.csv`
with the columns `image`, `lesion_id` and `diagnosis`. The matrices are written in the folder OUT.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

import lesionary

FIVE = ["blue", "red", "green", "border", "total_variation"]
MOST_OF_EACH = 150
collection, out = map(Path, sys.argv[1:])
out.mkdir(parents=True, exist_ok=True)

# 1. Describe one image of each lesion. Two of one lesion would find each other, and flatter any
#    function. A fold 0 is kept for a final test.
with (collection / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
    rows = {row["lesion_id"]: row for row in csv.DictReader(file) if row.get("fold") != "0"}
ids, melanoma, lesions = [], [], []
for diagnosis in "nevus", "melanoma":
    for row in [row for row in rows.values() if row["diagnosis"] == diagnosis][:MOST_OF_EACH]:
        try:
            lesions.append(lesionary.describe(collection / "images" / row["image"]))
        except lesionary.NoLesionError:
            continue
        ids.append(row["image"])
        melanoma.append(diagnosis == "melanoma")


# 2. A measuring function gives each block a number. Its corner points are its troughs, here the
#    greyest patches. `blocks` is masked outside the lesion, and so is what is made from it.
def saturation(lesion):
    return 1 - lesion.blocks.min(axis=2) / (lesion.blocks.max(axis=2) + 1.0)


diagrams = {name: [lesion.diagrams[name] for lesion in lesions] for name in FIVE}
diagrams["saturation"] = [lesionary.corner_points(saturation(lesion)) for lesion in lesions]

# 3. Write each function's matrix of bottleneck distances.
for name, own in diagrams.items():
    lesionary.write_matrix(
        out / f"{name}.csv", ids, melanoma, lesionary.bottleneck_matrix(own, own)
    )

# 4. Fit weights without the new matrix and with it. Only the cross-validated figures can tell.
for title, names in ("The five", FIVE), ("With saturation", diagrams):
    command = [sys.executable, "-m", "lesionary", "matrices", "fit", "--model", "matrix", "--json"]
    found = json.loads(subprocess.check_output([*command, *(out / f"{n}.csv" for n in names)]))
    accuracy, auc = (found["cross_validated"][name] for name in ("accuracy", "melanoma_auc"))
    print(f"{title}: weights", *(f"{weight:.2f}" for weight in found["weights"]))
    print("  accuracy {value:.3f} ({low:.3f} to {high:.3f})".format(**accuracy))
    print("  melanoma AUC {value:.3f} ({low:.3f} to {high:.3f})".format(**auc))
