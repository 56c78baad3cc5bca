"""Adding to a lesion one photograph that a phone or a camera took, from a stick."""

import hashlib
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path

from clinic.common import form_values
from clinic.common.audit import Action, Clinician, commit
from clinic.records import follow_ups, lesions, patients
from clinic.transfer.archive.photographs import camera_time, is_dicom, picture_in, times_of
from clinic.transfer.stick_folders import Listing, named
from pipeline.codec import decode, encode_jpeg, read_file
from pipeline.errors import RecordError, StoreError
from pipeline.regions import fit_within
from store.clock import today
from store.db import change_log
from store.db.database import Store
from store.db.images import add_image
from store.db.queries import imports
from store.db.records import Capture
from store.folders import IMAGE_SUFFIXES, files_in, printable
from store.ids import random_id

PAGE = 10  # photographs
_SUFFIXES = (*IMAGE_SUFFIXES, ".dcm")


@dataclass(frozen=True)
class Offer:
    """A file on a stick, with what it says of itself."""

    name: str
    file: bytes  # the image file that would be stored
    taken: datetime | None
    patient: str = ""  # the code that a DICOM file names


def names_in(folder: Listing, page: int) -> tuple[list[str], bool]:
    """Return one page of a folder's photographs, and whether there are more.

    The last in the order of names comes first, as a camera numbers its newest highest.
    """
    paths = files_in(folder.path, _SUFFIXES)[::-1][page * PAGE :]
    return [printable(path.name) for path in paths[:PAGE]], len(paths) > PAGE


def offer(folder: Listing, name: str) -> Offer:
    file = read_file(_path(folder, name))
    if not is_dicom(file):
        return Offer(name, file, camera_time(file))
    from store.formats.dicom_reading import read_header  # pydicom is slow to load

    header = read_header(file)
    return Offer(name, picture_in(file), header.taken, header.patient)


def _path(folder: Listing, name: str) -> Path:
    return named(files_in(folder.path, _SUFFIXES), name)


def small_picture(offered: Offer, side: int) -> bytes:
    """Return a JPEG of the photograph, with at most this long a side."""
    return encode_jpeg(
        fit_within(decode(offered.file, min_side=side // 2, glance=True).image, side)
    )


def add(store: Store, lesion: str, offered: Offer, day: str, clinician: Clinician) -> Capture:
    """File a photograph under a lesion, as taken on a typed day. It may fulfil a follow-up."""
    if store.simulated:
        raise StoreError("simulated lesions never mix with real ones")
    decode(offered.file, min_side=64)  # refuses a file that is damaged
    if (when := form_values.day(day)) > date.fromisoformat(today()):
        raise RecordError("that day is still to come")
    is_cameras_day = offered.taken and offered.taken.date() == when
    hour = offered.taken.time() if offered.taken and is_cameras_day else time(12)
    times = times_of(datetime.combine(when, hour))
    with store.transaction():
        root = lesions.root(store, lesion)
        codes = patients.listed(store, root.patient).codes
        if offered.patient and offered.patient.upper() not in codes:
            raise RecordError("this DICOM file is of the patient %(code)s", code=offered.patient)
        sha256 = hashlib.sha256(offered.file).hexdigest()
        if any(each.taken_at for each in imports.captures_of_image(store, sha256)):
            raise RecordError("the device has this photograph already")
        image = add_image(store, offered.file, sha256)
        capture = Capture(random_id(), image, root.id, taken_at=times["taken_at"], day=times["day"])
        commit(store, clinician, Action.ASSIGNED, capture.id, capture)
        for fulfilment in follow_ups.fulfilled_by(store, capture, offered.file):
            change_log.write(store, fulfilment, clinician.name)
    return capture
