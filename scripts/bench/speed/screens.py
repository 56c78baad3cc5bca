"""How long each screen takes in a real browser, with 10,000 patients."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from clinic.atlas.signatures import load_atlas
from clinic.bedside.live import BURST
from clinic.neighbours.file_search import search_file
from pipeline.rank.weights import shipped
from scripts.bench.harness.bedside import daemon, touchscreen
from scripts.bench.harness.timing import report, timed
from store.db.database import Store

_FRAME = 1 / 30  # seconds until a frame that was exposed after the press has been read
# From the tap until all ten pictures are decoded and a frame has been drawn with them.
_PRESS = """async () => {
  const start = performance.now();
  document.querySelector('#capture').click();
  const frame = () => new Promise(requestAnimationFrame);
  while (document.querySelector('.cases')) await frame();
  while (!document.querySelector('.cases, .message .notice')) await frame();
  await Promise.all([...document.querySelectorAll('#screen img')].map(i => i.decode()));
  await frame();
  return document.querySelector('.cases') && performance.now() - start;
}"""
_LOADED = "performance.getEntriesByType('navigation')[0].loadEventStart"


def press(folder: Path, camera: Path) -> Iterator[bool]:
    with Store(folder) as store:
        atlas = load_atlas(store)
    searches = [
        timed(partial(search_file, atlas, path, shipped("overall")), 2)[1]
        for path in sorted(camera.iterdir())
    ]
    floor = 1e3 * (float(np.median(searches)) + BURST + _FRAME)
    with daemon(folder, camera) as running, touchscreen(running.url) as page:
        times: list[float] = []
        for _ in searches:
            time.sleep(0.5)
            times += filter(None, [page.evaluate(_PRESS)])
    extra = np.array(times) - floor
    yield report(
        f"press to ten painted thumbnails, {atlas.size:,} cases",
        f"median {np.median(times):.0f} ms, {np.median(extra):.0f} ms over search and frame "
        f"({floor:.0f} ms); worst {extra.max():.0f} over",
        bool(np.median(extra) <= 150),
    )


def others(folder: Path, camera: Path) -> Iterator[bool]:
    with Store(folder) as store:
        sql = """SELECT patient, lesion, captures.id FROM captures
            JOIN lesions ON lesions.id = lesion WHERE number = 1
            GROUP BY lesion ORDER BY lesion LIMIT 120"""
        subjects, case = iter(store.rows(sql)), store.value("SELECT capture FROM cases")
    paths = [
        *(
            "/",
            "/patients",
            "/patients?code=42",
            "/patients/{0}",
            "/patients/{0}/details",
            "/patients/{0}/audit",
        ),
        *(
            f"/lesions/{{1}}{page}"
            for page in (
                "",
                "/place",
                "/specimen",
                "/booking",
                "/diagnosis?diagnosis=nevus",
                "/follow-up",
            )
        ),
        *(
            f"/captures/{{2}}{page}"
            for page in ("", "/border", "/file?patient={0}", f"/beside/{case}")
        ),
        *(f"/lists/{name}" for name in ("histology", "treatment", "due", "stable", "conflicts")),
        *("/atlas", "/atlas?diagnosis=nevus&site=face", f"/atlas/{case}"),
        *("/device", "/device/audit", "/device/camera", "/sticks", "/sticks/collections"),
    ]
    with daemon(folder, camera) as running, touchscreen(running.url) as page:
        # Each look is at another patient, so nothing of theirs is at hand.
        times = {
            path.replace(case, "{3}"): np.median(
                [_load(page, running.url + path.format(*next(subjects))) for _ in range(3)]
            )
            for path in paths
        }
        pdf = partial(page.request.get, f"{running.url}/lesions/{next(subjects)[1]}/lesion.pdf")
        first, later = (timed(pdf, 1)[1] for _ in range(2))
    yield report("PDF", f"{first * 1e3:.0f} ms the first time, then {later * 1e3:.0f} ms")
    slowest = sorted(times, key=lambda path: -times[path])
    figures = ", ".join(f"{path} {times[path]:.0f}" for path in slowest[:6])
    yield report(
        f"{len(paths)} other screens, with their pictures",
        f"median {np.median([*times.values()]):.0f} ms; slowest {figures}",
        bool(times[slowest[0]] < 200),
    )


def _load(page: Page, url: str) -> float:
    time.sleep(0.3)
    reply = page.goto(url)
    assert reply
    assert reply.ok, url
    return float(page.evaluate(_LOADED))
