"""Run every kernel on simulated lesions, which compiles them, proves them and times them."""

import time

import numpy as np

from clinic.atlas.weights import default
from device.simulator import simulate
from pipeline.analysis import analyse
from pipeline.codec import encode_jpeg
from pipeline.errors import DeviceError
from pipeline.measure.doubts import find_doubts
from pipeline.measure.measures import measure
from pipeline.network.model import Model
from pipeline.rank.index import Index
from pipeline.rank.search import nearest


def sample_file(seed: int = 0) -> bytes:
    """Return a 1080p JPEG of a simulated lesion."""
    return encode_jpeg(simulate(seed, size=(1920, 1080), hairs=10).image, quality=90)


def self_test(model: Model | None) -> float:
    """Check that a search finds a known lesion, and time an analysis.

    Returns the seconds from a 1080p file to its signature.
    """
    files = [sample_file(seed) for seed in range(2)]
    index, rows = Index(analyse(file, model).signature for file in files), np.arange(2)
    start = time.perf_counter()
    analysis = analyse(files[1], model)
    signature, _ = analysis.signature, analysis.faults
    seconds = time.perf_counter() - start
    find_doubts(analysis.lesion)
    measure(analysis)
    found = nearest(
        index, signature, default(model, "overall"), lesions=rows, ties=rows.astype(np.uint64)
    )
    if [(match.row, match.distance > 0) for match in found] != [(1, False), (0, True)]:
        raise DeviceError("a search does not find a lesion that it was given")
    return seconds
