"""Specimens: each biopsy, excision or re-excision is awaited until it is reported or cancelled."""

import re
from dataclasses import dataclass, replace
from datetime import date, timedelta

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from clinic.records import lesions
from pipeline.errors import RecordError
from store.clock import today
from store.db.database import Store
from store.db.queries import work
from store.db.records import PROCEDURES, Specimen
from store.ids import random_id

_FURTHEST_AHEAD = timedelta(366)  # a later day is a slip of the finger, and would never be overdue


@dataclass(frozen=True)
class Numbering:
    """What the next specimen's number may be, judging by the last. Either field may be empty."""

    next: str  # the last number, counted on by one
    stem: str  # all that comes before its counter


def numbering(store: Store) -> Numbering:
    if not (last := re.fullmatch(r"(.*?)([0-9]+)", work.last_specimen_number(store) or "")):
        return Numbering("", "")
    stem, counter = last.groups()
    return Numbering(stem + str(int(counter) + 1).zfill(len(counter)), stem)


def record(
    store: Store, part: str, procedure: str, day: str, number: str, clinician: Clinician
) -> Specimen:
    """Record a specimen that has been taken, or that is planned for a later day."""
    with store.transaction():
        specimen = _checked(store, random_id(), part, procedure, day, number)
        commit(store, clinician, Action.SPECIMEN, specimen.lesion, specimen)
    return specimen


def correct(
    store: Store, specimen: str, procedure: str, day: str, number: str, clinician: Clinician
) -> None:
    """Correct a specimen's details. A cancelled specimen is then awaited again."""
    with store.transaction():
        was = store.need(Specimen, specimen)
        if (new := _checked(store, was.id, was.lesion, procedure, day, number)) != was:
            commit(store, clinician, Action.SPECIMEN, was.lesion, new)


def cancel(store: Store, specimen: str, clinician: Clinician) -> None:
    """Say that a specimen was never taken, or that no report will come."""
    with store.transaction():
        was = store.need(Specimen, specimen)
        if specimen in lesions.chart(store, was.lesion).reports:
            raise RecordError("this specimen has a report: withdraw that first")
        if not was.cancelled:
            cancelled = replace(was, cancelled=True)
            commit(store, clinician, Action.SPECIMEN_CANCELLED, was.lesion, cancelled)


def _checked(store: Store, key: str, part: str, procedure: str, day: str, number: str) -> Specimen:
    """Return the specimen that a form describes, unless it cannot be right."""
    lesion = lesions.named_part(store, part).id
    if procedure not in PROCEDURES:
        raise RecordError("choose biopsy, excision or re-excision")
    if (when := form_values.day(day)) > date.fromisoformat(today()) + _FURTHEST_AHEAD:
        raise RecordError("that day is more than a year from now: check the year")
    specimen = Specimen(
        key, lesion, procedure, when.isoformat(), form_values.line(number, 40) or None
    )
    chart = lesions.chart(store, lesion)
    if key in chart.reports and specimen.day > today():
        raise RecordError("this specimen has a report, so its day cannot be still to come")
    if key not in chart.specimens and specimen in (replace(s, id=key) for s in chart.awaited):
        raise RecordError("that specimen is recorded already")
    return specimen
