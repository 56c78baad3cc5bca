import json
import shutil
import subprocess

import numpy as np
import pydicom
import pytest
from click.testing import CliRunner
from PIL import Image

from clinic import accounts, importing, lesions, patients, starter
from clinic.optics import Optics
from clinic.signatures import load_atlas
from device.simulator import simulate
from lesionary.cli import main
from pipeline.codec import decode
from store.data_folder import STORE
from store.database import Store
from tests.records import DOCTOR, add_patient, confirm, contents, files_in, photograph_of
from tests.samples import as_file, make_collection, photograph, run_import, write_table


@pytest.fixture
def stick(tmp_path):
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick"


@pytest.fixture
def examined(store):
    """Two patients with a confirmed lesion each. Only the first has consented."""
    exif = Image.Exif()
    exif[0x010E] = "ROSSI-77 in the EXIF"
    for seed, code in enumerate(["Rossi-77", "Bi\\anchi^Ñ"]):
        patient = patients.save(store, None, code, "mr", "1960", DOCTOR).id
        file = as_file(simulate(seed).image, "JPEG", exif=exif, comment="ROSSI-77")
        capture = photograph_of(store, file, patient, optics=Optics("polarised", 10.0, 0.02))
        lesions.add_note(store, capture.lesion, "a private note", DOCTOR)
        confirm(store, capture, "melanoma")
        patients.set_consent(store, patient, seed == 0, DOCTOR)
    return store


def test_a_key_file_pairs_two_devices_and_a_stick_restores_a_third(
    run, stocked, store, stick, tmp_path
):
    assert "no clinic key" in run(stocked, "sync", stick).stderr
    assert run(stocked, "key", "new", tmp_path / "key").exit_code == 0
    assert "only copy" in run(store, "key", "new", tmp_path / "key").stderr
    assert run(store, "key", "use", tmp_path / "key").exit_code == 0
    assert "no stick" in run(store, "sync", stick / "missing").stderr
    reports = [
        json.loads(run(each, "sync", stick, "--json").stdout) for each in (stocked, store, stocked)
    ]
    assert reports[1]["changes_received"] > 120
    assert contents(store) == contents(stocked)
    assert run(store, "verify").exit_code == 0


def test_an_accounts_pin_comes_from_standard_input(store):
    for pin, status in ("12", 1), ("4321\n", 0):
        arguments = ["--data", str(store.folder), "user", "add", "Anna", "--admin"]
        assert CliRunner().invoke(main, arguments, input=pin).exit_code == status
    assert accounts.Doorkeeper(store).check("Anna", "4321").admin


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("UPDATE images SET file = x'00' WHERE rowid = 3", "missing or damaged"),
        ("DELETE FROM images WHERE rowid = 3", "missing or damaged"),
        ("UPDATE diagnoses SET diagnosis = 'other' WHERE rowid = 3", "differs from its log"),
        ("DELETE FROM captures WHERE rowid = 3", "differs from its log"),
        ("UPDATE changes SET content = replace(content, 'salt', 'SALT') WHERE rowid = 3", "hash"),
        ("DELETE FROM changes WHERE rowid = 3", "not in the log"),
        ("UPDATE signatures SET signature = x'00' WHERE rowid = 3", "signature"),
    ],
)
def test_verify_finds_each_kind_of_damage(run, stocked, damage, words):
    stocked.db.execute(damage)
    result = run(stocked, "verify")
    assert (result.exit_code, words in result.stdout) == (1, True)


def test_a_month_of_nightly_shares_checks_every_image(run, stocked):
    counts = [
        json.loads(run(stocked, "verify", "--share", "--json").stdout)["images"] for _ in range(29)
    ]
    assert sum(counts) >= 40 > 4 * max(counts)


def test_a_damaged_store_is_reported_and_set_aside_whole(run, stocked):
    stocked.close()
    (stocked.folder / STORE).write_bytes(b"damaged" * 999)
    assert "is damaged" in run(stocked, "status").stderr
    assert run(stocked, "verify", "--set-aside").exit_code == 1
    assert next(stocked.folder.glob(f"damaged-*/{STORE}")).read_bytes() == b"damaged" * 999
    assert json.loads(run(stocked, "status", "--json").stdout)["damaged_stores"] == 1


def test_a_starter_stick_loads_without_computing_and_keeps_its_licences(
    run, store, stick, tmp_path, monkeypatch
):
    folder = make_collection(
        tmp_path / "public",
        range(5),
        licence=lambda _: "CC-BY",
        attribution=lambda _: "=Università",
    )
    assert run(store, "starter", stick, folder).exit_code == 0
    assert "'=Università" in next(stick.rglob("labels.csv")).read_text()
    with Store(tmp_path / "direct") as direct:
        run_import(direct, folder)
        monkeypatch.setattr(importing, "derive", None)
        assert starter.load_starter(store, stick, DOCTOR).added == 5
        for table in "signatures", "cases":
            sql = f"SELECT * FROM {table} ORDER BY 1"
            assert store.rows(sql) == direct.rows(sql)


def test_folders_named_by_diagnosis_need_no_table_and_can_be_removed(run, store, tmp_path):
    for seed, name in enumerate(["Nevi", "Melanoma/2019", "da vedere"]):
        (tmp_path / "old" / name).mkdir(parents=True)
        (tmp_path / "old" / name / "1.JPG").write_bytes(photograph(seed)[0])
    assert "unknown diagnosis 'da vedere'" in run(store, "import", tmp_path / "old").stdout
    assert load_atlas(store).mix == {"nevus": 1, "melanoma": 1}
    assert "2 images removed" in run(store, "remove", "old").stdout


def test_lesions_numbered_for_each_patient_stay_apart(store, tmp_path):
    folder = make_collection(tmp_path / "set", range(2))
    (folder / "labels.csv").unlink()
    write_table(
        folder / "Casi.csv",
        [{"foto": n, "paziente": n, "lesione": 1, "diagnosi": "nevo"} for n in range(2)],
    )
    run_import(store, folder)
    assert load_atlas(store).mix == {"nevus": 2}


def test_shared_cases_are_the_consenting_ones_with_nothing_that_identifies(
    run, examined, stick, tmp_path
):
    assert "1 cases" in run(examined, "export", "cases", stick, "--credit", "A clinic").stdout
    (folder,) = stick.iterdir()
    raw = b"".join(bytes(name) + file for name, file in files_in(folder).items())
    ids = examined.column(
        "SELECT id FROM patients UNION SELECT id FROM lesions UNION SELECT id FROM captures"
    )
    for secret in "ROSSI", "private", "1960", "Doctor", "Exif", *ids:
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


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs Debian's dicom3tools")
def test_dicom_files_pass_dciodvfy(run, examined, stick):
    photograph_of(examined, as_file(simulate(1, size=(333, 251)).image), add_patient(examined))
    run(examined, "export", "dicom", stick)
    reports = [
        subprocess.run(
            ["dciodvfy", p], capture_output=True, text=True, errors="replace", check=False
        ).stderr
        for p in stick.rglob("*.dcm")
    ]
    assert len(reports) == 3
    for report in reports:
        assert "DermoscopicPhotographyImage" in report
        assert "Error" not in report


def test_erase_asks_first(run, examined):
    assert run(examined, "erase", "rossi-77").exit_code == 1
    assert run(examined, "erase", "rossi-77", "--yes").exit_code == 0
    assert examined.db["patients"].count == examined.db["images"].count == 1


def test_imported_lesions_are_erased_only_on_request(run, store, tmp_path):
    run_import(store, make_collection(tmp_path / "old", range(2), patient_id=lambda n: f"p{n}"))
    assert "old/p1" in run(store, "erase", "P1", "--yes").stderr
    assert run(store, "erase", "P1", "--yes", "--imported").exit_code == 0
    assert store.column("SELECT source_patient FROM cases") == ["old/p0"]


def test_masks_are_no_cases_and_one_mask_never_serves_two_images(store, tmp_path):
    mask = as_file(simulate(0).mask)
    files = {"nevi/1.jpg": photograph(0)[0], "melanoma/1.jpg": photograph(1)[0]}
    for name, file in (
        files | dict.fromkeys(["masks/1.png", "nevi/masks/2.png", "nevi/1_mask.png"], mask)
    ).items():
        (tmp_path / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "old" / name).write_bytes(file)
    summary = run_import(store, tmp_path / "old", masks=tmp_path / "old/masks")
    assert (summary.added, [row.reason for row in summary.skipped]) == (
        0,
        ["another image's mask has the same name"] * 2,
    )
