"""Finding and dating the photographs of a clinic's archive, and reading each as an image file."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path

from clinic.common.bulk import Progress
from clinic.common.priority import give_way
from clinic.records.patients import as_code
from clinic.transfer.import_files import Files, refusal_of_row
from pipeline.codec import is_two_tone, time_taken
from pipeline.errors import LabelError, LesionaryError, RecordError, UnreadableImageError
from pipeline.text import Text
from store.db.database import Store
from store.db.queries.calibrations import Optics
from store.folders import is_image
from store.formats.patient_rows import PatientRow, PatientRows, read_sex
from store.ids import derived_id
from store.sites import read_site
from store.spelling import plain

_EARLIEST = date(2001, 1, 1)  # a camera whose clock was never set says 1970, 1980 or 2000


@dataclass(frozen=True, slots=True)
class Photograph:
    """A file of the archive, with its row. That has a patient's code and a date."""

    row: PatientRow
    path: Path
    sha256: str  # of the file
    instance: str | None = None  # a DICOM file's UID, which outlasts a second export
    device: str | None = None
    optics: Optics | None = None

    @property
    def key(self) -> str:
        """What tells this photograph from any other, and cannot be guessed without it."""
        return self.instance or self.sha256

    @property
    def capture(self) -> str:
        return derived_id("photograph", self.row.patient, self.key)


def is_dicom(file: bytes) -> bool:
    return file[128:132] == b"DICM"


def picture_in(file: bytes) -> bytes:
    """Return the image file to store. Of a DICOM file, which names a person, only the picture."""
    if not is_dicom(file):
        return file
    from store.formats.dicom_reading import read_picture  # pydicom is slow to load

    return read_picture(file)


def camera_time(file: bytes) -> datetime | None:
    """Return when the camera says that it took a photograph, if that can be right."""
    taken = time_taken(file)
    return taken if taken and _EARLIEST <= taken.date() <= date.today() else None


def times_of(taken: datetime) -> dict[str, str]:
    """Return a capture's `taken_at` and `day` for this local time."""
    moment = min(taken.astimezone(UTC), datetime.now(UTC))  # noon of today may be still to come
    return {"taken_at": moment.isoformat(timespec="milliseconds"), "day": taken.date().isoformat()}


def find_photographs(
    store: Store, found: PatientRows, files: Files, progress: Progress
) -> tuple[list[Photograph], list[PatientRow]]:
    """Return the photographs, and the rows that have none but may hold a result or a note.

    What is missing, or left over, is noted in `found`.
    """
    photographs, others = [], []
    codes = {plain(row.patient) for row in found.rows}
    for done, row in enumerate(found.rows, 1):
        give_way(store)
        try:
            if row.image:
                path = files.locate(row.image, partial(_narrowed, row, codes, files.folder))
                photographs.append(_examined(row, path, files, has_table=found.has_table))
            elif row.lesion:
                others.append(replace(row, patient=_code(row)))
            else:
                raise LabelError("no image is named")
        except LesionaryError as error:
            found.skipped.append(row.skipped(refusal_of_row(error)))
            if found.has_table and row.image and row.lesion and len(row.patient) <= 32:
                others.append(replace(row, patient=as_code(row.patient)))
        progress(done, len(found.rows))
    if found.has_table:
        lost = (row.image for row in found.skipped)
        found.remarks += files.remarks_on_unnamed({each.path for each in photographs}, lost)
    return _undisputed(photographs, found), others


def _narrowed(row: PatientRow, codes: Collection[str], top: Path, paths: list[Path]) -> list[Path]:
    """Choose among files of one name by their folders. One in another patient's is never right."""

    def folders(path: Path) -> set[str]:
        return {plain(part) for part in path.parts[len(top.parts) : -1]}

    own = [path for path in paths if plain(row.patient) in folders(path)]
    paths = own or [path for path in paths if folders(path).isdisjoint(codes)]
    day = row.taken.date() if row.taken else None
    for hint in row.lesion, str(day), str(day and day.year):
        paths = [path for path in paths if plain(hint) in folders(path)] or paths
    return paths


def _code(row: PatientRow) -> str:
    if not (code := as_code(row.patient)):
        raise RecordError("no patient is named")
    return code


def _examined(row: PatientRow, path: Path, files: Files, *, has_table: bool) -> Photograph:
    """Complete a row from its file. With a date in a table, the file need only be hashed."""
    photograph = Photograph(row, path, files.sha256(path))
    if not (is_image(path) and has_table and row.taken):
        if is_dicom(file := files.read(path)):
            photograph = _from_dicom(photograph, file, has_table=has_table)
        elif not has_table and is_two_tone(file):
            raise UnreadableImageError("it is a mask, and no photograph")
        else:
            photograph = replace(photograph, row=replace(row, taken=row.taken or camera_time(file)))
    row = replace(photograph.row, patient=_code(photograph.row))
    if not row.taken:
        raise LabelError("it has no date: none is given, and its camera recorded none")
    if row.taken.date() > date.today():
        raise LabelError("its date, %(date)s, is still to come", date=row.taken.date())
    return replace(photograph, row=row)


def _from_dicom(photograph: Photograph, file: bytes, *, has_table: bool) -> Photograph:
    """Take what a DICOM file says. A table overrules it, and a folder's name does not."""
    from store.formats.dicom_reading import read_header  # pydicom is slow to load

    header, given = read_header(file), photograph.row
    row = given if has_table else PatientRow(given.line, given.sheet, given.image, "")
    row = replace(
        row,
        patient=row.patient or header.patient,
        lesion=row.lesion or header.lesion,
        site=row.site or read_site(header.site_words),
        site_words=row.site_words or header.site_words,
        taken=row.taken or header.taken or given.taken,
        initials=row.initials or header.initials,
        sex=row.sex or read_sex(header.sex),
        birth_year=row.birth_year or header.birth_year,
    )
    return replace(
        photograph, row=row, instance=header.instance, device=header.device, optics=header.optics
    )


def _undisputed(photographs: list[Photograph], found: PatientRows) -> list[Photograph]:
    """Leave out each photograph that is given to two patients, or to two lesions."""
    claims = defaultdict(set)
    for each in photographs:
        claims[each.key].add((each.row.patient, plain(each.row.lesion)))
    reason = Text("the same photograph is given to two patients, or to two lesions")
    found.skipped += [each.row.skipped(reason) for each in photographs if len(claims[each.key]) > 1]
    return [each for each in photographs if len(claims[each.key]) == 1]
