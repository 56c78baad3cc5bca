"""The visit report with 30 lesions, the figures with 10,000 patients, and the quiz."""

import json
import random
import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from clinic.atlas.signatures import derive
from clinic.atlas.weights import current
from clinic.common.audit import Action, commit
from clinic.records import patients
from scripts.bench.harness.bedside import daemon, touchscreen
from scripts.bench.harness.processes import command
from scripts.bench.harness.timing import report, timed
from scripts.bench.harness.year import DOCTOR
from scripts.bench.speed.survey import PAINTED
from store.clock import today
from store.db import change_log
from store.db.database import Store
from store.db.derived import Source, save_derived
from store.db.images import add_image
from store.db.records import (
    Capture,
    Checklist,
    Diagnosis,
    FirstImpression,
    Impression,
    Lesion,
    Record,
    Showing,
    Specimen,
)
from store.ids import random_id

_CODE, _LESIONS = "THIRTY", 30


def run(folder: Path, camera: Path) -> Iterator[bool]:
    with Store(folder) as store:
        if not (patient := patients.record_with_code(store, _CODE, needed=False)):
            _add_opinions(store)
            patient = _add_visits(store, sorted(camera.iterdir()))
        count = store.value("SELECT count(*) FROM patients")
    figures = command(folder, "figures", "--json")
    printed, seconds = timed(partial(subprocess.check_output, figures))
    audited = json.loads(printed)["figures"]["audit_benign"]["out_of"]
    what = f"figures, {count:,} patients, {audited:,} benign lesions audited"
    yield report(f"{what}, command", f"{seconds * 1e3:.0f} ms", seconds < 1)
    with daemon(folder, camera) as running, touchscreen(running.url) as page:
        painted = _painted(page, f"{running.url}/figures")
        yield report(f"{what}, page", f"{painted:.0f} ms", painted < 1000)
        visit = partial(
            page.request.get, f"{running.url}/patients/{patient}/visit.pdf?day={today()}"
        )
        (reply, first), (_, later) = timed(visit, 1), timed(visit, 3)
        pdf = reply.body()
    pages = len(re.findall(rb"/Type /Page\n", pdf))
    yield report(
        f"visit report, {_LESIONS} lesions at 1080p, each beside its last",
        f"{pages} pages; {first:.2f} s the first time, then {later:.2f} s",
        reply.ok and first < 2,
    )


def quiz(folder: Path, camera: Path) -> Iterator[bool]:
    """Time it on the public atlas, as the busy year's cases all have one signature."""
    with daemon(folder, camera) as running, touchscreen(running.url) as page:
        yield report("a question of the quiz", f"{_painted(page, f'{running.url}/quiz'):.0f} ms")


def _painted(page: Page, url: str) -> float:
    """Return the median milliseconds until a page is drawn with its pictures."""
    times = []
    for _ in range(5):
        page.goto(url, wait_until="domcontentloaded")
        times.append(page.evaluate(PAINTED))
    return float(np.median(times))


def _add_opinions(store: Store) -> None:
    """Confirm 2,000 more lesions. Give every confirmed one its ten, and two impressions."""
    chance, weights = random.Random(0), current(store, store.model).to_json()
    cases = store.column("SELECT capture FROM cases WHERE patient IS NULL")
    sql = """SELECT captures.id FROM lesions JOIN captures ON lesion = lesions.id
        WHERE number = 3 GROUP BY lesions.id LIMIT 2000"""
    with store.transaction():
        for capture in [store.need(Capture, each) for each in store.column(sql)]:
            stable = Diagnosis(capture.lesion or "", "nevus", "benign", "follow-up")
            covered = replace(capture, covered=True)
            commit(store, DOCTOR, Action.DIAGNOSED, stable.id, stable, covered)
        for capture_id, lesion in store.rows(
            "SELECT capture, lesion FROM cases WHERE patient > ''"
        ):
            time = store.need(Capture, capture_id).taken_at or ""
            ten = json.dumps([(case, 0.5) for case in chance.sample(cases, 10)])
            for record in (
                Showing(random_id(), capture_id, weights, ten),
                FirstImpression(random_id(), capture_id, "nevus", "benign", DOCTOR.name, time),
                Impression(lesion, "nevus", "benign"),
            ):
                change_log.write(store, record, DOCTOR.name, time=time)


def _add_visits(store: Store, paths: list[Path]) -> str:
    """Add a patient with two visits, and the signatures that each press keeps. Returns the id."""
    patient = patients.save(store, None, _CODE, "", "", DOCTOR).id
    chance, files = random.Random(0), cycle(path.read_bytes() for path in paths)
    for number in range(1, _LESIONS + 1):
        x, y = chance.uniform(0.68, 0.82), chance.uniform(0.18, 0.48)
        lesion = Lesion(random_id(), patient, "posterior torso", number=number, map_x=x, map_y=y)
        work: list[Record] = [Checklist(random_id(), lesion.id, today(), "network dots")]
        if number % 10 == 0:
            work.append(Specimen(random_id(), lesion.id, "excision", today(), f"T-{number}"))
        with store.transaction():
            commit(store, DOCTOR, Action.CREATED, lesion.id, lesion, *work)
            for days_ago in 200, 0:
                # A reader ignores what follows a JPEG's end, and it makes each file distinct.
                file = next(files) + random_id().encode()
                time = datetime.now(UTC) - timedelta(days_ago)
                capture = Capture(
                    random_id(),
                    add_image(store, file),
                    lesion.id,
                    taken_at=time.isoformat(),
                    day=time.astimezone().date().isoformat(),
                    mm_per_pixel=0.01,
                )
                commit(store, DOCTOR, Action.CAPTURED, capture.id, capture)
                save_derived(store, capture.id, derive(store.model, Source(file)))
    return patient
