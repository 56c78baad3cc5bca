"""Search and the daemon at 10 to 100,000 cases."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from clinic.atlas.signatures import load_atlas
from clinic.neighbours.file_search import search_file
from clinic.neighbours.search import search
from pipeline.analysis import analyse
from pipeline.names import GROUPS, RANKINGS
from pipeline.rank.weights import shipped
from scripts.bench.harness.bedside import daemon, press
from scripts.bench.harness.processes import memory
from scripts.bench.harness.timing import report, timed
from store.db.data_folder import discard_cache
from store.db.database import Store


def searches(small: Path, large: Path, camera: Path) -> Iterator[bool]:
    with Store(small) as first, Store(large) as second:
        atlases = load_atlas(first), load_atlas(second)
    paths = sorted(camera.iterdir())[::2]
    for by in RANKINGS:
        asks = [
            [partial(search_file, atlas, path, shipped(by)) for atlas in atlases] for path in paths
        ]
        few, many = np.mean([[timed(ask, 3)[1] for ask in pair] for pair in asks], axis=0)
        exact = all(ask().answer == ask(exhaustive=True).answer for _, ask in asks[:3])
        figures = f"{few * 1e3:.1f} ms, then {many * 1e3:.1f} ms: {many / few:.2f}×; exact: {exact}"
        yield report(
            f"--by {by}, 10,000 then 100,000 cases", figures, bool(exact and many <= 2 * few)
        )


def differential(folder: Path, camera: Path) -> Iterator[bool]:
    """What the differential adds to the search alone, with the image's analysis left out."""
    with Store(folder) as store:
        atlas = load_atlas(store)
    paths = sorted(camera.iterdir())
    signatures = [
        analyse(path.read_bytes(), atlas.model, labelled=True).signature for path in paths
    ]
    for by in "overall", *GROUPS:
        asks = [partial(search, atlas, signature, shipped(by)) for signature in signatures]
        times = [
            [timed(partial(ask, differential=wanted))[1] for wanted in (False, True)]
            for ask in asks
        ]
        without, with_it = np.mean(times, axis=0)
        exact = all(ask() == ask(exhaustive=True) for ask in asks[:2])
        yield report(
            f"the differential, --by {by}, {atlas.size:,} cases",
            f"{without * 1e3:.1f} ms, then {with_it * 1e3:.1f} ms: {with_it / without:.2f}×; "
            f"exact: {exact}",
            bool(exact and with_it <= 1.5 * without),
        )


def daemons(small: Path, large: Path, camera: Path) -> Iterator[bool]:
    for state in "with no cache", "from the cache":
        starts = []
        for folder, most in (small, 600), (large, 1000):
            if state == "with no cache":
                with daemon(folder, camera):
                    pass  # so that both start from a warm disk
                discard_cache(folder)
            with daemon(folder, camera) as running:
                ms = 1e3 * np.median([press(running.client) for _ in range(15)])
                peak = memory(running.pid)
            starts.append(running.ready_seconds)
            figures = f"ready in {starts[-1]:.1f} s, press {ms:.0f} ms, peak {peak:.0f} MB"
            yield report(f"daemon on {folder.name}, {state}", figures, peak < most)
        ratio = starts[1] / starts[0]
        yield report("start, larger against smaller", f"{ratio:.1f}×", ratio <= 3)
