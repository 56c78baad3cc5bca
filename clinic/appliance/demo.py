"""Stock a simulated store with an atlas, an account and a few patients with a past."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import cv2

from clinic.access import accounts, recovery
from clinic.common.audit import CONSOLE, Action, Clinician, commit
from clinic.common.bulk import Progress, in_batches, in_parallel, no_progress
from device.camera.cameras import simulated_photograph
from device.simulator import simulate
from pipeline.codec import encode_jpeg
from pipeline.errors import LesionaryError, StoreError
from store.db import change_log
from store.db.database import Store
from store.db.images import add_image
from store.db.records import (
    EXCISION,
    Capture,
    Diagnosis,
    FollowUp,
    Lesion,
    Patient,
    Record,
    Report,
    Specimen,
)
from store.formats.vocabulary import read_diagnosis
from store.ids import derived_id
from store.sites import SITES

ATLAS_SIZE = 240
ACCOUNT = "Demo"


@dataclass(frozen=True)
class _Past:
    """One demo lesion. Every time is a number of days ago."""

    site: str
    point: tuple[float, float]  # on the body map
    photographed: tuple[int, ...]
    follow_up_due: int | None = None
    excised: int | None = None
    melanoma: bool = False  # its specimen has been reported so


_PATIENTS = {
    "DEMO-1": [
        _Past("posterior torso", (0.72, 0.26), (400, 190, 10)),
        _Past("upper extremity", (0.37, 0.33), (190,), follow_up_due=5),
    ],
    "DEMO-2": [
        _Past("lower extremity", (0.20, 0.62), (30,), excised=28),
        _Past("anterior torso", (0.22, 0.3), (30,), excised=28, melanoma=True),
    ],
}


def stock(store: Store, progress: Progress = no_progress, *, size: int = ATLAS_SIZE) -> None:
    """Add whatever of the demo is missing."""
    if not store.simulated:
        raise StoreError("simulated lesions never mix with real ones")
    ids = {seed: derived_id("simulated", str(seed)) for seed in range(size)}
    seeds = [seed for seed in ids if store.get(Lesion, ids[seed]) is None]
    done = 0
    for batch in in_batches(in_parallel(simulated_photograph, seeds), lambda _: 0):
        with store.transaction():
            for seed, result in batch:
                if isinstance(result, LesionaryError):
                    raise result
                (file, diagnosis), key = result, ids[seed]
                name, age = f"simulated-{seed}.jpg", str(25 + 5 * (seed % 12))
                for record in (
                    Lesion(key, site=SITES[seed % 7], source_id=f"simulated-{seed}"),
                    Diagnosis(key, confirmed_by="simulated", **vars(read_diagnosis(diagnosis))),
                    Capture(key, add_image(store, file), key, True, name=name, age=age),
                ):
                    change_log.write(store, record, CONSOLE.name)
        progress(done := done + len(batch), len(seeds))
    if not accounts.clinician_named(store, ACCOUNT):
        with store.transaction():
            for code in _PATIENTS:
                _add_patient(store, code)
        if not recovery.has_key(store):
            recovery.adopt(store, recovery.new_code(), CONSOLE)
        accounts.add_account(store, ACCOUNT, None, CONSOLE, admin=True)


def _add_patient(store: Store, code: str) -> None:
    patient = Patient(derived_id("simulated", code), code)
    records: list[Record] = [patient]
    for number, past in enumerate(_PATIENTS[code], 1):
        key, (x, y) = derived_id(patient.id, str(number)), past.point
        captures = [photograph(store, key, days) for days in past.photographed]
        records += [Lesion(key, patient.id, past.site, number=number, map_x=x, map_y=y), *captures]
        if past.follow_up_due is not None:
            days = day_before(past.photographed[-1]), day_before(past.follow_up_due)
            records.append(FollowUp(derived_id(key, "follow-up"), key, *days))
        specimen = derived_id(key, "specimen")
        if past.excised is not None:
            records.append(
                Specimen(specimen, key, EXCISION, day_before(past.excised), f"S-{103 + number}")
            )
        if past.melanoma:
            meaning = vars(read_diagnosis("melanoma", subtype="simulated"))
            shown = captures[-1].id
            records.append(Report(specimen, key, **meaning, invasion="in situ", covers=shown))
    commit(store, Clinician(ACCOUNT), Action.CREATED, patient.id, *records)


def day_before(days_ago: int) -> str:
    return (date.today() - timedelta(days_ago)).isoformat()


def time_before(days_ago: float) -> str:
    return (datetime.now(UTC) - timedelta(days_ago)).isoformat(timespec="milliseconds")


def photograph(store: Store, lesion: str, days_ago: int, diagnosis: str = "nevus") -> Capture:
    """Store a picture of a lesion that grows a little, with the scope turned each time."""
    turn = cv2.getRotationMatrix2D((300, 225), days_ago % 50, 1 - days_ago / 6000)
    image = simulate(int(lesion[:6], 16), diagnosis=diagnosis).image
    file = encode_jpeg(cv2.warpAffine(image, turn, (600, 450), borderMode=cv2.BORDER_REFLECT))
    return Capture(
        derived_id(lesion, str(days_ago)),
        add_image(store, file),
        lesion,
        taken_at=time_before(days_ago),
        day=day_before(days_ago),
        clinician=ACCOUNT,
        device=store.device,
        light_mode="polarised",
        magnification=10.0,
        mm_per_pixel=0.02,
    )
