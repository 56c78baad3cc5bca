"""Work out which patient and lesion each photograph of an archive belongs to, writing nothing.

Ids are derived from the photographs, so a second run, or a second room, makes the same records.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from clinic.common import form_values
from clinic.common.bulk import Progress, no_progress
from clinic.records import lesions, patients
from clinic.transfer import teaching
from clinic.transfer.archive.photographs import Photograph, find_photographs
from clinic.transfer.import_files import Digests, Files, collection_name, need_same_kind
from pipeline.errors import LabelError, LesionaryError
from pipeline.text import Text
from store.db.change import IMPORT
from store.db.database import Store
from store.db.queries import imports
from store.db.records import Capture, Lesion, Patient
from store.formats.labels import Skipped
from store.formats.patient_rows import PatientRow, read_patient_rows
from store.formats.sources import examples
from store.formats.words.glossary import Unknown
from store.ids import derived_id
from store.sites import BROAD_SITES
from store.spelling import plain

_LONGEST_INITIALS = 8


@dataclass(frozen=True)
class Answers:
    """What a person has said about an archive."""

    dates: str | None = None  # one of `dates.ORDERS`
    join: Collection[str] = ()  # codes that mean the patient who has them on the device
    join_all: bool = False
    impressions: bool = False  # a diagnosis that names no method is only an impression


@dataclass(slots=True)
class PlannedLesion:
    """One lesion of the archive."""

    name: str  # as the archive has it
    rows: list[PatientRow] = field(default_factory=list)
    new: list[Photograph] = field(default_factory=list)
    stored: list[tuple[Photograph, Capture]] = field(default_factory=list)
    id: str = ""

    @property
    def number(self) -> int | None:
        """The number that its name gives it, as in "3", "L3" or "Lesion 3"."""
        found = re.fullmatch(r"(?:l|lesione?|nevo|n)? ?0*([1-9]\d{0,2})", plain(self.name))
        return int(found[1]) if found else None

    @property
    def site(self) -> str | None:
        """The last site that its rows give, and an exact one if there is any."""
        sites = [row.site for row in reversed(self.rows) if row.site]
        return min(sites, key=lambda site: site in BROAD_SITES, default=None)


@dataclass(frozen=True, slots=True)
class PlannedPatient:
    """One patient of the archive: a new record, or one that is stored."""

    record: Patient
    is_new: bool
    lesions: list[PlannedLesion]


@dataclass(frozen=True)
class Namesake:
    """A patient on the device whose code the archive uses too, perhaps for someone else."""

    code: str
    known: patients.Listed
    photographs: int  # in the archive
    initials: str  # as the archive has them, like the next
    birth_year: int | None
    is_joined: bool


@dataclass
class ArchivePlan:
    """All that an import of patients would store, and the rows that it would leave out."""

    files: Files
    amend: bool  # whether the table may overrule what an import stored
    skipped: list[Skipped]
    unrecorded: list[Skipped]  # rows whose photograph comes in, but whose diagnosis does not
    remarks: list[str]
    unknown: list[Unknown]
    without_method: int  # rows whose diagnosis names no method of confirmation
    collection: str = ""
    patients: list[PlannedPatient] = field(default_factory=list)
    namesakes: list[Namesake] = field(default_factory=list)
    repeats: int = 0  # rows that name a photograph again

    @property
    def author(self) -> str:
        return IMPORT + self.collection


def plan_archive(
    store: Store,
    folder: Path,
    answers: Answers,
    *,
    labels: Path | None = None,
    amend: bool = False,
    name: str | None = None,
    usual_name: str | None = None,
    digests: Digests | None = None,
    progress: Progress = no_progress,
) -> ArchivePlan:
    """Read an archive, and find or make an id for each patient and lesion. Nothing is written."""
    files, glossary = Files(folder, digests), teaching.glossary(store)
    found = read_patient_rows(folder, labels, glossary, answers.dates, answers.impressions)
    photographs, others = find_photographs(store, found, files, progress)
    plan = ArchivePlan(
        files,
        amend,
        found.skipped,
        found.unrecorded,
        found.remarks,
        glossary.unknown,
        found.without_method,
    )
    captures = {each.capture for each in photographs}
    plan.collection = name or collection_name(store, files, captures, usual_name, of_patients=True)
    need_same_kind(store, plan.collection, of_patients=True)
    files.forget_listing()
    by_code: dict[str, tuple[list[Photograph], list[PatientRow]]] = defaultdict(lambda: ([], []))
    for each in photographs:
        by_code[each.row.patient][0].append(each)
    for row in others:
        by_code[row.patient][1].append(row)
    for code, (own, rows) in by_code.items():
        try:
            plan.patients.append(_Matching(store, plan, code, own, rows).planned(answers))
        except LesionaryError as error:
            _skip(plan, own, rows, error.text)
    _remark_on_collections(store, plan, photographs)
    plan.skipped.sort(key=Skipped.place)
    return plan


def _skip(plan: ArchivePlan, own: list[Photograph], rows: list[PatientRow], reason: str) -> None:
    """Leave out photographs and rows. A row whose file is missing has been listed already."""
    plan.skipped += [each.row.skipped(reason) for each in own]
    plan.skipped += [row.skipped(reason) for row in rows if not row.image]


def _remark_on_collections(store: Store, plan: ArchivePlan, photographs: list[Photograph]) -> None:
    cases = (store.get(Capture, derived_id("capture", each.sha256)) for each in photographs)
    if names := examples(case.collection for case in cases if case and case.collection):
        plan.remarks.append(
            Text(
                "some of these photographs are cases of %(names)s too. Remove that collection, or"
                " patients will be shown their own lesions",
                names=names,
            )
        )


class _Matching:
    """Matches one code of the archive, and its lesions, with what is stored."""

    def __init__(
        self,
        store: Store,
        plan: ArchivePlan,
        code: str,
        photographs: list[Photograph],
        others: list[PatientRow],
    ) -> None:
        self._store, self._plan, self._code = store, plan, code
        self._photographs, self._others = photographs, others
        self._holder = patients.record_with_code(store, code, needed=False)
        self._exported = self._exported_photographs()

    def planned(self, answers: Answers) -> PlannedPatient:
        stored = {each.key: self._stored(each) for each in self._photographs}
        patient, is_new = self._patient([each for each in stored.values() if each], answers)
        groups = self._groups(patient, stored)
        claims = Counter(home for group in groups for home in self._homes(group))
        kept = []
        for group in groups:
            try:
                group.id = self._lesion(patient, group, claims)
                kept.append(group)
            except LabelError as error:
                own = [*group.new, *(each for each, _ in group.stored)]
                _skip(self._plan, own, group.rows, error.text)
        kept.sort(key=lambda group: group.number is None)  # so that the numbers asked for are free
        return PlannedPatient(patient, is_new, kept)

    def _exported_photographs(self) -> dict[str, str]:
        """Map the UIDs that this device would give the patient's photographs to their ids."""
        if not (self._holder and any(each.instance for each in self._photographs)):
            return {}
        from store.formats.dicom import instance_uid  # pydicom is slow to load

        root = patients.root(self._store, self._holder).id
        own = imports.photographs_with_roots(self._store, root)
        return {instance_uid(capture, lesion, root): capture for capture, lesion in own}

    def _stored(self, photograph: Photograph) -> Capture | None:
        """Find a photograph among the clinic's own, however it came in."""
        store = self._store
        if known := store.get(Capture, self._exported.get(photograph.key, photograph.capture)):
            return known
        same = imports.captures_of_image(store, photograph.sha256)
        return next((each for each in same if each.taken_at), None)

    def _home(self, capture: Capture) -> Lesion | None:
        """Return the lesion that an import gave a photograph, or else the one that it has now."""
        first = capture.collection and imports.first_filed_under(self._store, capture.id)
        return self._store.get(Lesion, first or capture.lesion)

    def _homes(self, group: PlannedLesion) -> set[str]:
        return {home.id for _, capture in group.stored if (home := self._home(capture))}

    def _root(self, patient: str | None) -> str | None:
        known = self._store.get(Patient, patient)
        return patients.root(self._store, patient).id if known else None

    def _patient(self, stored: list[Capture], answers: Answers) -> tuple[Patient, bool]:
        """Return the record that the code stands for, and whether it has yet to be written."""
        store, code = self._store, self._code
        own_ids = {each.capture for each in self._photographs}
        owners = [(each.id, home.patient) for each in stored if (home := self._home(each))]
        # An earlier run made this record, or was told to join it. Its code may have changed since.
        earlier = next(
            (owner for each, owner in owners if each in own_ids and self._root(owner)), None
        )
        if earlier and self._holder and self._root(earlier) != self._root(self._holder):
            raise LabelError("another patient has the code %(code)s", code=code)
        if earlier:
            return store.need(Patient, earlier), False
        if any(imports.went_with_its_patient(store, each) for each in own_ids):
            raise LabelError("this patient was erased, and is not brought back")
        rows = [*(each.row for each in self._photographs), *self._others]
        initials = form_values.line(
            next((r.initials for r in rows if r.initials), ""), 1000
        ).upper()
        born = next((row.birth_year for row in rows if row.birth_year), None)
        if self._holder:
            if self._root(self._holder) not in {self._root(owner) for _, owner in owners}:
                self._ask(initials, born, answers)
            return store.need(Patient, self._holder), False
        if not self._photographs:
            raise LabelError("this patient has no photograph")
        key = self._unused_id("patient", code, min(each.key for each in self._photographs))
        initials = initials if len(initials) <= _LONGEST_INITIALS else ""
        sex = next((row.sex for row in rows if row.sex), None)
        return Patient(key, code, initials or None, born, sex=sex), True

    def _ask(self, initials: str, born: int | None, answers: Answers) -> None:
        """List a code that is in use, and refuse its rows unless a person has joined the two."""
        is_joined = answers.join_all or self._code in map(patients.as_code, answers.join)
        known = patients.listed(self._store, self._holder)
        self._plan.namesakes.append(
            Namesake(self._code, known, len(self._photographs), initials, born, is_joined)
        )
        if not is_joined:
            raise LabelError("the device has a patient %(code)s already", code=self._code)

    def _groups(self, patient: Patient, stored: dict[str, Capture | None]) -> list[PlannedLesion]:
        """Group the rows by lesion. A photograph with no lesion's name is a lesion of its own."""
        groups: dict[str, PlannedLesion] = {}
        seen = set()
        for each in self._photographs:
            capture = stored[each.key]
            if reason := self._refusal(each, capture, patient):
                self._plan.skipped.append(each.row.skipped(reason))
                continue
            name = each.row.lesion
            group = groups.setdefault(plain(name) or each.key, PlannedLesion(name))
            group.rows.append(each.row)
            if each.key in seen:
                self._plan.repeats += 1
            elif capture:
                group.stored.append((each, capture))
            else:
                group.new.append(each)
            seen.add(each.key)
        for row in self._others:
            groups.setdefault(plain(row.lesion), PlannedLesion(row.lesion)).rows.append(row)
        return list(groups.values())

    def _refusal(self, each: Photograph, capture: Capture | None, patient: Patient) -> str | None:
        if capture is None:
            is_erased = imports.is_erased(self._store, each.capture)
            return (
                Text("this photograph was erased, and is not brought back") if is_erased else None
            )
        home = self._home(capture)
        if home and self._root(home.patient) == self._root(patient.id):
            return None
        return Text("the device has this photograph already, and not as this patient's")

    def _lesion(self, patient: Patient, group: PlannedLesion, claims: Counter[str]) -> str:
        """Return the id of the lesion that has the group's photographs or its name, or a new id."""
        store = self._store
        if homes := self._homes(group):
            roots = {lesions.root(store, home).id for home in homes}
            if len(roots) > 1 or any(claims[home] > 1 for home in homes):
                raise LabelError(
                    "its lesions are not those of the earlier import: remove that first"
                )
            return min(homes)
        first_key = min((each.key for each in group.new), default="")
        key = self._unused_id("lesion", patient.id, plain(group.name) or first_key)
        known = store.get(Lesion, key)
        if known and not claims[key] and self._can_be(known, group, patient):
            return key
        if not group.new:
            raise LabelError("this lesion has no photograph")
        return self._unused_id("lesion", patient.id, first_key) if known else key

    def _can_be(self, known: Lesion, group: PlannedLesion, patient: Patient) -> bool:
        """Tell whether a lesion that an earlier import gave the same name can be this one."""
        exact_sites = {known.site, group.site} - {None, *BROAD_SITES}
        return len(exact_sites) < 2 and self._root(known.patient) == self._root(patient.id)

    def _unused_id(self, *parts: str) -> str:
        """Derive an id. Those of an import that was removed are spent, so the next is taken."""
        ids = (derived_id(*parts, str(turn)) for turn in count())
        return next(each for each in ids if not imports.is_erased(self._store, each))
