"""`export signatures` and `export judgements`."""

import csv
import io

import numpy as np
import pytest

import lesionary
from clinic.learning.judgements import judge, withdraw
from tests.records import DOCTOR, files_in
from tests.samples import make_collection, run_import


@pytest.fixture
def mixed(examined, tmp_path):
    """Three public cases, beside a patient who has consented and one who has not."""
    run_import(examined, make_collection(tmp_path / "public", range(3), fold=lambda seed: seed))
    return examined


def assert_anonymous(store, folder):
    raw = b"".join(files_in(folder).values())
    ids = store.column(
        "SELECT id FROM patients UNION SELECT id FROM lesions UNION SELECT id FROM captures"
    )
    for secret in "ROSSI", "Rossi", "Doctor", *ids:
        assert secret.encode() not in raw
        assert secret.encode("utf-32-le") not in raw
    assert store.value("SELECT count(*) FROM events WHERE action = 'shared'") == 1


def test_exported_signatures_are_the_librarys_and_need_consent(run, mixed, stick, tmp_path):
    said = run(mixed, "export", "signatures", stick).stdout
    assert "4 signatures" in said
    assert "1 more are left out" in said
    (path,) = stick.rglob("signatures.npz")
    found = lesionary.load_signatures(path)
    assert sorted(zip(found["image"], found["fold"], strict=True)) == [
        ("", -1),
        *((f"{n}.jpg", n) for n in range(3)),
    ]
    lesion = lesionary.describe(tmp_path / "public/images/1.jpg")
    row = found["image"].tolist().index("1.jpg")
    assert found["signatures"][row] == lesion.signature
    assert found["diameter"][row] == lesion.descriptors["diameter"]
    assert np.array_equal(found["pattern"][row], lesion.pattern)
    assert_anonymous(mixed, path.parent)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(ValueError, match="no whole file"):
        lesionary.load_signatures(path)


def test_only_standing_judgements_between_shareable_photographs_leave(run, mixed, stick):
    assert "no case has been judged" in run(mixed, "export", "judgements", stick).stderr
    public = mixed.column("SELECT capture FROM cases WHERE patient IS NULL ORDER BY name")
    willing, unwilling = mixed.column(
        "SELECT capture FROM cases JOIN patients ON patients.id = patient ORDER BY code DESC"
    )
    for case, similar in zip(public, (True, False, True), strict=True):
        judge(mixed, willing, case, similar, DOCTOR)
    withdraw(mixed, willing, public[2], DOCTOR)
    judge(mixed, willing, unwilling, True, DOCTOR)
    judge(mixed, unwilling, public[0], True, DOCTOR)
    assert "2 more are left out" in run(mixed, "export", "judgements", stick).stdout
    (folder,) = stick.iterdir()
    rows = list(csv.DictReader(io.StringIO((folder / "judgements.csv").read_text("utf-8-sig"))))
    assert {row["case_image"]: row["similar"] for row in rows} == {"0.jpg": "1", "1.jpg": "0"}
    found = lesionary.load_signatures(folder / "signatures.npz")
    assert {*found["id"]} == {row[side] for row in rows for side in ("capture", "case")}
    assert np.count_nonzero(lesionary.distance_matrix(found["signatures"])) == 6
    assert_anonymous(mixed, folder)
