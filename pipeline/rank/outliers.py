"""The ugly duckling: the lesion that is least like a patient's others."""

from collections.abc import Sequence

import numpy as np

from pipeline.arrays import Array
from pipeline.describe.channels import LEARNED
from pipeline.describe.packs import shortening
from pipeline.describe.signature import descriptions
from pipeline.rank.index import Index
from pipeline.rank.weights import Weights

# A patient's nevi fall into a few families, so a lesion is odd only if it is far from every family.
_NEAREST = 3


def dissimilarities(signatures: Sequence[bytes], weights: Weights) -> Array:
    """Return the (n, n) distances among some lesions, with each channel's cheap lower bound.

    The bound is the exact distance in all but the diagram channels, where it is near to it. The
    pattern's distance is not shortened here, or a melanoma would seem less odd than it is.
    """
    index, queries = Index(signatures), [descriptions(each) for each in signatures]
    parts = np.array([index.bounds(query, weights.factors) for query in queries])
    for place, name in enumerate(weights.factors):
        if name in LEARNED:
            own = shortening(np.array([query[name] for query in queries]))
            parts[:, place] /= np.outer(own, own)
    distances: Array = parts.sum(axis=1)
    return distances


def oddness(distances: Array) -> Array:
    """Return each lesion's mean distance to its three nearest others. It needs two or more."""
    others = np.sort(distances, axis=1)[:, 1:]  # the first is the lesion itself
    means: Array = others[:, :_NEAREST].mean(axis=1)
    return means
