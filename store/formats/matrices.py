"""The thesis's distance matrices (§3.3), as CSV and Excel files.

A file is (N+2)×(N+2). Its first row and column hold ids, the second 0 for a nevus and 1 for a
melanoma, and the rest distances.
"""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter

from pipeline.arrays import Array
from pipeline.errors import LabelError, MatrixError
from store.formats import spreadsheets, tables

MAX_LESIONS = 3000
_SYMMETRY = 1e-6  # of the largest distance: what rounding on saving can explain
_CLASSES = {"0": False, "nevus": False, "1": True, "melanoma": True}


@dataclass(frozen=True)
class Matrix:
    """The distance between every two lesions, and which of the lesions are melanomas."""

    ids: list[str]
    melanoma: Array
    distances: Array


def write_matrix(path: Path, ids: Sequence[str], melanoma: Array, rows: Iterable[Array]) -> None:
    """Write a matrix row by row, as CSV or as an Excel workbook according to the path's suffix."""
    # A spreadsheet would run a name that starts like a formula.
    ids = [re.sub(r"^(?=\s*[=+\-@])", "'", name) for name in ids]
    classes = melanoma.astype(int).tolist()
    body = ([name, kind, *row.tolist()] for name, kind, row in zip(ids, classes, rows, strict=True))
    lines: Iterable[list[Any]] = itertools.chain([[0, 0, *ids], [0, 0, *classes]], body)
    with path.open("w", newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerows(lines)
            return
        options = {"constant_memory": True, "strings_to_urls": False, "tmpdir": path.parent}
        with xlsxwriter.Workbook(file.buffer, options) as book:
            sheet = book.add_worksheet()
            for number, line in enumerate(lines):
                sheet.write_row(number, 0, line)


def read_matrix(path: Path) -> Matrix:
    """Read and check a matrix. A refusal names the file and the faulty cell."""
    try:
        return _parse(_cells(path))
    except (MatrixError, LabelError) as error:
        raise MatrixError(f"{path.name}: {error}") from error


def _cells(path: Path) -> Iterator[list[Any]]:
    if path.suffix.casefold() in spreadsheets.SUFFIXES:
        filled = [sheet for sheet in spreadsheets.read_sheets(path).values() if len(sheet) > 1]
        if len(filled) != 1:
            raise MatrixError(f"it must have one sheet with a table, not {len(filled)}")
        return iter(filled[0])
    text = tables.read_text(path)
    # Commas come last: beside another separator they are decimal commas.
    last = text.rstrip()[-100_000:].splitlines()[-1:] or [""]
    separator = next((each for each in ";\t|" if each in last[0]), ",")
    return (cells for _, cells in tables.rows(text, separator))


def _find_table(cells: Iterator[list[Any]]) -> tuple[list[Any], list[Any], Iterator[list[Any]]]:
    """The row of ids, the row of diagnoses and the other rows, without titles or an empty margin.

    The two first rows may have a blank corner, so the third says where the table begins.
    """
    rows = (row for row in map(_trimmed, cells) if row)
    head: list[Any] = []
    classes: list[Any] = []
    for row in itertools.islice(rows, 50):
        margin = next(column for column, cell in enumerate(row) if cell != "")
        are_diagnoses = all(_name(c).casefold() in _CLASSES for c in classes[margin + 2 :])
        if min(len(head), len(classes)) > margin + 3 and are_diagnoses:
            body = (each[margin:] for each in itertools.chain([row], rows))
            return head[margin:], classes[margin:], filter(None, body)
        head, classes = classes, row
    raise MatrixError("no row of diagnoses (0 nevus, 1 melanoma) follows a row of ids")


def _parse(cells: Iterator[list[Any]]) -> Matrix:
    head, row, rows = _find_table(cells)
    ids, classes = [_name(c) for c in head[2:]], [_CLASSES[_name(c).casefold()] for c in row[2:]]
    count = len(ids)
    if count > MAX_LESIONS:
        raise MatrixError(f"it has {count:,} lesions, and the limit is {MAX_LESIONS:,}")
    if len(classes) != count or len(set(ids)) != count:
        raise MatrixError("each column needs an id of its own and a diagnosis")
    distances, filled = np.empty((count, count)), 0
    for filled, row in enumerate(rows, 1):
        if filled > count or len(row) > count + 2:
            raise MatrixError(f"it is not square: its first row has {count} ids")
        name = ids[filled - 1]
        if _name(row[0]) != name:
            raise MatrixError(f"row {_name(row[0])!r} stands where the columns have {name!r}")
        values = row[2:]
        padding = [""] * (count - len(values))
        distances[filled - 1] = _numbers(values + padding, name, ids)
        if _CLASSES.get(_name(row[1]).casefold()) != classes[filled - 1]:
            raise MatrixError(f"the row and the column of {name!r} differ in diagnosis")
    if filled != count:
        raise MatrixError(f"it is not square: {filled} rows for {count} columns")
    allowed = _SYMMETRY * np.abs(distances).max()
    for fault, wrong in (
        ("is negative", distances < 0),
        ("is not 0", np.diag(distances.diagonal() > allowed)),
        ("differs from its mirror: it is not symmetric", abs(distances - distances.T) > allowed),
    ):
        if wrong.any():
            i, j = np.argwhere(wrong)[0]
            raise MatrixError(f"the distance from {ids[i]!r} to {ids[j]!r} {fault}")
    return Matrix(ids, np.array(classes), distances)


def _trimmed(row: list[Any]) -> list[Any]:
    while row and row[-1] == "":
        row.pop()
    return row


def _name(cell: Any) -> str:
    """Spell a cell as an id or a diagnosis, so that 7, 7.0, 7,0 and 7.0e+00 are the same."""
    text = str(cell).strip()
    if re.fullmatch(r"[0-9]+([.,][0-9]*([eE][+-]?[0-9]+)?|[eE][+-][0-9]+)", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return text


def _numbers(cells: list[Any], name: str, ids: list[str]) -> list[float]:
    numbers = []
    for cell, other in zip(cells, ids, strict=True):
        try:
            number = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
        except (ValueError, TypeError):
            number = np.nan
        if not -1e150 < number < 1e150:
            problem = "missing" if cell == "" else f"{cell!r}, which is no usable number"
            raise MatrixError(f"the distance from {name!r} to {other!r} is {problem}")
        numbers.append(number)
    return numbers
