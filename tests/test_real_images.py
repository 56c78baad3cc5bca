"""Short checks on the public collections, where they are at hand."""

import numpy as np
import pytest

from scripts import datasets
from scripts.bench.borders import jaccards
from store.labels import read_labels


def test_borders_of_real_nevi_and_melanomas(real_data):
    images = datasets.images(real_data, "ham10000", [1])
    paths = [path for path, label in images if label.meaning.diagnosis in ("nevus", "melanoma")]
    assert np.mean(jaccards(paths[::5])) >= 0.81


@pytest.mark.parametrize(
    ("name", "diagnosis"),
    [
        ("2024-metadata", "nevus"),
        ("newer-metadata-benign", "nevus"),
        ("newer-metadata-malignant", "melanoma"),
    ],
)
def test_the_archives_own_tables_are_read_whole(real_data, name, diagnosis):
    table = read_labels(real_data / f"tables/isic-archive-{name}.csv")
    assert (table.skipped, table.labels[0].meaning.diagnosis) == ([], diagnosis)
