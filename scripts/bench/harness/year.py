"""A clinic's records in bulk, around real photographs."""

import random
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from clinic.common.audit import Action, Clinician, commit
from clinic.records import patients
from store.db.database import Store
from store.db.derived import Derived, save_derived
from store.db.images import add_image
from store.db.records import (
    Capture,
    FollowUp,
    Fulfilment,
    Lesion,
    Note,
    Patient,
    Record,
    Report,
    Specimen,
)
from store.ids import random_id

DOCTOR = Clinician("Doctor", admin=True)
_CAPTURES_EACH = 7


def fill(store: Store, captures: int, files: Sequence[bytes], derived: Derived) -> None:
    """Add patients, each with seven captures of three lesions over two years.

    One patient in ten has an excision, and most of those have a report; one report in nine is a
    melanoma. One patient in three has a follow-up, and nine in ten of those are done.
    """
    chance, count = random.Random(0), -(-captures // _CAPTURES_EACH)
    for first in range(0, count, 100):
        with store.transaction():
            for number in range(first, min(first + 100, count)):
                patient = Patient(random_id(), f"P-{number:05d}")
                lesions = [Lesion(random_id(), patient.id, "face", number=n) for n in (1, 2, 3)]
                commit(store, DOCTOR, Action.CREATED, patient.id, patient, *lesions)
                taken = []
                for turn in range(_CAPTURES_EACH):
                    # A reader ignores what follows a JPEG's end, and it makes each file distinct.
                    image = add_image(store, chance.choice(files) + random_id().encode())
                    time = datetime.now(UTC) - timedelta(chance.uniform(0, 730))
                    capture = Capture(
                        random_id(),
                        image,
                        lesions[turn % 3].id,
                        taken_at=time.isoformat(),
                        day=time.date().isoformat(),
                        device=store.device,
                        light_mode="polarised",
                        magnification=10.0,
                    )
                    commit(store, DOCTOR, Action.CAPTURED, capture.id, capture)
                    save_derived(store, capture.id, derived)
                    taken.append(capture.id)
                work = _work(number, lesions[0].id, lesions[1].id, taken)
                commit(store, DOCTOR, Action.AMENDED, patient.id, *work)


def consent(store: Store) -> None:
    """Record that every patient consents to sharing."""
    for patient in store.column("SELECT id FROM patients"):
        patients.set_consent(store, patient, True, DOCTOR)


def _work(number: int, excised: str, followed: str, captures: list[str]) -> list[Record]:
    """Return the n-th patient's work. The first two captures are of those two lesions."""
    day = (datetime.now() - timedelta(number % 400)).date().isoformat()
    records: list[Record] = [
        Note(random_id(), followed, "Itches.", DOCTOR.name, f"{day}T10:00:00+00:00")
    ]
    if number % 10 == 0:
        records.append(specimen := Specimen(random_id(), excised, "excision", day, f"S-{number}"))
        if number % 100:
            found = ("melanoma", "malignant") if number % 100 == 10 else ("nevus", "benign")
            records.append(Report(specimen.id, excised, found[0], found[1], covers=captures[0]))
    if number % 3 == 0:
        records.append(follow_up := FollowUp(random_id(), followed, day, day))
        if number % 30:
            records.append(Fulfilment(random_id(), followed, follow_up.id, captures[1]))
    return records
