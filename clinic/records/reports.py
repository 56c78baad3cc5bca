"""Pathology reports, one for each specimen, and the findings in them that need more treatment."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from clinic.atlas.analysis_cache import Pictures
from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from clinic.records import diagnoses, lesions
from clinic.records.lesions import Chart
from pipeline.errors import NotFoundError, RecordError
from store.clock import today
from store.db import change_log
from store.db.database import Store
from store.db.queries import lesions as queries
from store.db.records import (
    INVASIONS,
    INVASIVE,
    MARGINS,
    MELANOMA,
    RE_EXCISION,
    Closure,
    Diagnosis,
    Impression,
    Report,
    Specimen,
)

SCAR = "scar"  # a word that the vocabulary reads as "other, benign": no tumour was left
STAGED = (MELANOMA, "squamous cell carcinoma")  # the diagnoses that are in situ or invasive
_ULCERATION = {"": None, "present": True, "absent": False}
_BRESLOW_MM = 0.01, 50
_LONGEST_TEXT = 1000  # characters


@dataclass(frozen=True)
class Typed:
    """A report as it was typed. An empty field means that the report does not say."""

    diagnosis: str
    malignancy: str = ""
    subtype: str = ""
    invasion: str = ""
    breslow_mm: str = ""
    ulceration: str = ""  # present or absent
    margins: str = ""
    text: str = ""
    covers: Collection[str] = ()  # captures


def chosen_word(said: Report | Diagnosis | Impression) -> str:
    """Return the choice on a form that stands for this diagnosis."""
    is_scar = isinstance(said, Report) and said.source_words == SCAR
    return SCAR if is_scar else said.diagnosis


def version(store: Store, specimen: str) -> str:
    """Return a mark of the specimen's standing report, or "" if it has none.

    A form sends it back, so that nobody replaces a report that they have not seen.
    """
    report = store.get(Report, specimen)
    if not report or report.withdrawn:
        return ""
    return queries.last_change(store, Report, specimen) or ""


def enter(
    store: Store, specimen: str, typed: Typed, clinician: Clinician, *, replaces: str = ""
) -> None:
    """Enter a specimen's report, or correct the `version` that `replaces` names."""
    with store.transaction():
        taken, chart = _unchanged(store, specimen, replaces)
        if taken.day > today() and not replaces:
            raise RecordError("this specimen's day is still to come: correct the day first")
        report = _read(taken, typed, chart)
        if report != chart.reports.get(specimen):
            records = *_as_taken(store, taken), report
            commit(store, clinician, Action.REPORTED, taken.lesion, *records)


def withdraw(store: Store, specimen: str, clinician: Clinician, *, replaces: str) -> None:
    """Withdraw a report that was entered in error. Its specimen is awaited again."""
    with store.transaction():
        taken, chart = _unchanged(store, specimen, replaces)
        if report := chart.reports.get(specimen):
            records = *_as_taken(store, taken), replace(report, withdrawn=True)
            commit(store, clinician, Action.REPORT_WITHDRAWN, taken.lesion, *records)


def _as_taken(store: Store, specimen: Specimen) -> list[Specimen]:
    """Return the specimen, not cancelled, if it must be written along with its report.

    One that is only carried over from 0.3.0 is written too. Old changes that arrive later can then
    no longer leave the report without its specimen.
    """
    is_only_carried = all(each.is_old for each in change_log.history(store, Specimen, specimen.id))
    return [replace(specimen, cancelled=False)] if specimen.cancelled or is_only_carried else []


def _unchanged(store: Store, specimen: str, seen: str) -> tuple[Specimen, Chart]:
    """Return a specimen and its lesion's chart, unless its report is not the one that was seen."""
    taken = store.need(Specimen, specimen)
    if version(store, specimen) != seen:
        raise RecordError("this specimen's report has changed meanwhile: open it again")
    diagnoses.refuse_if_disputed(store, Report, specimen)
    return taken, lesions.chart(store, taken.lesion)


def _read(specimen: Specimen, typed: Typed, chart: Chart) -> Report:
    """Return the report that was typed, unless its fields do not fit its diagnosis."""
    meaning = diagnoses.meaning_of(typed.diagnosis, typed.malignancy, typed.subtype)
    choices = (typed.invasion, INVASIONS), (typed.margins, MARGINS), (typed.ulceration, _ULCERATION)
    if any(value and value not in allowed for value, allowed in choices):
        raise RecordError("that is not one of the choices")
    depth = form_values.number(typed.breslow_mm, *_BRESLOW_MM) if typed.breslow_mm.strip() else None
    if meaning.diagnosis != MELANOMA and (depth or typed.ulceration):
        raise RecordError("only a melanoma has a Breslow depth and ulceration")
    if meaning.diagnosis not in STAGED and typed.invasion:
        raise RecordError("this diagnosis is neither in situ nor invasive")
    if depth and typed.invasion not in ("", INVASIVE):
        raise RecordError("a melanoma in situ has no Breslow depth")
    covers = sorted(each.id for each in chart.captures if each.id in typed.covers)
    if not covers and _was_photographed(chart, specimen, typed.diagnosis):
        raise RecordError("choose at least one photograph that the diagnosis covers")
    return Report(
        specimen.id,
        specimen.lesion,
        **vars(meaning),
        invasion=INVASIVE if depth else typed.invasion or None,
        breslow_mm=depth,
        ulcerated=_ULCERATION[typed.ulceration],
        margins=typed.margins or None,
        text=form_values.line(typed.text, _LONGEST_TEXT) or None,
        covers=" ".join(covers),
    )


def _was_photographed(chart: Chart, specimen: Specimen, diagnosis: str) -> bool:
    """Tell whether a photograph should show what was removed. A re-excision removes a scar."""
    if specimen.procedure == RE_EXCISION or diagnosis == SCAR:
        return False
    return bool(diagnoses.photographs_by(chart, specimen.lesion, specimen.day))


def usual_cover(pictures: Pictures, chart: Chart, specimen: Specimen, diagnosis: str) -> set[str]:
    """Return the photographs that a report's form starts with ticked."""
    report = chart.reports.get(specimen.id)
    if covered := {c.id for c in chart.captures if report and c.id in report.covers.split()}:
        return covered
    if not _was_photographed(chart, specimen, diagnosis):
        return set()
    earlier = diagnoses.photographs_by(chart, specimen.lesion, specimen.day)
    return diagnoses.good_of_last_visit(pictures, earlier)


def close_finding(
    store: Store, lesion: str, finding: str, seen: str, reason: str, clinician: Clinician
) -> None:
    """Take a finding off "Needs further treatment". `seen` is the `Finding.change` shown."""
    if not (reason := form_values.line(reason, _LONGEST_TEXT)):
        raise RecordError("say why it needs no more treatment here")
    with store.transaction():
        found = next((f for f in lesions.chart(store, lesion).findings if f.id == finding), None)
        if not found:
            raise NotFoundError
        if found.change != seen:
            raise RecordError("this specimen's report has changed meanwhile: open it again")
        closure = Closure(finding, found.lesion, seen, reason)
        if closure != store.get(Closure, finding):
            commit(store, clinician, Action.TREATMENT, found.lesion, closure)


def reopen_finding(store: Store, finding: str, clinician: Clinician) -> None:
    """Put a closed finding back on "Needs further treatment"."""
    with store.transaction():
        if (was := store.need(Closure, finding)).finding:
            commit(
                store, clinician, Action.TREATMENT, was.lesion, Closure(finding, was.lesion, None)
            )
