"""Work out what an import would do, from the table and the files' hashes, writing nothing."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from clinic.bulk import Progress, no_progress
from pipeline.codec import read_file
from pipeline.errors import LabelError, LesionaryError, UnreadableImageError
from store.database import Store
from store.folders import Finder, printable
from store.labels import TABLE_NAMES, Label, Skipped, read_labels
from store.records import Capture, Diagnosis, Lesion, derived_id
from store.vocabulary import CONFIRMATIONS

# These name one lesion in any table; any other id means something in its own table only.
_PUBLIC_ID = re.compile(r"(IL|ISIC|HAM)_\d{7}", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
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
class Plan:
    collection: str
    entries: list[Entry]
    skipped: list[Skipped]


def plan_import(
    store: Store,
    folder: Path,
    *,
    labels: Path | None = None,
    folds: Collection[int] | None = None,
    masks: Path | None = None,
    progress: Progress = no_progress,
) -> Plan:
    for given in folder, masks:
        if given and not given.is_dir():
            raise LabelError(f"{given} is not a folder")
    images, borders = Finder(folder), Finder(masks) if masks else None
    labels = labels or images.find(*TABLE_NAMES)
    if labels is None:
        raise LabelError(f"{folder} has no {' or '.join(TABLE_NAMES)}: name a table with --labels")
    table = read_labels(labels, folds=folds)
    plan = Plan(printable(folder.resolve().name), [], table.skipped)
    rows = []
    for done, label in enumerate(table.labels, 1):
        try:
            rows.append(_locate(label, images, borders))
        except LesionaryError as error:
            plan.skipped.append(Skipped(label.line, label.image, str(error)))
        progress(done, len(table.labels))
    for group in _by_lesion(rows):
        try:
            lesion, diagnosis = _records(store, group, plan.collection)
            plan.entries.extend(Entry(row, lesion, diagnosis) for row in group)
        except LabelError as error:
            plan.skipped.extend(
                Skipped(row.label.line, row.label.image, str(error)) for row in group
            )
    return plan


def _locate(label: Label, images: Finder, borders: Finder | None) -> Row:
    path = images.find(label.image, f"images/{label.image}")
    if path is None:
        outside = PureWindowsPath(label.image).anchor or ".." in PureWindowsPath(label.image).parts
        raise UnreadableImageError(
            "the name leads out of the folder" if outside else "no such file"
        )
    mask = borders.find(f"{path.stem}.png", f"{path.stem}_segmentation.png") if borders else None
    return Row(label, path, hashlib.sha256(read_file(path)).hexdigest(), mask)


def _by_lesion(rows: list[Row]) -> Iterable[list[Row]]:
    """Rows show one lesion if they say so, or if they name the same photograph."""
    keys: tuple[Callable[[Row], str | None], ...] = (lambda r: r.label.lesion, lambda r: r.sha256)
    leader = list(range(len(rows)))

    def root(i: int) -> int:
        while leader[i] != i:
            leader[i] = leader[leader[i]]
            i = leader[i]
        return i

    for key in keys:
        first: dict[str, int] = {}
        for i, row in enumerate(rows):
            if name := key(row):
                leader[root(i)] = root(first.setdefault(name, i))
    groups = defaultdict(list)
    for i, row in enumerate(rows):
        groups[root(i)].append(row)
    return groups.values()


def _records(store: Store, group: list[Row], collection: str) -> tuple[Lesion, Diagnosis]:
    """The lesion that a group of rows shows, stored or new, and what its diagnosis is to be."""
    if len({(row.label.meaning.diagnosis, row.label.meaning.malignancy) for row in group}) > 1:
        said = dict.fromkeys(row.label.meaning.source_words for row in group)
        raise LabelError(f"the table disagrees with itself on this lesion: {', '.join(said)}")
    row = min(group, key=lambda row: list(CONFIRMATIONS).index(row.label.confirmed_by))
    label, name = row.label, row.label.lesion or row.path.stem
    stored = [capture for other in group if (capture := store.get(Capture, other.capture))]
    if stored and stored[0].lesion:
        lesion_id = stored[0].lesion
    elif _PUBLIC_ID.fullmatch(name):
        lesion_id = derived_id("lesion", name.upper())
    else:
        lesion_id = derived_id("lesion", min(other.sha256 for other in group))
    lesion = store.get(Lesion, lesion_id) or Lesion(
        lesion_id,
        site=label.site,
        source_id=printable(name),
        source_patient=label.patient,
        fold=label.fold,
    )
    diagnosis = Diagnosis(lesion_id, confirmed_by=label.confirmed_by, **vars(label.meaning))
    known = store.get(Diagnosis, lesion_id)
    if known is None:
        return lesion, diagnosis
    if (known.diagnosis, known.malignancy) == (diagnosis.diagnosis, diagnosis.malignancy):
        return lesion, known
    # A collection may correct itself, but not overrule another.
    if any(capture.collection == collection for capture in stored):
        return lesion, diagnosis
    raise LabelError(
        f"the atlas has this lesion as {known.diagnosis} ({known.malignancy}), from elsewhere"
    )
