"""A photograph, and whose it is, from a DICOM file: the device's own, or another maker's."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from PIL import Image as Pillow
from pydicom import Dataset, dcmread
from pydicom.encaps import get_frame
from pydicom.pixels.utils import pixel_array
from pydicom.uid import JPEGBaseline8Bit

from pipeline.codec import check_size
from pipeline.errors import LesionaryError, UnreadableImageError
from store.db.queries.calibrations import Optics
from store.formats.dicom import MAKER, POLARISATION

_PHOTOGRAPHS = ("DMS", "XC", "OT", "GM", "ES", "SC", "")  # modalities
_LIGHT_MODES = {code: name for name, code in POLARISATION.items()}

# Many makers bend the standard's rules for values that are not read here.
warnings.filterwarnings("ignore", module="pydicom")


@dataclass(frozen=True, slots=True)
class Header:
    """What a DICOM file says about its photograph."""

    instance: str  # the UID that it keeps in every export
    patient: str
    lesion: str
    site_words: str
    taken: datetime | None
    initials: str
    birth_year: int | None
    sex: str
    device: str | None
    optics: Optics | None


@contextmanager
def _reading(file: bytes, *, with_pixels: bool) -> Iterator[Dataset]:
    try:
        yield dcmread(io.BytesIO(file), stop_before_pixels=not with_pixels)
    except LesionaryError:
        raise
    except Exception as error:  # pydicom parses lazily, and has no one error for a damaged file
        raise UnreadableImageError(
            "the DICOM file cannot be read: %(cause)s", cause=str(error)[:200]
        ) from error


def read_header(file: bytes) -> Header:
    """Read all but the pixels. Anything but a single colour photograph is refused."""
    with _reading(file, with_pixels=False) as data:
        is_one_picture = (
            data.get("SamplesPerPixel") == 3 and int(data.get("NumberOfFrames") or 1) == 1
        )
        if not is_one_picture or _text(data, "Modality") not in _PHOTOGRAPHS:
            raise UnreadableImageError("the DICOM file is not one colour photograph")
        check_size(data.Columns, data.Rows)
        is_ours = _text(data, "Manufacturer") == MAKER
        regions = [_text(each, "CodeMeaning") for each in data.get("AnatomicRegionSequence") or []]
        described = _text(data, "SeriesDescription").partition(", ")[2] if is_ours else ""
        born, device = _text(data, "PatientBirthDate")[:4], _text(data, "DeviceSerialNumber")
        # Where our own file has a whole name, its initials are the patient's other name.
        has_name = "OtherPatientNames" in data
        name = _text(data, "OtherPatientNames" if has_name else "PatientName").strip("^")
        return Header(
            instance=str(data.SOPInstanceUID),
            patient=_text(data, "PatientID"),
            # A series may hold all the lesions of a visit, so it is never taken for one lesion.
            lesion=_text(data, "TrackingID") or _text(data, "TrackingUID"),
            site_words=described or " ".join(regions) or _text(data, "BodyPartExamined"),
            taken=_taken(data),
            initials=name if is_ours else "",
            birth_year=int(born) if born.isdigit() and int(born) >= 1900 else None,
            sex=_text(data, "PatientSex"),
            device=device or None,
            optics=_optics(data) if device else None,
        )


def read_picture(file: bytes) -> bytes:
    """Return the photograph as an image file: its own JPEG if it has one, or else a PNG."""
    with _reading(file, with_pixels=True) as data:
        profile = data.get("ICCProfile")
        is_jpeg = data.file_meta.TransferSyntaxUID == JPEGBaseline8Bit
        if is_jpeg and data.PhotometricInterpretation.startswith("YBR") and not profile:
            return get_frame(data.PixelData, 0, number_of_frames=1)
        pixels = pixel_array(data) >> max(0, data.BitsStored - 8)
        picture = Pillow.fromarray(pixels.astype("uint8"))
        picture.save(png := io.BytesIO(), "PNG", compress_level=1, icc_profile=profile)
        return png.getvalue()


def _text(data: Dataset, name: str) -> str:
    return str(data.get(name) or "").strip()


def _taken(data: Dataset) -> datetime | None:
    for prefix in "Acquisition", "Content", "Series", "Study":
        both = _text(data, f"{prefix}DateTime") if prefix == "Acquisition" else ""
        day, hour = (
            both[:8] or _text(data, f"{prefix}Date"),
            both[8:] or _text(data, f"{prefix}Time"),
        )
        if len(day) == 8:
            digits = hour[:6] if hour[:6].isdigit() else "12"
            return datetime.strptime(day + digits.ljust(6, "0"), "%Y%m%d%H%M%S")
    return None


def _optics(data: Dataset) -> Optics | None:
    light = _LIGHT_MODES.get(_text(data, "LightSourcePolarization"))
    magnification = float(data.get("OpticalMagnificationFactor") or 0)
    if not (light and 0 < magnification < 1000):
        return None
    spacings = {float(each) for each in data.get("PixelSpacing") or []}
    is_calibrated = len(spacings) == 1 and 0 < min(spacings) < 1
    return Optics(light, magnification, spacings.pop() if is_calibrated else None)
