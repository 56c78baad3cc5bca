"""A lesion's history, as its rows tell it: its specimens and reports, diagnosis and notes."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

from clinic.common import form_values
from clinic.transfer.archive.photographs import times_of
from clinic.transfer.archive.plan import PlannedLesion
from store.db import change_log
from store.db.database import Store
from store.db.queries import lesions as queries
from store.db.records import (
    HISTOPATHOLOGY,
    Capture,
    Diagnosis,
    Impression,
    Lesion,
    Note,
    Record,
    Report,
    Specimen,
    gravity,
)
from store.formats.findings import Finding
from store.formats.patient_rows import PatientRow
from store.ids import derived_id
from store.spelling import plain

_LONGEST_NOTE = 100_000  # characters
_LONGEST_GAP = 365  # days between a photograph and the diagnosis that covers it


@dataclass
class History:
    """How a lesion's rows compare with what is stored. No report covers any photograph yet."""

    new: list[Record] = field(default_factory=list)
    differing: list[tuple[Record, Record]] = field(default_factory=list)  # stored, and the table's
    confirmed: list[Report | Diagnosis] = field(
        default_factory=list
    )  # stored, and still an import's
    disputed: list[PatientRow] = field(default_factory=list)  # rows whose diagnoses are at odds
    diagnosed_on: str = ""  # the day of the row that gives a diagnosis with no specimen


@dataclass
class _Operation:
    """The rows that tell of one specimen."""

    rows: list[PatientRow]
    fallback: date  # for a row with no date at all

    @property
    def number(self) -> str:
        return next((row.specimen for row in self.rows if row.specimen), "")

    @property
    def given_day(self) -> date | None:
        return next((row.specimen_day for row in self.rows if row.specimen_day), None)

    @property
    def day(self) -> date:
        return self.given_day or max(_day(row, self.fallback) for row in self.rows)

    @property
    def findings(self) -> list[Finding]:
        found = (row.finding for row in self.rows)
        return [each for each in found if each and each.confirmed_by == HISTOPATHOLOGY]

    @property
    def words(self) -> set[str]:
        said = [*(each.words for each in self.findings), *(row.unread for row in self.rows)]
        return {plain(each) for each in said if each}

    def is_also(self, other: "_Operation") -> bool:
        """Tell whether a further row is about this specimen too."""
        if self.number and other.number:
            return plain(self.number) == plain(other.number)
        if self.given_day and other.given_day:
            return self.given_day == other.given_day
        if self.day == other.day or self.words & other.words:
            return True
        # A result may follow the row that awaits it. A later row that awaits one is a new specimen.
        earlier, later = sorted([self, other], key=lambda each: each.day)
        return not earlier.words and bool(later.words or not (earlier.number or later.number))


def _day(row: PatientRow, fallback: date) -> date:
    return row.taken.date() if row.taken else fallback


def is_imported(store: Store, record: Record) -> bool:
    """Tell whether a record is still as an import left it. A table never overrules a person."""
    return change_log.history(store, type(record), record.id)[-1].is_imported


def history_of(store: Store, lesion: PlannedLesion, author: str) -> History:
    """Compare all that a lesion's rows say, but for its new photographs, with what is stored."""
    history = History()
    last = max((row.taken.date() for row in lesion.rows if row.taken), default=date.today())
    rows = sorted(lesion.rows, key=lambda row: _day(row, last))
    wanted = [*_specimens(store, lesion.id, rows, last, history)]
    wanted += _diagnoses(lesion.id, rows, last, history)
    wanted += _notes(lesion, rows, last, history.disputed, author)
    for each, capture in lesion.stored:
        if each.row.taken and capture.day != (times := times_of(each.row.taken))["day"]:
            wanted.append(replace(capture, taken_at=times["taken_at"], day=times["day"]))
    if lesion.site and (stored := store.get(Lesion, lesion.id)):
        wanted.append(replace(stored, site=lesion.site))
    for record in wanted:
        _compare(store, record, history)
    return history


def _compare(store: Store, record: Record, history: History) -> None:
    stored = store.get(type(record), record.id)
    if stored is None:
        history.new.append(record)
        return
    if isinstance(record, Note) or not is_imported(store, stored):
        return
    if isinstance(stored, Report | Diagnosis):
        history.confirmed.append(stored)
    if isinstance(stored, Report) and isinstance(record, Report):
        record = replace(record, covers=stored.covers)
    if isinstance(stored, Lesion) and not stored.site:
        history.new.append(record)
    elif record != stored:
        history.differing.append((stored, record))


def _specimens(
    store: Store, lesion: str, rows: list[PatientRow], last: date, history: History
) -> list[Record]:
    operations: list[_Operation] = []
    for row in sorted((row for row in rows if row.has_specimen), key=lambda row: not row.specimen):
        single = _Operation([row], last)
        if same := next((each for each in operations if each.is_also(single)), None):
            same.rows.append(row)
        else:
            operations.append(single)
    operations.sort(key=lambda each: each.day)
    records: list[Record] = []
    for operation, key in zip(operations, _specimen_ids(store, lesion, operations), strict=True):
        procedure = next((row.procedure for row in operation.rows if row.procedure), None)
        records.append(
            Specimen(key, lesion, procedure, operation.day.isoformat(), operation.number or None)
        )
        findings = operation.findings
        verdicts = {each.reading.verdict for each in findings}
        if len(verdicts) > 1 or (verdicts and any(row.unread for row in operation.rows)):
            history.disputed += [row for row in operation.rows if row.finding]
        elif findings:
            reports = (
                Report(key, lesion, source_words=each.words, **vars(each.reading))
                for each in findings
            )
            records.append(max(reports, key=lambda report: report.precedence))
    return records


def _specimen_ids(store: Store, lesion: str, operations: list[_Operation]) -> list[str]:
    """Return each specimen's id: that of the stored specimen which it is, or a new one."""
    if not operations:
        return []
    is_stored = store.get(Lesion, lesion) is not None
    stored = queries.records(store, Specimen, queries.root(store, lesion).id) if is_stored else []
    own = [each for each in stored if each.lesion == lesion]
    numbers = {plain(each.number) for each in operations}

    def likeness(operation: _Operation, specimen: Specimen) -> int:
        report, number = store.get(Report, specimen.id), plain(specimen.number or "")
        if number and number == plain(operation.number):
            return 4
        is_ours = specimen.id in own_ids
        if number and (number in numbers or (operation.number and not is_ours)):
            return 0
        if specimen.day == operation.day.isoformat():
            return 3
        if report and plain(report.source_words or "") in operation.words:
            return 2 * is_ours
        # A table that has one specimen, as it had before, has corrected it.
        return int(is_ours and len(operations) == len(stored) == 1 and bool(operation.words))

    own_ids = [derived_id("specimen", lesion, str(n)) for n in range(len(operations) + len(stored))]
    pairs = [(likeness(each, s), n, s.id) for n, each in enumerate(operations) for s in own]
    ids: dict[int, str] = {}
    for score, place, specimen_id in sorted(pairs, reverse=True):
        if score and place not in ids and specimen_id not in ids.values():
            ids[place] = specimen_id
    unused = (key for key in own_ids if not store.get(Specimen, key))
    return [ids.get(place) or next(unused) for place in range(len(operations))]


def _diagnoses(lesion: str, rows: list[PatientRow], last: date, history: History) -> list[Record]:
    """Return the latest impression, and the latest diagnosis that rests on no specimen."""
    records: list[Record] = []
    findings = [(row, row.finding) for row in rows if row.finding]
    if impressions := [each for _, each in findings if not each.confirmed_by]:
        meaning = impressions[-1].meaning
        records.append(Impression(lesion, meaning.diagnosis, meaning.malignancy, meaning.subtype))
    confirmed = [pair for pair in findings if pair[1].confirmed_by not in (None, HISTOPATHOLOGY)]
    if not confirmed:
        return records
    latest_row, latest = confirmed[-1]
    day, verdict = _day(latest_row, last), latest.reading.verdict
    # A lesion may turn out graver than it seemed, but not milder, and not two things on one day.
    if any(
        each.reading.verdict != verdict
        and (_day(row, last) == day or gravity(*each.reading.verdict) >= gravity(*verdict))
        for row, each in confirmed
    ):
        history.disputed += [row for row, _ in confirmed]
    elif not any(row.has_specimen and _day(row, last) >= day for row in rows):
        history.diagnosed_on = day.isoformat()
        records.append(Diagnosis(lesion, confirmed_by=latest.confirmed_by, **vars(latest.meaning)))
    elif not impressions:  # what was thought before a biopsy is no longer a confirmed diagnosis
        records.append(Impression(lesion, *verdict, latest.meaning.subtype))
    return records


def _notes(
    lesion: PlannedLesion,
    rows: list[PatientRow],
    last: date,
    disputed: list[PatientRow],
    author: str,
) -> list[Record]:
    """Return the table's notes, and a note of all its other words that no record can hold."""
    places = [row.site_words for row in rows if plain(row.site_words) != plain(row.site or "")]
    is_a_uid = lesion.name.count(".") > 1 and lesion.name.replace(".", "").isdigit()
    name = "" if lesion.number or is_a_uid else lesion.name
    texts = {" · ".join(dict.fromkeys(filter(None, [name, *places]))): _day(rows[0], last)}
    for row in rows:
        doubted = row.finding.words if row.finding and row in disputed else row.unread
        for text in doubted, row.notes:
            texts.setdefault(text, _day(row, last))
    lines = {
        form_values.line(text[:_LONGEST_NOTE], _LONGEST_NOTE): day for text, day in texts.items()
    }
    return [
        Note(derived_id("note", lesion.id, text), lesion.id, text, author, _noon_of(day))
        for text, day in lines.items()
        if text
    ]


def _noon_of(day: date) -> str:
    return times_of(datetime.combine(day, time(12)))["taken_at"]


def photographs_of_last_visit(photographs: list[Capture], day: str) -> list[Capture]:
    """Return the photographs that a diagnosis of this day can cover. A year's gap leaves none."""
    earlier = [each for each in photographs if each.local_day <= day]
    visit = max((each.local_day for each in earlier), default=day)
    is_recent = (date.fromisoformat(day) - date.fromisoformat(visit)).days <= _LONGEST_GAP
    return [each for each in earlier if each.local_day == visit and is_recent]
