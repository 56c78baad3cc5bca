"""Label tables: our `labels.csv`, and the ISIC archive's `metadata.csv`, old and new."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.errors import LabelError
from store import tables
from store.vocabulary import Meaning, plain, read_confirmation, read_diagnosis, read_hierarchy

TABLE_NAMES = ("labels.csv", "metadata.csv")
_HEADER_WITHIN = 50  # lines
_LEVELS = [f"diagnosis {level}" for level in range(1, 6)]
# Each field's headings, as `plain` spells them. The first with a value counts.
_HEADINGS = {
    "image": ("image", "isic id"),
    "lesion": ("lesion id",),
    "patient": ("patient id",),
    "diagnosis": ("diagnosis",),
    "malignancy": ("benign malignant", "malignancy"),
    "confirmed_by": ("confirmed by", "diagnosis confirm type"),
    "age": ("age", "age approx"),
    "sex": ("sex",),
    "site": ("site", "anatom site general", "anatom site special"),
    "fold": ("fold",),
    "credit": ("attribution",),
    "licence": ("licence", "license", "copyright license"),
    "image_type": ("image type",),
    **{name: (name,) for name in ("subtype", "nevus type", "mel type", "mel class", *_LEVELS)},
    "breslow": ("mel thick mm",),
}
_KNOWN = {heading for headings in _HEADINGS.values() for heading in headings}
_NOT_GIVEN = {"na", "n/a", "#n/a", "nan", "null", ""}


@dataclass(frozen=True)
class Label:
    line: int
    image: str
    meaning: Meaning
    confirmed_by: str
    lesion: str | None = None
    patient: str | None = None
    site: str | None = None
    fold: int | None = None
    age: str | None = None
    sex: str | None = None
    credit: str | None = None
    licence: str | None = None


@dataclass(frozen=True)
class Skipped:
    line: int
    image: str
    reason: str


@dataclass(frozen=True)
class Table:
    labels: list[Label] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def read_labels(path: Path, *, folds: Collection[int] | None = None) -> Table:
    """The rows of a table, or of some folds of it. A row that makes no sense is set aside."""
    text = tables.read_text(path)
    separator, header_line, header = _find_header(text, path)
    if folds is not None and "fold" not in header:
        raise LabelError(f"{path} has no 'fold' column to choose by")
    columns = {
        name: [header.index(heading) for heading in headings if heading in header]
        for name, headings in _HEADINGS.items()
    }
    table = Table()
    for line, cells in tables.rows(text, separator):
        if line <= header_line:
            continue
        cells += [""] * (len(header) - len(cells))
        row = {
            name: next((cells[i] for i in places if plain(cells[i]) not in _NOT_GIVEN), "")
            for name, places in columns.items()
        }
        try:
            if any(cells[len(header) :]):
                raise LabelError(f"more cells than headings: is a {separator!r} left unquoted?")
            fold = _read_fold(row["fold"])
            if folds is None or fold in folds:
                table.labels.append(_label(line, row, fold))
        except LabelError as error:
            table.skipped.append(Skipped(line, row["image"], str(error)))
    if not table.labels and not table.skipped:
        raise LabelError(f"{path} names no image" + (" in those folds" if folds else ""))
    return table


def _find_header(text: str, path: Path) -> tuple[str, int, list[str]]:
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text[:50_000])[:_HEADER_WITHIN], 1):
        for separator in tables.SEPARATORS:
            cells = next(tables.rows(line, separator, strict=False), (0, []))[1]
            header = [plain(cell) for cell in cells]
            if {*header} & {*_HEADINGS["image"]} and {*header} & {"diagnosis", *_LEVELS}:
                if twice := sorted(name for name in _KNOWN if header.count(name) > 1):
                    raise LabelError(f"{path} has two columns named {twice[0]!r}")
                return separator, number, header
    raise LabelError(f"{path} has no header with 'image' (or 'isic_id') and 'diagnosis'")


def _read_fold(text: str) -> int | None:
    number = re.fullmatch(r"([0-9]{1,6})([.,]0+)?", text)
    if text and not number:
        raise LabelError(f"the fold {text!r} is not a whole number")
    return int(number[1]) if number else None


def _label(line: int, row: dict[str, str], fold: int | None) -> Label:
    if not row["image"]:
        raise LabelError("no image is named")
    if plain(row["image_type"]) not in ("", "dermoscopic"):
        raise LabelError(f"not a dermoscopic image, but {row['image_type']!r}")
    details = [row[name] for name in ("subtype", "nevus type", "mel type", "mel class")]
    subtype = ", ".join(filter(None, [*details, row["breslow"] and f"Breslow {row['breslow']} mm"]))
    levels = [row[name] for name in _LEVELS]
    if levels[2] or (any(levels) and not row["diagnosis"]):
        meaning = read_hierarchy(levels, subtype)
    else:
        meaning = read_diagnosis(row["diagnosis"], row["malignancy"], subtype)
    return Label(
        line,
        row["image"],
        meaning,
        read_confirmation(row["confirmed_by"]),
        fold=fold,
        site=row["site"].casefold() or None,
        sex=row["sex"].casefold() or None,
        **{name: row[name] or None for name in ("lesion", "patient", "age", "credit", "licence")},
    )
