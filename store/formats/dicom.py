"""A capture as a DICOM Dermoscopic Photography Image."""

import io
import uuid
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version

from pydicom import Dataset, dcmwrite
from pydicom.uid import UID, DermoscopicPhotographyImageStorage, ExplicitVRLittleEndian

from pipeline.codec import decode
from store.db.records import Capture, Lesion, Letterhead, Patient
from store.ids import derived_id

MAKER = "Lesionary"
POLARISATION = {"polarised": "POLARIZED", "non-polarised": "NON_POLARIZED"}
_EMPTY = """ReferringPhysicianName StudyID InstanceNumber PatientOrientation
    EmitterColorTemperature ContactMethod PositionReferenceIndicator"""
_SEXES: dict[str | None, str] = {"female": "F", "male": "M", "other": "O"}
_SIDES: dict[str | None, str] = {"left": "L", "right": "R"}
_SKIN, _HEAD_AND_NECK = ("39937001", "Skin"), ("774007", "Head and Neck")
_PALM, _FOOT = ("70887009", "Skin of palm of hand"), ("60496002", "Skin of foot")
# SNOMED CT codes from DICOM's own lists (CID 4029 and 4031), by the site and the body map's figure.
REGIONS: dict[tuple[str | None, str | None], tuple[str, str]] = {
    ("face", None): ("73897004", "Skin of face"),
    ("head/neck", None): _HEAD_AND_NECK,
    ("head/neck", "scalp"): ("43067004", "Skin of scalp"),
    ("anterior torso", None): ("181491009", "Skin of anterior trunk"),
    ("posterior torso", None): ("66643007", "Skin of back"),
    ("upper extremity", None): ("371311000", "Skin of upper extremity"),
    ("upper extremity", "back of hand"): ("33712006", "Skin of hand"),
    ("lower extremity", None): ("371304004", "Skin of lower extremity"),
    ("lower extremity", "top of foot"): _FOOT,
    ("palms/soles", None): _SKIN,
    ("palms/soles", "front"): _PALM,
    ("palms/soles", "palm"): _PALM,
    ("palms/soles", "back"): _FOOT,
    ("palms/soles", "sole"): _FOOT,
    ("nail", "back of hand"): ("770809003", "Nail unit of finger"),
    ("nail", "top of foot"): ("770805009", "Nail unit of toe"),
    ("torso", None): _SKIN,
    ("hand/foot", None): _SKIN,
}


@dataclass(frozen=True)
class Subject:
    """What a photograph shows: whose lesion, where on the body, and at which visit."""

    patient: Patient
    lesion: Lesion
    label: str
    figure: str | None  # of the body map, as is the next
    side: str | None
    accession_number: str | None
    clinic: Letterhead


def _uid(*parts: str) -> UID:
    """Return a UID that is the same at every export, so that an archive keeps one copy."""
    return UID(f"2.25.{uuid.UUID(derived_id('dicom', *parts)).int}")


def instance_uid(capture: str, lesion: str, patient: str) -> UID:
    """Return the UID of a photograph's file, from its id and those of its two roots."""
    return _uid(capture, lesion, patient)


def _text(text: str | None) -> str:
    """Return a text without the three characters that DICOM reserves, at its longest length."""
    return _cut((text or "").translate(str.maketrans("\\^=", "/--")))


def _cut(text: str) -> str:
    """Keep the first 64 bytes. The standard counts characters, but many archives count bytes."""
    return text.encode()[:64].decode(errors="ignore")


def _identify(data: Dataset, subject: Subject) -> None:
    """Write what an archive matches a file by."""
    patient = subject.patient
    initials = _text(patient.initials) + "^" * bool(patient.initials)
    data.PatientID, data.PatientName = _text(patient.code), initials
    if patient.family_name or patient.given_name:
        data.PatientName = _cut(f"{_text(patient.family_name)}^{_text(patient.given_name)}")
        data.OtherPatientNames = initials
    data.PatientBirthDate = (patient.birth_date or "").replace("-", "")
    data.PatientSex = _SEXES.get(patient.sex)
    data.AccessionNumber = subject.accession_number
    if subject.clinic.name:
        data.InstitutionName = _text(subject.clinic.name)
    if subject.clinic.address:
        data.InstitutionAddress = subject.clinic.address


def _locate(data: Dataset, subject: Subject) -> None:
    """Write the body site as a code, if one fits, and the side."""
    site = subject.lesion.site
    if code := REGIONS.get((site, subject.figure)) or REGIONS.get((site, None)):
        region = Dataset()
        region.CodingSchemeDesignator, (region.CodeValue, region.CodeMeaning) = "SCT", code
        data.AnatomicRegionSequence = [region]
    if code != _HEAD_AND_NECK:
        data.Laterality = _SIDES.get(subject.side)
    elif subject.side:  # that region is unpaired, so only the image may have a side
        data.ImageLaterality = _SIDES[subject.side]


def to_dicom(file: bytes, capture: Capture, subject: Subject) -> bytes:
    """Return a photograph's image file as a DICOM file, with its patient, lesion and optics."""
    patient, lesion, label = subject.patient, subject.lesion, subject.label
    taken = datetime.fromisoformat(capture.taken_at or "").astimezone()
    day = capture.local_day.replace("-", "")
    data = Dataset()
    for name in _EMPTY.split():
        setattr(data, name, None)
    data.SpecificCharacterSet = "ISO_IR 192"
    data.SOPClassUID, data.SOPInstanceUID = (
        DermoscopicPhotographyImageStorage,
        instance_uid(capture.id, lesion.id, patient.id),
    )
    _identify(data, subject)
    _locate(data, subject)
    data.StudyInstanceUID = _uid(patient.id, day)
    data.SeriesInstanceUID = _uid(lesion.id, patient.id, day)
    data.StudyDate, data.ContentDate = day, f"{taken:%Y%m%d}"
    data.StudyTime, data.ContentTime = None, f"{taken:%H%M%S}"
    data.TimezoneOffsetFromUTC = f"{taken:%z}"
    data.Modality, data.SeriesNumber = "DMS", lesion.number
    data.SeriesDescription = _text(
        f"Lesion {label}, {lesion.site}" if lesion.site else f"Lesion {label}"
    )
    data.Manufacturer = data.ManufacturerModelName = MAKER
    data.DeviceSerialNumber, data.SoftwareVersions = (
        capture.device or "unknown",
        version("lesionary"),
    )
    data.FrameOfReferenceUID = _uid(capture.id)
    data.ImageType = ["ORIGINAL", "PRIMARY"]
    data.AcquisitionContextSequence = []
    data.RecognizableVisualFeatures = data.BurnedInAnnotation = "NO"
    data.LightSourcePolarization = POLARISATION.get(capture.light_mode or "")
    data.OpticalMagnificationFactor = capture.magnification
    data.TrackingID, data.TrackingUID = f"Lesion {label}", _uid(lesion.id)
    if capture.mm_per_pixel:
        data.PixelSpacing = [f"{capture.mm_per_pixel:.6g}"] * 2
    is_jpeg = file.startswith(b"\xff\xd8")
    data.LossyImageCompression = "01" if is_jpeg else "00"
    data.ensure_file_meta()
    data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    data.set_pixel_data(decode(file).image, "RGB", 8, generate_instance_uid=False)
    dcmwrite(result := io.BytesIO(), data, enforce_file_format=True)
    return result.getvalue()
