"""What lets a hospital or a family doctor match a patient: name, birth and accession number.

All of it is optional, and goes only into reports and DICOM files.
"""

from dataclasses import replace

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from clinic.records import patients
from pipeline.errors import RecordError
from store.db.database import Store
from store.db.queries import patients as queries
from store.db.records import Accession, Patient
from store.ids import random_id

_LONGEST_NAME = 30  # characters; DICOM allows 64 for both names together
_LONGEST_ACCESSION = 16  # DICOM's limit


def named_record(store: Store, patient: str) -> Patient:
    """Return the record that holds a patient's name and date of birth.

    Of merged records, that is the first that has either, so that two people's are never mixed.
    """
    parts = queries.parts(store, patients.root(store, patient).id)
    named = (each for each in parts if each.family_name or each.given_name or each.birth_date)
    return next(named, parts[0])


def identified(store: Store, patient: str) -> Patient:
    """Return a patient's root, with the name, birth and sex that its merged records give."""
    root, named = patients.root(store, patient), named_record(store, patient)
    parts = [named, *queries.parts(store, root.id)]
    return replace(
        root,
        family_name=named.family_name,
        given_name=named.given_name,
        birth_date=named.birth_date,
        birth_year=next((each.birth_year for each in parts if each.birth_year), None),
        sex=next((each.sex for each in parts if each.sex), None),
    )


def save(
    store: Store, record: str, family_name: str, given_name: str, born: str, clinician: Clinician
) -> None:
    """Enter, correct or remove a name and a date of birth. That date sets the year of birth."""
    birth = form_values.birth_date(born) if born.strip() else None
    with store.transaction():
        was = store.need(Patient, record)
        new = replace(
            was,
            family_name=form_values.line(family_name, _LONGEST_NAME) or None,
            given_name=form_values.line(given_name, _LONGEST_NAME) or None,
            birth_date=birth.isoformat() if birth else None,
            birth_year=birth.year if birth else was.birth_year,
        )
        if new != was:
            commit(store, clinician, Action.AMENDED, record, new)


def accession_number(store: Store, patient: str, day: str) -> str | None:
    """Return the hospital's number for a root's visit on this day, if one was entered."""
    return next((each.number for each in queries.accessions(store, patient, day)), None)


def set_accession_number(
    store: Store, patient: str, day: str, number: str, clinician: Clinician
) -> None:
    """Enter or correct a visit's accession number. An empty one removes it."""
    number, day = form_values.line(number, _LONGEST_ACCESSION), form_values.day(day).isoformat()
    if not number.isascii() or "\\" in number:
        raise RecordError("an accession number has no accents and no backslash")
    with store.transaction():
        root = patients.root(store, patient).id
        found = queries.accessions(store, root, day) or [Accession(random_id(), root, day, None)]
        own = [each for each in found if each.patient == found[0].patient]  # one from each room
        new = [replace(each, number=number or None) for each in own]
        if changed := [each for each in new if each not in own]:
            commit(store, clinician, Action.AMENDED, own[0].patient, *changed)
