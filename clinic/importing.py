"""Add a labelled collection to the atlas. It can be stopped at any time and run again."""

from dataclasses import dataclass, field
from functools import partial

from clinic.accounts import Clinician
from clinic.bulk import Progress, in_batches, in_parallel, no_progress
from clinic.import_plan import Entry, Plan
from clinic.signatures import derive
from pipeline.codec import read_file
from pipeline.errors import LesionaryError
from pipeline.model import Model
from store import cases, changes
from store.cases import Derived
from store.database import Store
from store.folders import printable
from store.labels import Skipped
from store.records import Border, Capture


@dataclass
class Summary:
    added: int = 0
    already_there: int = 0
    given_borders: int = 0
    whole_field: list[str] = field(default_factory=list)  # images with no border to be found
    corrected: list[str] = field(default_factory=list)  # images whose lesion was amended
    differing: list[str] = field(default_factory=list)  # images whose lesion could be
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(frozen=True)
class _Described:
    file: bytes
    mask: bytes | None
    derived: Derived


def import_collection(
    store: Store, plan: Plan, clinician: Clinician, progress: Progress = no_progress
) -> Summary:
    summary = Summary(skipped=list(plan.skipped), differing=plan.differing)
    work = [entry for entry in plan.entries if _has_news(store, plan, entry)]
    summary.already_there = len(plan.entries) - len(work)
    progress(done := 0, len(work))
    results = in_parallel(partial(_describe, store.model), work)
    for batch in in_batches(
        results, lambda r: len(r[1].file) if isinstance(r[1], _Described) else 0
    ):
        with store.transaction():
            for entry, result in batch:
                if isinstance(result, LesionaryError):
                    label = entry.row.label
                    summary.skipped.append(Skipped(label.line, label.image, str(result)))
                else:
                    _save(store, plan, entry, result, clinician, summary)
        progress(done := done + len(batch), len(work))
    summary.skipped.sort(key=lambda skipped: skipped.line)
    return summary


def _has_news(store: Store, plan: Plan, entry: Entry) -> bool:
    return (
        store.get(Capture, entry.row.capture) is None
        or any(store.get(type(r), r.id) != r for r in (entry.lesion, entry.diagnosis))
        or (entry.row.mask is not None and (plan.amend or not store.get(Border, entry.row.capture)))
    )


def _describe(model: Model | None, entry: Entry) -> _Described:
    file = read_file(entry.row.path)
    mask = read_file(entry.row.mask) if entry.row.mask else None
    return _Described(file, mask, derive(model, file, mask))


def _save(
    store: Store,
    plan: Plan,
    entry: Entry,
    described: _Described,
    clinician: Clinician,
    summary: Summary,
) -> None:
    """Write what is missing. It is checked again here, as another import may be running."""
    row, label = entry.row, entry.row.label
    amended = False
    for record in entry.lesion, entry.diagnosis:
        known = store.get(type(record), record.id)
        if known is None or (plan.amend and known != record):
            changes.write(store, record, clinician.id)
            amended |= known is not None
    summary.corrected += [label.image] * amended
    is_new = store.get(Capture, row.capture) is None
    if is_new:
        capture = Capture(
            row.capture,
            store.add_image(described.file),
            entry.lesion.id,
            covered=True,
            collection=plan.collection,
            name=printable(row.path.name),
            credit=label.credit,
            licence=label.licence,
            age=label.age,
            sex=label.sex,
        )
        changes.write(store, capture, clinician.id)
        if described.derived.whole_field:
            summary.whole_field.append(label.image)
    summary.added += is_new
    summary.already_there += not is_new
    drawn = store.get(Border, row.capture)
    if described.mask and (drawn is None or plan.amend):
        if (border := Border(row.capture, store.add_image(described.mask))) != drawn:
            changes.write(store, border, clinician.id)
            summary.given_borders += 1
    elif drawn:
        return  # its signature is of that border
    cases.save_derived(store, row.capture, described.derived)
