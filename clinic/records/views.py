"""What the pages about records show, each gathered by one call."""

from dataclasses import dataclass

from clinic.atlas.analysis_cache import Pictures
from clinic.atlas.inspection import Inspection, inspect_capture
from clinic.records import (
    borders,
    captures,
    diagnoses,
    erasure,
    follow_ups,
    lesions,
    over_time,
    patients,
    reports,
    timeline,
    work_lists,
)
from clinic.records.captures import Filed
from clinic.records.diagnoses import Rival
from clinic.records.lesions import Booking, Brief, Chart
from clinic.records.patients import Listed
from clinic.records.timeline import Entry
from pipeline.errors import NotFoundError
from store.db.damage import stores_set_aside
from store.db.database import Store
from store.db.queries import lesions as lesion_queries
from store.db.queries.work import Finding
from store.db.records import (
    Capture,
    Closure,
    Diagnosis,
    Impression,
    Lesion,
    Patient,
    Report,
    Specimen,
)


@dataclass(frozen=True)
class PatientView:
    """A patient's record."""

    patient: Patient
    parts: list[Patient]  # that record, and then those that are merged into it
    lesions: list[Brief]
    overviews: list[Capture]
    namesakes: list[Patient]


def patient_view(store: Store, patient: Patient) -> PatientView:
    return PatientView(
        patient,
        patients.listed(store, patient.id).parts,
        lesions.of_patient(store, patient.id),
        patients.overviews(store, patient.id),
        patients.namesakes(store, patient),
    )


@dataclass(frozen=True)
class DetailsView:
    """A patient's details, and each merged record with its consent."""

    patient: Patient
    parts: list[Patient]  # that record, and then those that are merged into it
    consents: dict[str, bool]  # of each part


def details_view(store: Store, patient: Patient) -> DetailsView:
    parts = patients.listed(store, patient.id).parts
    consents = {part.id: patients.consent_of(store, part.id) for part in parts}
    return DetailsView(patient, parts, consents)


def merging_view(store: Store, patient: str, into: str) -> list[PatientView]:
    """Return the two records that a merge would make one."""
    return [patient_view(store, patients.root(store, each)) for each in (patient, into)]


@dataclass(frozen=True)
class Part:
    """One lesion by itself, whether or not it is merged with others."""

    lesion: Lesion
    label: str
    last: Capture | None  # of its own photographs
    diagnosis: Report | Diagnosis | None  # its own


def parts_of(store: Store, chart: Chart) -> list[Part]:
    found = []
    for part in chart.parts:
        own = [each for each in chart.captures if each.lesion == part.id]
        standing = (each for each in chart.reports.values() if each.lesion == part.id)
        gravest = max(standing, key=lambda each: each.precedence, default=None)
        diagnosis = gravest or diagnoses.confirmed(store, part.id)
        found.append(Part(part, chart.labels[part.id], own[-1] if own else None, diagnosis))
    return found


@dataclass(frozen=True)
class PartingView:
    """A merged record that is about to be parted, and all that it could take with it."""

    record: Patient
    lesions: list[Part]
    overviews: list[Capture]


def parting_view(store: Store, record: str) -> PartingView:
    root = patients.root(store, record).id
    charts = (lesions.chart(store, each) for each in lesions.in_round(store, root))
    parts = [part for chart in charts for part in parts_of(store, chart)]
    return PartingView(store.need(Patient, record), parts, patients.overviews(store, root))


@dataclass(frozen=True)
class ErasureView:
    """What erasing a patient would take with it, and what it would leave."""

    patient: Patient
    listed: Listed
    namesakes: list[Patient]
    imported: dict[str, list[Lesion]]  # by the collection and code that their table gave
    set_aside: int  # damaged stores


def erasure_view(store: Store, patient: Patient) -> ErasureView:
    imported: dict[str, list[Lesion]] = {}
    for lesion in patients.imported_lesions(store, patient.id):
        imported.setdefault(lesion.source_patient or "", []).append(lesion)
    return ErasureView(
        patient,
        patients.listed(store, patient.id),
        patients.namesakes(store, patient),
        imported,
        len(stores_set_aside(store.folder)),
    )


def leftover_entries(store: Store, lesion: str) -> list[Entry]:
    """Return the work on a lesion that has outlived the erasure of its patient."""
    erasure.need_leftover(store, lesion)
    return timeline.entries(store, lesion)


def specimen_of(chart: Chart, specimen: str) -> Specimen:
    if specimen not in chart.specimens:
        raise NotFoundError
    return chart.specimens[specimen]


@dataclass(frozen=True)
class ReportView:
    """The form for one specimen's report, once a diagnosis is chosen."""

    specimen: Specimen
    was: Report | None  # the report that stands
    replaces: str  # its version
    diagnosis: str
    same: Report | None  # that report, if it has this diagnosis; its details fit no other
    usual_malignancy: str
    covers: set[str]


def report_view(
    store: Store, pictures: Pictures, chart: Chart, specimen: str, diagnosis: str
) -> ReportView:
    taken, was = specimen_of(chart, specimen), chart.reports.get(specimen)
    return ReportView(
        taken,
        was,
        reports.version(store, specimen),
        diagnosis,
        was if was and reports.chosen_word(was) == diagnosis else None,
        diagnoses.meaning_of(diagnosis).malignancy,
        reports.usual_cover(pictures, chart, taken, diagnosis),
    )


@dataclass(frozen=True)
class OpinionsView:
    """What is said of one lesion without a specimen."""

    confirmed: Diagnosis | None
    impression: Impression | None


def opinions_view(store: Store, part: str) -> OpinionsView:
    return OpinionsView(diagnoses.confirmed(store, part), diagnoses.impression_of(store, part))


@dataclass(frozen=True)
class DiagnosisView:
    """The form for a diagnosis without a specimen, once a diagnosis is chosen."""

    was: Diagnosis | None
    diagnosis: str
    same: Diagnosis | Impression | None  # what stands, if it has this diagnosis
    usual_malignancy: str
    covers: set[str]


def diagnosis_view(
    store: Store, pictures: Pictures, chart: Chart, part: str, diagnosis: str
) -> DiagnosisView:
    said = opinions_view(store, part)
    standing = said.confirmed, said.impression
    return DiagnosisView(
        said.confirmed,
        diagnosis,
        next((each for each in standing if each and each.diagnosis == diagnosis), None),
        diagnoses.meaning_of(diagnosis).malignancy,
        set() if chart.reports else diagnoses.usual_cover(store, pictures, chart, part),
    )


@dataclass(frozen=True)
class BookingView:
    """One follow-up, with the photographs that a person could accept for it."""

    booking: Booking
    candidates: list[Capture]


def booking_view(store: Store, chart: Chart, follow_up: str) -> BookingView:
    for booking in chart.bookings:
        if booking.follow_up.id == follow_up:
            return BookingView(booking, follow_ups.candidates(store, booking.follow_up))
    raise NotFoundError


@dataclass(frozen=True)
class FindingView:
    """A melanoma or an involved margin, with the reason for closing it if it was closed."""

    finding: Finding
    diagnosis: Report | Diagnosis
    closure: Closure | None


def finding_view(store: Store, chart: Chart, finding: str) -> FindingView:
    for found in chart.findings:
        if found.id == finding:
            diagnosis = chart.reports.get(finding) or store.need(Diagnosis, finding)
            return FindingView(found, diagnosis, store.get(Closure, finding))
    raise NotFoundError


@dataclass(frozen=True)
class ConflictView:
    """A lesion with the diagnoses that disagree about it."""

    lesion: Lesion
    rivals: list[Rival]
    last: Capture | None


def conflict_view(store: Store, lesion: str) -> ConflictView:
    root = lesion_queries.root(store, lesion)
    last = lesion_queries.last_capture(store, root.id)
    return ConflictView(root, diagnoses.rivals(store, lesion), last)


@dataclass(frozen=True)
class CaptureView:
    """One capture with its measures."""

    filed: Filed
    found: Inspection | None  # None for an overview
    held: bool


def capture_view(store: Store, pictures: Pictures, filed: Filed) -> CaptureView:
    capture = filed.capture
    found = None if capture.overview_of else inspect_capture(store, pictures, capture)
    return CaptureView(filed, found, erasure.is_held(store, capture.id))


@dataclass(frozen=True)
class BorderView:
    """A capture whose border is about to be corrected."""

    filed: Filed
    is_drawn: bool
    can_undo: bool


def border_view(store: Store, filed: Filed) -> BorderView:
    capture = filed.capture.id
    return BorderView(filed, borders.is_drawn(store, capture), borders.can_undo(store, capture))


def aligned_picture(store: Store, pictures: Pictures, earlier: str, later: str) -> bytes:
    """Return a JPEG of the earlier capture, aligned with the later one."""
    first, second = captures.filed(store, earlier), captures.filed(store, later)
    return over_time.aligned_jpeg(pictures, first.capture, second.capture)


@dataclass(frozen=True)
class WorkListView:
    """One page of a work list, and the length of every list."""

    name: str
    counts: dict[str, int]
    rows: list[work_lists.Row]
    size: int  # of a page


def work_list_view(store: Store, name: str, page: int) -> WorkListView:
    with store.snapshot():
        counts = {each: work_lists.count(store, each) for each in work_lists.NAMES}
        return WorkListView(name, counts, work_lists.rows(store, name, page), work_lists.PAGE)
