"""`export cases` and `export dicom`."""

import shutil
import subprocess
from itertools import product

import numpy as np
import pydicom
import pytest
from pydicom.sr.codedict import Collection

from clinic.common.body_map import figure_and_side
from clinic.records import lesions, patients
from clinic.reports import identity, letterhead
from device.simulator import simulate
from pipeline.codec import decode
from store.db.database import Store
from store.formats.dicom import REGIONS
from store.formats.dicom_reading import read_header
from store.sites import SITES
from tests.records import DOCTOR, add_patient, day, files_in, photograph_of
from tests.samples import as_file, run_import, small_file


def identify(store):
    """Give the consenting patient a name and an accession number, and the clinic a long name."""
    patient = patients.record_with_code(store, "Rossi-77")
    identity.save(store, patient, "Verdi^è", "Maria", "2/3/1960", DOCTOR)
    patients.save(store, patient, "Rossi-77", "mr", "1960", DOCTOR, patients.Background("female"))
    identity.set_accession_number(store, patient, day(), "ACC-1", DOCTOR)
    letterhead.save(store, "Unità " + "è" * 58, "1 High Street", "", "", DOCTOR)
    return patient


def test_shared_cases_are_the_consenting_ones_with_nothing_that_identifies(
    run, examined, stick, tmp_path
):
    identify(examined)
    assert "1 cases" in run(examined, "export", "cases", stick, "--credit", "A clinic").stdout
    (folder,) = stick.iterdir()
    raw = b"".join(bytes(name) + file for name, file in files_in(folder).items())
    ids = examined.column(
        "SELECT id FROM patients UNION SELECT id FROM lesions UNION SELECT id FROM captures"
    )
    for secret in (
        "ROSSI",
        "private",
        "1960",
        "Doctor",
        "Exif",
        "Verdi",
        "Maria",
        "ACC-1",
        "Unità",
        *ids,
    ):
        assert secret.encode() not in raw
    with Store(tmp_path / "elsewhere") as elsewhere:
        assert run_import(elsewhere, folder).skipped == []
        assert elsewhere.rows("SELECT diagnosis, confirmed_by, credit FROM cases") == [
            ("melanoma", "histopathology", "A clinic")
        ]
    assert examined.value("SELECT 1 FROM events WHERE action = 'shared'")


def test_dicom_files_hold_the_pixels_and_the_scale(run, examined, stick):
    assert "1 files" in run(examined, "export", "dicom", stick, "--patient", "rossi-77").stdout
    data = pydicom.dcmread(next(stick.rglob("*.dcm")))
    assert (data.SOPClassUID.name, data.PatientID) == (
        "Dermoscopic Photography Image Storage",
        "ROSSI-77",
    )
    assert list(data.PixelSpacing) == [0.02, 0.02]
    assert np.array_equal(data.pixel_array, decode(examined.value("SELECT file FROM images")).image)


def test_dicom_files_say_who_where_and_on_which_side_only_if_that_is_known(run, examined, stick):
    (lesion,) = lesions.numbered(examined, identify(examined))
    lesions.place(examined, lesion, "upper extremity", ("3.25", "0.75"), DOCTOR)
    run(examined, "export", "dicom", stick)
    bare, data = sorted(map(pydicom.dcmread, stick.rglob("*.dcm")), key=lambda d: d.PatientID)
    assert (data.PatientName.family_name, data.PatientName.given_name) == ("Verdi-è", "Maria")
    assert (data.PatientBirthDate, data.PatientSex) == ("19600302", "F")
    assert (data.AccessionNumber, data.InstitutionName[:5]) == ("ACC-1", "Unità")
    assert (data.AnatomicRegionSequence[0].CodeMeaning, data.Laterality) == ("Skin of hand", "L")
    assert (bare.PatientName, bare.PatientBirthDate, bare.AccessionNumber) == ("MR^", "", "")
    assert (bare.Laterality, "AnatomicRegionSequence" in bare) == ("", False)
    assert {read_header(path.read_bytes()).initials for path in stick.rglob("*.dcm")} == {"MR"}


def test_every_body_sites_code_is_in_the_standards_own_lists():
    known = [*Collection("CID4029").concepts.values(), *Collection("CID4031").concepts.values()]
    assert {*REGIONS.values()} <= {(code.value, code.meaning) for code in known}


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs Debian's dicom3tools")
def test_dicom_files_pass_dciodvfy(run, examined, stick):
    photograph_of(examined, as_file(simulate(1, size=(333, 251)).image), add_patient(examined))
    patient = identify(examined)
    # Each figure of the body map, on a side and on the midline, and a site with no point.
    points = [(f"{n + x}", y) for n in range(5) for x in (0.2, 0.75) for y in ("0.2", "0.7")]
    places = {}
    for site, point in product(SITES, [*points, ("", "")]):
        figure, side = figure_and_side(*map(float, point)) if point[0] else (None, None)
        places[site, REGIONS.get((site, figure)), bool(side)] = site, point
    for place in places.values():
        lesions.place(
            examined, photograph_of(examined, small_file(1), patient).lesion, *place, DOCTOR
        )
    run(examined, "export", "dicom", stick)
    reports = [
        subprocess.run(
            ["dciodvfy", p], capture_output=True, text=True, errors="replace", check=False
        ).stderr
        for p in stick.rglob("*.dcm")
    ]
    assert len(reports) == 3 + len(places)
    for report in reports:
        assert "DermoscopicPhotographyImage" in report
        assert "Error" not in report
