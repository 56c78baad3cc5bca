"""What a clinician takes off the device. None of it is encrypted, so all of it is audited."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import date
from functools import partial
from pathlib import Path

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, log, log_each
from clinic.common.body_map import figure_and_side
from clinic.common.bulk import Progress, each_in_parallel, no_progress
from clinic.common.priority import give_way
from clinic.records import captures, patients
from clinic.reports import identity
from clinic.reports.letterhead import letterhead
from clinic.transfer import register
from pipeline.codec import decode, decode_mask, encode_jpeg, encode_png
from pipeline.errors import RecordError
from store.db.database import Store
from store.db.derived import source_of
from store.db.images import load_image
from store.db.queries import holdings
from store.db.queries.holdings import OwnCase
from store.db.records import Capture, Patient
from store.durable import fit_for_fat, new_folder, shelved, stick_errors
from store.formats import tables
from store.ids import derived_id

_OLDEST = 85  # years; anyone older is this old, as such ages are rare enough to identify


@contextmanager
def exporting(parent: Path, name: str) -> Iterator[Path]:
    """Make a new dated folder, and flush to the disk whatever the block writes there."""
    with stick_errors():
        yield new_folder(parent, f"{name} {date.today()}")
        os.sync()


def export_pdf(parent: Path, name: str, pdf: bytes) -> tuple[Path, int]:
    """Write a PDF, which its maker has audited, into a new folder. Return the folder, and 1."""
    with exporting(parent, "Lesionary PDF") as folder:
        (folder / fit_for_fat(f"{name}.pdf")).write_bytes(pdf)
    return folder, 1


def export_register(
    store: Store, parent: Path, clinician: Clinician, progress: Progress = no_progress
) -> tuple[Path, int]:
    """Write `register.csv` into a new folder. Return the folder, and how many lesions it lists."""
    lines: list[register.Line] = []
    with store.snapshot():
        everyone = holdings.patient_roots(store)
        for done, patient in enumerate(everyone, 1):
            give_way(store)
            lines += register.lines_of(store, patient)
            progress(done, len(everyone))
    log(store, clinician, Action.REGISTER)
    columns = [column.name for column in fields(register.Line)]
    with exporting(parent, "Lesionary register") as folder:
        tables.write(folder / "register.csv", [vars(line) for line in lines], columns)
    return folder, len(lines)


def export_dicom(
    store: Store,
    parent: Path,
    patient: str | None,
    clinician: Clinician,
    progress: Progress = no_progress,
) -> tuple[Path, int]:
    """Write the lesions' photographs of one patient, or of all. Return the folder and the count."""
    from store.formats.dicom import Subject, to_dicom

    if not (chosen := holdings.lesion_photographs(store, patient)):
        raise RecordError(
            "no patient's lesion has a photograph, and imported cases are not exported"
        )
    log_each(store, clinician, Action.DICOM, {owner for _, owner in chosen})
    with exporting(parent, "Lesionary DICOM") as folder:

        def write(number: int) -> None:
            give_way(store)
            filed = captures.filed(store, chosen[number][0])
            if filed.lesion and filed.patient:
                capture, owner = filed.capture, filed.patient.id
                subject = Subject(
                    identity.identified(store, owner),
                    filed.lesion,
                    filed.label or "",
                    *figure_and_side(filed.lesion.map_x, filed.lesion.map_y),
                    identity.accession_number(store, owner, capture.local_day),
                    letterhead(store),
                )
                data = to_dicom(load_image(store, capture.image), capture, subject)
                shelved(folder, number + 1, f"{number + 1:06d}.dcm").write_bytes(data)

        each_in_parallel(write, range(len(chosen)), progress)
    return folder, len(chosen)


def export_collection(
    store: Store,
    parent: Path,
    clinician: Clinician,
    progress: Progress = no_progress,
    *,
    credit: str = "",
) -> tuple[Path, int]:
    """Write the consenting patients' cases as a collection, with no code, date, EXIF or note."""
    chosen = [case for case in holdings.own_cases(store) if patients.consents(store, case.patient)]
    if not chosen:
        raise RecordError("no patient with a confirmed case has consented to sharing")
    chosen.sort(key=lambda case: alias(case.capture))  # the order of capture would tell of dates
    log_each(store, clinician, Action.SHARED, {case.patient for case in chosen})
    with exporting(parent, "Lesionary cases") as folder:
        write = partial(_share, store, folder, form_values.line(credit, 120))
        records = each_in_parallel(lambda n: write(n + 1, chosen[n]), range(len(chosen)), progress)
        tables.write(folder / "labels.csv", records)
    return folder, len(chosen)


def _share(
    store: Store, folder: Path, credit: str, number: int, case: OwnCase
) -> dict[str, object]:
    """Write one case's image and mask, and return its row of the table."""
    give_way(store)
    source = source_of(store, case.capture)
    path = shelved(folder / "images", number, f"{alias(case.capture)}.jpg")
    path.write_bytes(encode_jpeg(decode(source.file).image, quality=97))
    if source.border:
        (folder / "masks").mkdir(exist_ok=True)
        (folder / "masks" / f"{path.stem}.png").write_bytes(encode_png(decode_mask(source.border)))
    return {
        "image": path.relative_to(folder),
        "lesion_id": alias(case.lesion),
        "patient_id": alias(case.patient),
        "site": case.site,
        "diagnosis": case.diagnosis,
        "malignancy": case.malignancy,
        "confirmed_by": case.confirmed_by,
        "age": _age(store.need(Patient, case.patient), store.need(Capture, case.capture)),
        "attribution": credit,
    }


def alias(record: str) -> str:
    """Return a name that is the same at every export, and tells nothing without the store."""
    return f"x{derived_id('shared', record)[:15]}"


def _age(patient: Patient, capture: Capture) -> int | None:
    """Return the patient's age at the photograph, rounded down to five years."""
    if not (patient.birth_year and capture.taken_at):
        return None
    years = date.fromisoformat(capture.local_day).year - patient.birth_year
    return min(years // 5 * 5, _OLDEST)
