"""Patients: finding them, their details and consent, and merging two records of one person."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from pipeline.errors import RecordError
from store.db.database import Store
from store.db.queries import lesions as lesion_queries
from store.db.queries import patients as queries
from store.db.records import SEXES, Capture, Consent, Lesion, Patient, Record
from store.ids import random_id

_FOUND = 30  # patients that a search shows
_LONGEST_NOTE = 500  # characters
_ANSWERS = {"": None, "yes": True, "no": False}
_PHOTOTYPES = {"": None} | {str(number): number for number in range(1, 7)}


@dataclass(frozen=True)
class Listed:
    """A patient, as a search shows them."""

    patient: Patient
    parts: list[Patient]  # that record, and then those that are merged into it
    lesions: int
    has_namesake: bool

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(part.code for part in self.parts))


@dataclass(frozen=True)
class Found:
    """The first patients that a search finds, and how many it finds in all."""

    listed: list[Listed]
    count: int


@dataclass(frozen=True)
class Background:
    """A patient's risk factors as they were typed. An empty field means that it is not known."""

    sex: str = ""
    phototype: str = ""
    own_history: str = ""  # of melanoma: yes or no, as is the next
    family_history: str = ""
    note: str = ""


def root(store: Store, patient: str | None) -> Patient:
    """Return the patient, or the record that they have been merged into."""
    return queries.root(store, patient)


def listed(store: Store, patient: str | None) -> Listed:
    own = root(store, patient)
    lesions, twins = queries.count_lesions(store, own.id), queries.namesakes(store, own.id)
    return Listed(own, queries.parts(store, own.id), lesions, bool(twins))


def namesakes(store: Store, patient: Patient) -> list[Patient]:
    """Return the other patients whom another room gave one of this patient's codes."""
    return queries.namesakes(store, patient.id)


def find(store: Store, text: str) -> Found:
    """Find patients by code, initials and year of birth or, with no text, those seen last."""
    code = as_code(text)
    found = queries.matching(store, code) if code else queries.latest_seen(store, _FOUND)
    return Found([listed(store, patient) for patient in found[:_FOUND]], len(found))


def record_with_code(store: Store, code: str, *, needed: bool = True) -> str | None:
    """Return the id of the record that has this code. Refuse a code that two patients share."""
    found = queries.with_code(store, as_code(code))
    if (count := len({*found.values()})) > 1:
        raise RecordError(
            "%(count)s patients have the code %(code)s: choose one on the touchscreen",
            count=count,
            code=code,
        )
    if needed and not found:
        raise RecordError("no patient has the code %(code)s", code=code)
    return next((record for record in found if found[record] == record), next(iter(found), None))


def as_code(text: str) -> str:
    """Return a typed code in the form in which codes are stored."""
    return form_values.line(text, 32).upper()


def save(
    store: Store,
    patient: str | None,
    code: str,
    initials: str,
    birth_year: str,
    clinician: Clinician,
    background: Background | None = None,
) -> Patient:
    """Add a patient, or amend one. With no `background`, the risk factors stay as they are."""
    if not (code := as_code(code)):
        raise RecordError("a patient needs a code")
    year = None
    if birth_year.strip():
        year = int(form_values.number(birth_year, 1900, date.today().year))
    with store.transaction():
        was = store.need(Patient, patient) if patient else Patient(random_id(), "")
        record = replace(
            was, code=code, initials=form_values.line(initials, 8).upper() or None, birth_year=year
        )
        if was.birth_date and year != was.birth_year:
            raise RecordError("the date of birth gives the year: correct that date instead")
        if background:
            record = _with_background(record, background)
        own_root = root(store, patient).id if patient else None
        if code != was.code and {*queries.with_code(store, code).values()} - {own_root}:
            raise RecordError("another patient has the code %(code)s", code=code)
        if record != was:
            action = Action.AMENDED if patient else Action.CREATED
            commit(store, clinician, action, record.id, record)
    return record


def _with_background(patient: Patient, typed: Background) -> Patient:
    answers = {typed.own_history, typed.family_history}
    if typed.sex not in ("", *SEXES) or typed.phototype not in _PHOTOTYPES or answers - {*_ANSWERS}:
        raise RecordError("that is not one of the choices")
    return replace(
        patient,
        sex=typed.sex or None,
        phototype=_PHOTOTYPES[typed.phototype],
        own_history=_ANSWERS[typed.own_history],
        family_history=_ANSWERS[typed.family_history],
        note=form_values.line(typed.note, _LONGEST_NOTE) or None,
    )


def consents(store: Store, patient: str) -> bool:
    """Tell whether a patient has agreed to sharing. If records are merged, each must have."""
    return queries.consents(store, patient)


def consent_of(store: Store, record: str) -> bool:
    """Tell whether this very record holds a consent to sharing."""
    consent = store.get(Consent, record)
    return bool(consent and consent.given)


def set_consent(store: Store, patient: str, given: bool, clinician: Clinician) -> None:
    """Record consent or refusal for this very record, and for none that is merged with it."""
    with store.transaction():
        store.need(Patient, patient)
        commit(store, clinician, Action.CONSENT, patient, Consent(patient, given))


def merge(store: Store, patient: str, into: str, clinician: Clinician) -> None:
    """Declare two records one person. Nothing is moved, so it can be undone."""
    with store.transaction():
        own, other = root(store, patient), root(store, into)
        if own == other:
            raise RecordError("choose two different records")
        commit(store, clinician, Action.MERGED, own.id, replace(own, alias_of=other.id))


def unmerge(store: Store, patient: str, clinician: Clinician, taking: Collection[str] = ()) -> None:
    """Part a record from the patient that it was merged into.

    It takes its own lesions and overviews, and also those whose ids are in `taking`: whatever was
    added during the merge is filed under the other record until then.
    """
    with store.transaction():
        record, old_root = store.need(Patient, patient), root(store, patient)
        if record == old_root:
            raise RecordError("that record is not merged into another")
        changed: list[Record] = [replace(record, alias_of=None)]
        if old_root.alias_of:  # two rooms merged them each way round
            changed.append(replace(old_root, alias_of=None))
        changed += _shared_out(store, patient, old_root.id, taking)
        changed += [
            replace(overview, overview_of=patient)
            for overview in overviews(store, old_root.id)
            if overview.id in taking and overview.overview_of != patient
        ]
        commit(store, clinician, Action.UNMERGED, patient, *changed)


def _shared_out(store: Store, patient: str, old_root: str, taking: Collection[str]) -> list[Lesion]:
    """Return the lesions that change hands, or that were merged across the two patients."""
    lesions = lesion_queries.all_of_patient(store, old_root)
    owners = {each.id: patient if each.id in taking else each.patient for each in lesions}
    changed = []
    for lesion in lesions:
        new = replace(lesion, patient=owners[lesion.id])
        if lesion.alias_of and (new.patient == patient) != (owners.get(lesion.alias_of) == patient):
            new = replace(new, alias_of=None)
        if new != lesion:
            changed.append(new)
    return changed


def overviews(store: Store, patient: str) -> list[Capture]:
    """Return a patient's overview photographs, latest first."""
    return queries.overviews(store, patient)


def everything_of(store: Store, patient: str) -> list[str]:
    """Return the ids of a patient's records, lesions and captures, discarded ones too."""
    return queries.everything_of(store, root(store, patient).id)


def imported_lesions(store: Store, patient: str) -> list[Lesion]:
    """Return the lesions that an imported table gave to one of this patient's codes."""
    codes = dict.fromkeys(part.code for part in queries.parts(store, patient))
    return [lesion for code in codes for lesion in imported_under(store, code)]


def imported_under(store: Store, code: str) -> list[Lesion]:
    """Return the lesions that an imported table gave to this code."""
    return queries.imported_under(store, code)
