"""A pattern that leans towards melanoma is nearer in a search, and no less of an ugly duckling."""

import numpy as np
import pytest

from device.simulator import simulate
from pipeline.describe.segmented import Segmented
from pipeline.describe.signature import describe, descriptions
from pipeline.rank.index import Index
from pipeline.rank.outliers import dissimilarities
from pipeline.rank.weights import shipped

LESION = simulate(3)
LEAN = 40


def signature(looks, lean):
    pattern = np.array([looks] * 127 + [lean], np.uint8)
    return describe(Segmented(LESION.image, LESION.mask, np.ones_like(LESION.mask), pattern), 0.0)


def test_of_two_cases_that_are_as_alike_the_one_that_leans_is_nearer():
    signatures = [signature(128, 0), signature(140, 0), signature(140, LEAN)]
    index, rows = Index(signatures), np.arange(3)
    queries = [descriptions(each) for each in signatures]
    distances = np.array([index.distances(each, ["pattern"], rows)[0] for each in queries])
    assert distances[0, 2] < 0.8 * distances[0, 1]
    assert (distances == distances.T).all()
    assert not distances.diagonal().any()
    bounds = [index.bounds(each, {"pattern": 1.0})[0] for each in queries]
    assert np.array(bounds) == pytest.approx(distances, rel=1e-6)


def test_a_lesion_that_leans_is_no_less_unlike_a_patients_others():
    signatures = [signature(128, 0), signature(140, 0), signature(140, LEAN)]
    distances = dissimilarities(signatures, shipped("overall"))
    assert distances[0, 2] >= distances[0, 1]
