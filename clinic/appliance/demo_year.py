"""Give the demo a made-up year of work, for its reports, figures and quiz to show.

The patients, impressions and answers are invented. The ten that each lesion was shown are a real
search of the simulated atlas.
"""

import json
import random
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from clinic.appliance.demo import ACCOUNT, day_before, photograph, time_before
from clinic.atlas.signatures import derive
from clinic.atlas.weights import current
from clinic.common.audit import CONSOLE, Action, Clinician, commit
from clinic.neighbours.search import search
from clinic.reports import letterhead
from device.simulator import bare_skin, simulate
from pipeline.codec import encode_jpeg
from store.atlas.atlas import Atlas
from store.db import change_log
from store.db.database import Store
from store.db.derived import save_derived, source_of
from store.db.images import add_image
from store.db.records import (
    EXCISE,
    EXCISION,
    IN_SITU,
    INVASIVE,
    MELANOMA,
    NO_ACTION,
    RE_EXCISION,
    Accession,
    Capture,
    Checklist,
    Decision,
    FirstImpression,
    FollowUp,
    Fulfilment,
    Impression,
    Lesion,
    Patient,
    Pin,
    QuizAnswer,
    Record,
    Report,
    Showing,
    Specimen,
    TeachingNote,
)
from store.formats.vocabulary import read_diagnosis
from store.ids import derived_id, name_key, random_id

_DONE = "demo_year"  # a setting
_CLINICIANS = ACCOUNT, "Resident"
_NEVUS, _KERATOSIS, _BCC = "nevus", "benign keratosis", "basal cell carcinoma"
# What each past patient's lesion is drawn as, what its report says, and a melanoma's depth.
# A lesion with no report was followed up instead.
_YEAR: tuple[tuple[str, str | None, float | None], ...] = (
    *[(_NEVUS, _NEVUS, None), (MELANOMA, MELANOMA, None), (_NEVUS, None, None)],
    *[(_KERATOSIS, _KERATOSIS, None), (_NEVUS, _NEVUS, None), (MELANOMA, MELANOMA, 1.4)],
    *[(_NEVUS, None, None), (_BCC, _BCC, None), (_NEVUS, _NEVUS, None)],
    *[(_NEVUS, MELANOMA, 0.4), (_NEVUS, None, None), (_NEVUS, _NEVUS, None)],
    *[(MELANOMA, MELANOMA, 0.9), (_NEVUS, _NEVUS, None), (_KERATOSIS, _KERATOSIS, None)],
    *[(_NEVUS, _NEVUS, None)],
)
# Where the lesions of today's patient are on the overview, in shares of its width and height.
_BACK = (0.3, 0.25), (0.62, 0.3), (0.45, 0.55), (0.72, 0.7)
_NOTE = "A note on a simulated case: compare its colours and outline with its look-alikes."


def add_year(store: Store, atlas: Atlas) -> None:
    """Add the year, unless it has been added before."""
    if store.setting(_DONE):
        return
    chance = random.Random(0)
    with store.transaction():
        for number in range(len(_YEAR)):
            clinician = _CLINICIANS[number % 2]
            for days_ago, record in _past_patient(store, atlas, number, chance):
                change_log.write(store, record, clinician, time=time_before(days_ago))
        for record in _teaching(atlas, chance):
            change_log.write(store, record, ACCOUNT)
        patient, *records = _todays_patient(store)
        commit(store, Clinician(ACCOUNT), Action.CREATED, patient.id, patient, *records)
        letterhead.save(store, "Demo clinic", "1 Simulated Street", "", "Demo room", CONSOLE)
        store.set_setting(_DONE, 1)


def _past_patient(
    store: Store, atlas: Atlas, number: int, chance: random.Random
) -> Iterator[tuple[float, Record]]:
    """Yield one patient's records, each with how many days ago it was entered."""
    (drawn, reported, depth), clinician = _YEAR[number], _CLINICIANS[number % 2]
    code, seen = f"PAST-{number + 1:02}", 345 - 19 * number
    patient = Patient(derived_id("simulated", code), code, birth_year=1950 + 3 * number)
    key = derived_id(patient.id, "1")
    capture = replace(photograph(store, key, seen, drawn), clinician=clinician)
    for record in patient, Lesion(key, patient.id, "posterior torso", number=1), capture:
        yield seen, record
    save_derived(store, capture.id, derived := derive(atlas.model, source_of(store, capture.id)))
    answer = search(atlas, derived.signature, current(store, atlas.model), differential=False)
    ten = json.dumps([(each.case.capture, each.distance) for each in answer.neighbours])
    yield seen, Showing(random_id(), capture.id, answer.weights.to_json(), ten)
    first = read_diagnosis(chance.choice([drawn, drawn, _NEVUS, MELANOMA])).verdict
    yield seen, FirstImpression(random_id(), capture.id, *first, clinician, time_before(seen))
    yield seen - 0.001, Impression(key, *read_diagnosis(chance.choice([drawn, first[0]])).verdict)
    if not reported:
        yield seen, (due := FollowUp(random_id(), key, day_before(seen), day_before(seen - 91)))
        back = seen - 91 - chance.choice([0, 3, 45])
        yield back, (later := replace(photograph(store, key, back), clinician=clinician))
        yield back, Fulfilment(random_id(), key, due.id, later.id)
        return
    yield seen, (taken := Specimen(random_id(), key, EXCISION, day_before(seen), f"S-{number + 1}"))
    report = Report(taken.id, key, **vars(read_diagnosis(reported, subtype="simulated")))
    if reported == MELANOMA:
        report = replace(report, invasion=INVASIVE if depth else IN_SITU, breslow_mm=depth)
        wider = Specimen(random_id(), key, RE_EXCISION, day_before(seen - 35), f"R-{number + 1}")
        yield seen - 35, wider
        yield seen - 45, Report(wider.id, key, **vars(read_diagnosis("scar")))
    yield seen - chance.randint(5, 25), replace(report, covers=capture.id)


def _todays_patient(store: Store) -> Iterator[Record]:
    """Yield a patient, and then the records of a visit today that has all that a report prints."""
    code, today = "DEMO-3", day_before(0)
    patient = Patient(derived_id("simulated", code), code, birth_year=1961, sex="female")
    yield replace(patient, family_name="Simulated", given_name="Patient", birth_date="1961-03-02")
    yield Accession(random_id(), patient.id, today, "A-0001")
    keys = [derived_id(patient.id, str(number)) for number in range(len(_BACK))]
    yield (overview := _overview(store, patient.id, keys))
    for number, (key, (x, y)) in enumerate(zip(keys, _BACK, strict=True), 1):
        lesion = Lesion(key, patient.id, "posterior torso", number=number)
        yield replace(lesion, map_x=0.67 + 0.16 * x, map_y=0.18 + 0.28 * y)
        yield Pin(derived_id("pin", key, overview.id), key, overview.id, x, y)
        yield from (photograph(store, key, days_ago) for days_ago in (182, 0))
    yield Checklist(random_id(), keys[0], today, "network dots")
    yield Impression(keys[0], *read_diagnosis(MELANOMA).verdict)
    yield Specimen(random_id(), keys[0], EXCISION, today, "S-106")
    yield FollowUp(random_id(), keys[1], today, day_before(-91))
    yield from (Decision(key, NO_ACTION, today) for key in keys[2:])


def _overview(store: Store, patient: str, lesions: list[str]) -> Capture:
    """Store a picture of bare skin, with a small copy of each lesion on it."""
    skin = cv2.resize(bare_skin(0), (1200, 900))
    for key, (x, y) in zip(lesions, _BACK, strict=True):
        drawn = simulate(int(key[:6], 16), size=(80, 60))
        spot = skin[int(900 * y) - 30 :, int(1200 * x) - 40 :][:60, :80]
        np.copyto(spot, drawn.image, where=drawn.mask[..., None])
    return Capture(
        derived_id(patient, "overview"),
        add_image(store, encode_jpeg(skin)),
        taken_at=time_before(0),
        day=day_before(0),
        clinician=ACCOUNT,
        device=store.device,
        overview_of=patient,
    )


def _teaching(atlas: Atlas, chance: random.Random) -> Iterator[Record]:
    """Yield a note on each melanoma, and six weeks of answers by a learner who improves."""
    cases = [atlas.cases[row] for row in atlas.in_order(None)]
    yield from (TeachingNote(each.lesion, _NOTE) for each in cases if each.diagnosis == MELANOMA)
    for number, case in enumerate([each for each in cases if each.malignancy != "uncertain"][:72]):
        wrong = _NEVUS if case.malignancy == "malignant" else MELANOMA
        chosen = case.diagnosis if chance.random() < 0.6 + number / 200 else wrong
        action = EXCISE if read_diagnosis(chosen).malignancy == "malignant" else NO_ACTION
        yield QuizAnswer(
            random_id(),
            case.capture,
            name_key(ACCOUNT),
            time_before(7 * (6 - number // 12) - number / 1000),
            chosen,
            action,
            case.diagnosis,
            case.malignancy,
        )
