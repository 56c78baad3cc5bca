"""Work out what an import would do, from the table and the files' hashes, writing nothing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath

from scipy.cluster.hierarchy import DisjointSet

from clinic.common.bulk import Progress, no_progress
from clinic.common.priority import give_way
from clinic.transfer import teaching
from clinic.transfer.import_files import (
    Digests,
    Files,
    collection_name,
    need_same_kind,
    refusal_of_row,
)
from pipeline.codec import is_two_tone
from pipeline.errors import LabelError, LesionaryError, UnreadableImageError
from pipeline.text import Text
from store.db.cases import lesions_by_public_name, public_name
from store.db.database import Store
from store.db.queries.imports import captures_filed_under
from store.db.records import Capture, Diagnosis, Lesion, Record
from store.folders import printable
from store.formats import masks as mask_names
from store.formats.collections import labels_of
from store.formats.labels import Label, Skipped, Table
from store.formats.vocabulary import CONFIRMATIONS
from store.formats.words.glossary import Unknown
from store.ids import derived_id, is_public_id

_REGROUPED = Text("the table groups its images otherwise than the atlas: remove the import first")


@dataclass(frozen=True)
class Row:
    """A table's row, with the files that it names."""

    label: Label
    path: Path
    sha256: str
    mask: Path | None

    @property
    def capture(self) -> str:
        return derived_id("capture", self.sha256)


@dataclass(frozen=True)
class Entry:
    """A row, with the records that it belongs under."""

    row: Row
    lesion: Lesion
    diagnosis: Diagnosis


@dataclass(frozen=True)
class Correction:
    """Something stored that a table says otherwise."""

    about: str  # an image, or a patient's lesion
    was: str
    now: str


@dataclass(frozen=True)
class Plan:
    """All that an import of one folder would store, and the rows that it would leave out."""

    files: Files
    collection: str
    amend: bool  # whether the table may overrule what is stored
    entries: list[Entry]
    skipped: list[Skipped]
    remarks: list[str]
    unknown: list[Unknown]
    differing: list[str] = field(default_factory=list)  # images whose details `amend` would change
    corrections: list[Correction] = field(default_factory=list)  # made only with `amend`


def plan_import(
    store: Store,
    folder: Path,
    *,
    labels: Path | None = None,
    folds: Collection[int] | None = None,
    masks: Path | None = None,
    amend: bool = False,
    name: str | None = None,
    usual_name: str | None = None,
    digests: Digests | None = None,
    progress: Progress = no_progress,
) -> Plan:
    """Read a folder's table, find its files, and group them by lesion. Nothing is written.

    `name` is the collection to add to. `usual_name` stands in for the folder's own name.
    """
    files, borders = Files(folder, digests), Files(masks) if masks else None
    glossary = teaching.glossary(store)
    table = labels_of(folder, labels, folds, glossary)
    rows = _find_files(store, table, files, borders, progress)
    captures = {row.capture for row in rows}
    name = name or collection_name(store, files, captures, usual_name, of_patients=False)
    need_same_kind(store, name, of_patients=False)
    files.forget_listing()
    plan = Plan(files, name, amend, [], table.skipped, table.remarks, glossary.unknown)
    claims_on = Counter(mask for mask, _ in {(row.mask, row.sha256) for row in rows})
    for row in (row for row in rows if row.mask and claims_on[row.mask] > 1):
        plan.skipped.append(row.label.skipped(Text("another image's mask has the same name")))
    rows = [row for row in rows if not row.mask or claims_on[row.mask] == 1]
    groups, named = list(_by_lesion(rows)), lesions_by_public_name(store)
    homes = [_stored_lesions(store, group, named) for group in groups]
    claims: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for group, own in zip(groups, homes, strict=True):
        for lesion_id in own:
            claims[lesion_id] |= {row.label.meaning.verdict for row in group}
    claimants = Counter(lesion_id for own in homes for lesion_id in own)
    for group, own in zip(groups, homes, strict=True):
        try:
            if len({row.label.meaning.verdict for row in group}) > 1:
                said = ", ".join(dict.fromkeys(row.label.meaning.source_words for row in group))
                raise LabelError(
                    "the table disagrees with itself on this lesion: %(said)s", said=said
                )
            if any(len(claims[lesion_id]) > 1 for lesion_id in own):
                raise LabelError("the atlas has it as one lesion with an image diagnosed otherwise")
            if amend and (len(own) > 1 or any(claimants[lesion_id] > 1 for lesion_id in own)):
                raise LabelError(_REGROUPED)
            plan.entries.extend(_entries(store, plan, group, own))
        except LabelError as error:
            plan.skipped.extend(row.label.skipped(error.text) for row in group)
    plan.skipped.sort(key=Skipped.place)
    return plan


def _find_files(
    store: Store, table: Table, files: Files, borders: Files | None, progress: Progress
) -> list[Row]:
    """Find and hash each label's image. What is missing, or left over, is noted in the table."""
    rows = []
    for done, label in enumerate(table.labels, 1):
        give_way(store)
        try:
            path = files.locate(label.image)
            if table.named is None and is_two_tone(files.read(path)):
                raise UnreadableImageError("it is a mask, and no photograph")
            mask = _mask(label, path, borders) if borders else None
            rows.append(Row(label, path, files.sha256(path), mask))
        except LesionaryError as error:
            table.skipped.append(label.skipped(refusal_of_row(error)))
        progress(done, len(table.labels))
    if table.named is not None:
        others = {*table.named} - {row.label.image for row in rows}
        table.remarks.extend(files.remarks_on_unnamed({row.path for row in rows}, others))
    return rows


def _mask(label: Label, image: Path, borders: Files) -> Path | None:
    stems = str(PureWindowsPath(label.image).with_name(image.stem)), image.stem
    if exact := borders.finder.find(*(stem + end for stem in stems for end in mask_names.ENDINGS)):
        return exact
    # A mask in a subfolder counts only if its name says that it is one.
    ends = mask_names.ENDINGS[1:]
    found = [path for end in ends for path in borders.finder.search(image.stem + end)]
    return found[0] if len(found) == 1 else None


def _by_lesion(rows: list[Row]) -> Iterable[list[Row]]:
    """Group the rows by lesion. Two show the same one if they say so, or name the same image."""
    linked = DisjointSet(row.sha256 for row in rows)
    owners = defaultdict(set)
    for row in rows:
        owners[row.label.lesion].add(row.label.patient)
    first: dict[tuple[str, str | None], str] = {}
    for row in rows:
        if name := row.label.lesion:
            # A clinic may number each patient's lesions from 1.
            patient = row.label.patient if len(owners[name] - {None}) > 1 else None
            linked.merge(first.setdefault((name, patient), row.sha256), row.sha256)
    groups = defaultdict(list)
    for row in rows:
        groups[linked[row.sha256]].append(row)
    return groups.values()


def _stored_lesions(store: Store, group: list[Row], named: dict[str, str]) -> list[str]:
    """Return the ids under which the group's lesion is or may be stored, the likeliest first."""
    captures = (store.get(Capture, row.capture) for row in group)
    ids = [capture.lesion for capture in captures if capture]
    ids += [
        named.get(public_name(row.path.name) or "") for row in group
    ]  # a resized copy keeps its name
    names = (row.label.lesion or public_name(row.path.name) or "" for row in group)
    public = [derived_id("lesion", name.upper()) for name in names if is_public_id(name)]
    return list(dict.fromkeys(filter(None, ids))) or public[:1]


def _entries(store: Store, plan: Plan, group: list[Row], homes: list[str]) -> list[Entry]:
    """Give one lesion's rows their lesion and diagnosis, reconciled with what is stored."""
    best = min(group, key=lambda row: list(CONFIRMATIONS).index(row.label.confirmed_by))
    label, patient = best.label, best.label.patient
    if patient and not is_public_id(patient):
        patient = f"{plan.collection}/{patient}"
    lesion = Lesion(
        homes[0] if homes else derived_id("lesion", min(row.sha256 for row in group)),
        site=label.site,
        source_id=label.lesion or printable(best.path.stem),
        source_patient=patient,
        fold=label.fold,
    )
    diagnosis = Diagnosis(lesion.id, confirmed_by=label.confirmed_by, **vars(label.meaning))
    for known in filter(None, (store.get(Diagnosis, home) for home in homes)):
        if known.verdict != diagnosis.verdict and len(homes) > 1:
            raise LabelError(_REGROUPED)
        if known.verdict != diagnosis.verdict and not plan.amend:
            plan.corrections.append(correction(label.image, [known], [diagnosis]))
            raise LabelError(
                "the atlas has this lesion as %(diagnosis)s (%(malignancy)s)",
                diagnosis=known.diagnosis,
                malignancy=known.malignancy,
            )
    was, was_diagnosed = store.get(Lesion, lesion.id), store.get(Diagnosis, lesion.id)
    if not (was and was_diagnosed):
        return [Entry(row, lesion, diagnosis) for row in group]
    # What the table leaves out stays as it is.
    given = {name: value for name, value in vars(lesion).items() if value is not None}
    given.pop("source_id")
    lesion = replace(was, **given)
    if was_diagnosed.verdict == diagnosis.verdict:
        named = label.confirmed_by != "as published"
        diagnosis = replace(
            was_diagnosed,
            confirmed_by=label.confirmed_by if named else was_diagnosed.confirmed_by,
            subtype=diagnosis.subtype or was_diagnosed.subtype,
        )
    if plan.amend and label.lesion not in (None, was.source_id):
        stored = captures_filed_under(store, was.id)
        if stored - {row.capture for row in group}:
            raise LabelError(_REGROUPED)
    if (lesion, diagnosis) != (was, was_diagnosed):
        plan.corrections.append(correction(label.image, [was_diagnosed, was], [diagnosis, lesion]))
        plan.differing.extend(row.label.image for row in group if not plan.amend)
    if not plan.amend:
        lesion, diagnosis = was, was_diagnosed
    return [Entry(row, lesion, diagnosis) for row in group]


def correction(about: str, was: Sequence[Record], now: Sequence[Record]) -> Correction:
    """Describe, by the values that differ, how some records would be corrected."""
    pairs = [
        (old, getattr(after, name))
        for before, after in zip(was, now, strict=True)
        for name, old in vars(before).items()
        if old != getattr(after, name) and name not in ("taken_at", "covers")
    ]
    old_values, new_values = (
        ", ".join(dict.fromkeys(str(pair[side]) for pair in pairs if pair[side] is not None))
        for side in (0, 1)
    )
    return Correction(about, old_values or "–", new_values or "–")
