"""How long the screen with all of a patient's lesions takes, with 100 lesions and two visits."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cv2
import numpy as np

from clinic.atlas.analysis_cache import Pictures
from clinic.common.audit import Action, commit
from clinic.records import patients
from clinic.skin_check import orders, views
from pipeline.codec import decode, encode_jpeg
from scripts import datasets
from scripts.bench.harness.bedside import daemon, touchscreen
from scripts.bench.harness.timing import report
from scripts.bench.harness.year import DOCTOR
from store.db.database import Store
from store.db.images import add_image
from store.db.records import Capture, Lesion
from store.ids import random_id

_CODE, _LESIONS = "HUNDRED", 100
# From the start of the navigation until every picture in view is decoded, and a frame is drawn.
PAINTED = """async () => {
  const inView = (image) => image.getBoundingClientRect().top < innerHeight;
  await Promise.all([...document.images].filter(inView).map((image) => image.decode()));
  await new Promise(requestAnimationFrame);
  return performance.now();
}"""


def run(folder: Path, data: Path, camera: Path) -> Iterator[bool]:
    with Store(folder) as store:
        patient = stock(store, data)
    with daemon(folder, camera) as running, touchscreen(running.url) as page:
        for by in "number", orders.UNLIKE, orders.CHANGED:
            times = []
            for _ in range(5):
                page.goto(
                    f"{running.url}/patients/{patient}?by={by}", wait_until="domcontentloaded"
                )
                times.append(page.evaluate(PAINTED))
                page.wait_for_timeout(1000)
            median = float(np.median(times))
            yield report(f"{_LESIONS} lesions, by {by}", f"{median:.0f} ms", median < 300)


def stock(store: Store, data: Path) -> str:
    """Add the patient, with all that the worker would have kept at each press. Returns the id."""
    if not (patient := patients.record_with_code(store, _CODE, needed=False)):
        patient = patients.save(store, None, _CODE, "", "", DOCTOR).id
        for number, (path, _) in enumerate(datasets.images(data, "ham10000", [0])[:_LESIONS], 1):
            lesion = Lesion(random_id(), patient, "posterior torso", number=number)
            with store.transaction():
                visits = [_capture(store, lesion.id, path, days) for days in (200, 0)]
                commit(store, DOCTOR, Action.CAPTURED, lesion.id, lesion, *visits)
    for by in orders.CHANGED, orders.UNLIKE:
        record, pictures = patients.root(store, patient), Pictures(store)
        while (order := views.survey_view(store, record, by).order) and order.unready:
            views.prepare_survey(store, pictures, patient, by)
    return patient


def _capture(store: Store, lesion: str, path: Path, days_ago: int) -> Capture:
    turn = cv2.getRotationMatrix2D((300, 225), days_ago, 1)
    image = decode(path.read_bytes()).image
    file = encode_jpeg(cv2.warpAffine(image, turn, (600, 450), borderMode=cv2.BORDER_REFLECT))
    time = datetime.now(UTC) - timedelta(days_ago)
    return Capture(
        random_id(),
        add_image(store, file),
        lesion,
        taken_at=time.isoformat(),
        day=time.date().isoformat(),
        device=store.device,
        light_mode="polarised",
        magnification=10.0,
    )
