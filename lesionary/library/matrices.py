"""Writing a researcher's own distances as a file that `lesionary matrices fit` reads."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from store.formats import matrices


def write_matrix(
    path: str | os.PathLike[str], ids: Iterable[object], melanoma: ArrayLike, distances: ArrayLike
) -> None:
    """Write the (n, n) distances among n nevi and melanomas as a `.csv` or `.xlsx` matrix file.

    `melanoma` is true for each melanoma, and false for each nevus.
    """
    names, classes, table = [*map(str, ids)], np.asarray(melanoma), np.asarray(distances, float)
    if Path(path).suffix not in (".csv", ".xlsx"):
        raise ValueError(f"{path} must end in .csv or .xlsx")
    if classes.shape != (len(names),) or not np.isin(classes, (0, 1)).all():
        raise ValueError(f"melanoma must be true or false for each of the {len(names)} ids")
    if table.shape != (len(names),) * 2 or not np.isfinite(table).all():
        raise ValueError(f"distances must be {len(names)}×{len(names)} finite numbers")
    matrices.write_matrix(Path(path), names, classes, table)
