"""The two public functions beside GUDHI and Topp."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import topp
from gudhi.sklearn.cubical_persistence import CubicalPersistence

from lesionary import bottleneck_matrix, corner_points
from pipeline.analysis import analyse
from pipeline.arrays import Array
from pipeline.codec import decode
from pipeline.regions import resize
from scripts import datasets
from scripts.bench.harness.timing import report, timed
from tests import oracles


def run(data: Path) -> Iterator[bool]:
    files = [path.read_bytes() for path, _ in datasets.images(data, "ham10000", [0])[:90]]
    full = [decode(file).image[..., n % 3].copy() for n, file in enumerate(files)]
    native = [
        decode(path.read_bytes()).image[..., 2].copy()
        for path, _ in datasets.images(data, "native")
    ]
    yield _corner_points("150×112", [resize(plane, (150, 112)) for plane in full])
    yield _corner_points("600×450", full)
    yield _corner_points("camera files", native)
    chance = np.random.default_rng(0)
    for kind in "float32", "float64":
        smooth = [cv2.GaussianBlur(plane.astype(kind) / 255, (0, 0), 1) for plane in full[:30]]
        yield _corner_points(f"150×112, {kind}", [plane[::4, ::4].copy() for plane in smooth])
        yield _corner_points(f"600×450, {kind}", smooth)
        yield _corner_points(f"noise, {kind}", list(chance.random((10, 450, 600)).astype(kind)))

    graphs = [analyse(file, None, labelled=True).lesion.graph for file in files]
    diagrams = [corner_points(g.colours[..., 2], g.inside) for g in graphs]
    queries, targets = diagrams[:30], diagrams[30:]
    ours, own_time = timed(lambda: bottleneck_matrix(queries, targets))
    ready = [topp.prepare_diagram(diagram) for diagram in diagrams]
    theirs, peer_time = timed(
        lambda: [topp.bottleneck_distances(q, ready[30:]) for q in ready[:30]], 3
    )
    slow = [[oracles.bottleneck(a, b) for b in targets[:20]] for a in queries[:5]]
    equal = np.array_equal(ours, theirs) and np.array_equal(ours[:5, :20], slow)
    yield report(
        f"bottleneck, median {np.median([len(d) for d in diagrams]):.0f} points",
        f"{own_time / ours.size * 1e6:.2f} µs a pair, {peer_time / own_time:.0f}× Topp; "
        f"equal to Topp and the oracle: {equal}",
        equal and peer_time >= 100 * own_time,
    )


def _corner_points(name: str, planes: list[Array]) -> bool:
    ours, own_time = timed(lambda: [corner_points(plane) for plane in planes])
    peer = CubicalPersistence(0).fit_transform
    # GUDHI gets whichever exact type it is fastest on, converted outside the timing.
    kinds = [kind for kind in ("f4", "f8") if np.can_cast(planes[0].dtype, kind)]
    runs = [timed(partial(peer, [p.astype(kind) for p in planes]), 2) for kind in kinds]
    theirs, peer_time = min(runs, key=lambda run: run[1])
    equal = all(sorted(a.tolist()) == sorted(b.tolist()) for a, b in zip(ours, theirs, strict=True))
    return report(
        f"corner points, {name}",
        f"{own_time / len(planes) * 1e3:.2f} ms, {peer_time / own_time:.1f}× GUDHI; equal: {equal}",
        equal and peer_time >= 2 * own_time,
    )
