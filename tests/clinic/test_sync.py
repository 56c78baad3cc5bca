import lzma
import os
import random
import shutil
import subprocess
import sys
import tarfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest

from clinic import (
    audit,
    captures,
    diagnoses,
    erasure,
    lesions,
    patients,
    recovery,
    signatures,
    weights,
    work_lists,
)
from clinic.audit import CONSOLE
from clinic.captures import Target
from clinic.sync import days_without_backup
from clinic.verify import verify
from pipeline.errors import LesionaryError, StickError
from store import bundles, changes
from store.database import FILE_NAME, Store
from store.records import Adoption, Capture, Lesion, Patient
from tests.records import (
    CODE,
    DOCTOR,
    add_patient,
    carry,
    clinic,
    confirm,
    contents,
    files_in,
    photograph_of,
)
from tests.samples import MODEL, make_collection, run_import

FIXTURES = Path(__file__).parents[1] / "fixtures"
NEW_CODE = recovery.new_code()


@pytest.fixture
def rooms(tmp_path):
    with clinic(tmp_path) as made:
        yield made


def _edit(store, chance):
    def any_of(table):
        return chance.choice(store.column(f"SELECT id FROM {table} ORDER BY rowid") or ["none"])

    patient, lesion, capture = any_of("patients"), any_of("lesions"), any_of("captures")
    file, word = bytes([chance.randrange(12)]), chance.choice("ABCDEF")
    covers = store.column("SELECT id FROM captures WHERE lesion = ?", lesion)
    diagnosis = chance.choice(["nevus", "melanoma"])

    def adopt():
        with store.transaction():
            changes.write(
                store, Adoption("overall", None, None, word, chance.randrange(3)), "refit"
            )

    edits = [
        *[lambda: add_patient(store, word)] * 2,
        *[
            lambda: photograph_of(store, file, patient),
            lambda: photograph_of(store, file, lesion=lesion),
        ]
        * 3,
        lambda: patients.save(store, patient, word, word, "", DOCTOR),
        lambda: patients.set_consent(store, patient, chance.random() < 0.5, DOCTOR),
        lambda: patients.merge(store, patient, any_of("patients"), DOCTOR),
        lambda: patients.unmerge(store, patient, DOCTOR),
        *[lambda: lesions.merge(store, lesion, any_of("lesions"), DOCTOR)] * 2,
        lambda: lesions.unmerge(store, lesion, DOCTOR),
        lambda: lesions.add_note(store, lesion, word, DOCTOR),
        lambda: lesions.place(store, lesion, "face", ("0.1", "0.2"), DOCTOR),
        lambda: lesions.decide(store, lesion, "excise", "1/1/2027", word, DOCTOR),
        *[
            lambda: diagnoses.diagnose(
                store,
                lesion,
                DOCTOR,
                diagnosis=diagnosis,
                confirmed_by="histopathology",
                covers=covers,
            )
        ]
        * 3,
        lambda: diagnoses.settle(store, lesion, ("nevus", "benign"), DOCTOR),
        lambda: captures.assign(store, capture, Target(lesion=lesion), DOCTOR),
        lambda: captures.set_discarded(store, capture, chance.random() < 0.7, DOCTOR),
        lambda: erasure.erase_capture(store, capture, DOCTOR),
        lambda: erasure.erase_patient(store, patient, DOCTOR),
        adopt,
    ]
    with suppress(LesionaryError):
        chance.choice(edits)()


@pytest.mark.parametrize("seed", range(int(os.environ.get("LESIONARY_SEEDS", 8))))
def test_three_devices_converge_whatever_their_edits_clocks_and_sticks(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    for module in changes, audit, captures, lesions:
        monkeypatch.setattr(
            module, "now", lambda: f"{chance.randrange(1990, 2060)}-01-01T00:00:00+00:00"
        )
    monkeypatch.setattr(bundles, "SIZE", 3000)
    with clinic(tmp_path, 4) as (*stores, blank, first):
        sticks = [first, shutil.copytree(first, tmp_path / "second")]
        for step in range(150):
            store, roll = chance.choice(stores), chance.random()
            if roll < 0.8:
                _edit(store, chance)
            elif roll < 0.95:
                carry(chance.choice(sticks), store)
            elif roll < 0.98:  # a copy that turns up later, out of date
                sticks.append(shutil.copytree(chance.choice(sticks), tmp_path / str(step)))
            elif files := sorted(chance.choice(sticks).rglob("*.v1")):
                chance.choice(files).write_bytes(b"rot")
        for _ in range(3):
            for stick in chance.sample(sticks, len(sticks)):
                carry(stick, *chance.sample(stores, 3))
        carry(chance.choice(sticks), blank)
        for store in *stores, blank:
            assert verify(store).problems == []
        for table, rows in contents(stores[0]).items():
            assert contents(stores[1])[table] == contents(stores[2])[table] == rows
            assert table in ("events", "changes") or contents(blank)[table] == rows
        erased = """SELECT 1 FROM changes JOIN erased ON erased.id IN (changes.subject, owner)
            WHERE content NOT NULL"""
        assert blank.value(erased) is None


def test_only_what_is_missing_is_written_and_a_stick_reveals_nothing(rooms):
    a, b, stick = rooms
    (stick / "holiday.jpg").write_bytes(b"mine")
    photograph_of(a, b"a secret picture", add_patient(a, "SECRET-7"))
    carry(stick, a, b, a)
    before = files_in(stick)
    report = carry(stick, b)
    assert (report.bundles_read, report.bundles_written, files_in(stick)) == (0, 0, before)
    assert contents(a) == contents(b)
    key = bytes.fromhex(a.setting("keys")[2:66])
    for secret in b"secret picture", b"SECRET-7", b"Doctor", key, key.hex().encode(), CODE.encode():
        assert not any(secret in file for file in before.values())
    assert before[Path("holiday.jpg")] == b"mine"


def test_edits_to_different_fields_both_survive_and_a_refusal_to_share_wins(rooms):
    a, b, stick = rooms
    patient = add_patient(a)
    carry(stick, a, b)
    patients.save(a, patient, "A1", "XY", "", DOCTOR)
    patients.save(b, patient, "A1", "", "1960", DOCTOR)
    patients.set_consent(a, patient, False, DOCTOR)
    for _ in range(3):
        patients.set_consent(b, patient, True, DOCTOR)
    carry(stick, b, a)
    assert (a.get(Patient, patient), patients.consents(a, patient)) == (
        Patient(patient, "A1", "XY", 1960),
        False,
    )


@pytest.mark.parametrize(("second", "conflicts"), [("melanoma", 1), ("nevus", 0)])
def test_two_diagnoses_made_apart_conflict_until_settled(rooms, second, conflicts):
    a, b, stick = rooms
    capture = photograph_of(a, b"1", add_patient(a))
    carry(stick, a, b)
    confirm(a, capture, "nevus")
    confirm(b, capture, second)
    assert carry(stick, a, b, a).conflicts == conflicts
    assert a.db["cases"].count == b.db["cases"].count == 1 - conflicts
    diagnoses.settle(b, capture.lesion, ("nevus", "benign"), DOCTOR)
    assert carry(stick, b, a).conflicts == 0
    assert a.column("SELECT diagnosis FROM cases") == ["nevus"]


def test_one_code_made_twice_is_a_conflict_until_merged(rooms):
    a, b, stick = rooms
    first, second = add_patient(a), add_patient(b)
    assert carry(stick, a, b, a).conflicts == 1
    patients.merge(a, first, second, DOCTOR)
    patients.merge(b, second, first, DOCTOR)  # each way round at once
    assert carry(stick, a, b, a).conflicts == 0
    assert patients.root(a, first) == patients.root(b, second)


def test_an_import_made_twice_is_one_and_signatures_and_weights_travel(
    rooms, tmp_path, monkeypatch
):
    a, b, stick = rooms
    run_import(a, make_collection(tmp_path / "set", range(4)))
    run_import(b, make_collection(tmp_path / "other/set", range(2)))
    for store, evidence in (a, 9), (b, 5):
        fitted = replace(weights.default(MODEL, "overall"), shares={"blue": 1.0 * evidence})
        with store.transaction():
            changes.write(store, Adoption("overall", fitted.to_json(), None, "", evidence), "refit")
    assert carry(stick, a, b, a).conflicts == 0
    monkeypatch.setattr(signatures, "derive", None)
    assert len(signatures.load_atlas(b).cases) == 4
    assert weights.current(a, MODEL).shares == weights.current(b, MODEL).shares == {"blue": 9}


def test_a_cloned_card_whose_copies_both_go_on_loses_nothing(tmp_path):
    with clinic(tmp_path, 1) as (a, stick):
        patient = add_patient(a)
    shutil.copytree(tmp_path / "room 0", tmp_path / "room 1")
    with clinic(tmp_path) as (a, b, stick):
        made = {photograph_of(store, store.folder.name.encode(), patient).id for store in (a, b)}
        carry(stick, a, b, a)
        assert a.device == b.device
        assert contents(a) == contents(b)
        assert {*a.column("SELECT id FROM captures")} == made
        assert verify(a).problems == []


def test_a_replaced_key_locks_out_a_stolen_device_and_loses_nothing(tmp_path):
    with clinic(tmp_path, 3) as (a, b, stolen, stick):
        last_work = photograph_of(stolen, b"1")
        carry(stick, stolen)
        recovery.adopt(a, code := recovery.new_code(), CONSOLE)
        carry(stick, a)
        before = files_in(stick)
        for outsider in stolen, b:
            with pytest.raises(StickError, match="key has been replaced"):
                carry(stick, outsider)
        assert files_in(stick) == before
        assert len({path.parents[1] for path in stick.rglob("*.v1")}) == 1
        with Store(tmp_path / "blank") as blank:
            recovery.adopt(blank, code, CONSOLE)
            carry(stick, blank)
            assert blank.get(Capture, last_work.id)


def test_a_stick_from_a_newer_version_is_refused_untouched(rooms):
    a, b, stick = rooms
    add_patient(a)
    carry(stick, a)
    file = next(stick.rglob("*.v1"))
    shutil.copyfile(file, file.with_suffix(".v2"))
    before = files_in(stick), contents(b)
    with pytest.raises(StickError, match="newer version"):
        carry(stick, b)
    assert (files_in(stick), contents(b)) == before


def test_a_sync_rechecks_a_bounded_share_and_in_time_repairs_all(rooms, monkeypatch):
    a, _, stick = rooms
    monkeypatch.setattr(bundles, "SIZE", 1000)
    monkeypatch.setattr("clinic.sync.RECHECKED", 25_000)
    for _ in range(12):
        photograph_of(a, os.urandom(10_000))
    carry(stick, a)
    file = max(stick.rglob("*.v1"), key=lambda path: path.stat().st_size)
    file.write_bytes(file.read_bytes()[:-1])
    reports = [carry(stick, a) for _ in range(6)]
    assert max(report.bundles_checked for report in reports) < 10
    assert sum(report.repaired for report in reports) == 1


def test_an_image_that_rots_here_is_reported_and_mended_from_a_stick(rooms):
    a, b, stick = rooms
    capture = photograph_of(a, b"picture", add_patient(a))
    confirm(a, capture)
    carry(stick, a)
    a.db.execute("UPDATE images SET file = x'00'")
    assert "missing or damaged" in verify(a).problems[0]
    assert a.db["cases"].count == 0
    carry(stick, a, b)
    assert (verify(a).problems, a.db["cases"].count, b.image(capture.image)) == ([], 1, b"picture")


def test_work_that_no_stick_holds_is_noticed(rooms, monkeypatch):
    a, _, stick = rooms
    assert days_without_backup(a) is None
    monkeypatch.setattr(changes, "now", lambda: "2020-01-01T00:00:00+00:00")
    add_patient(a)
    assert days_without_backup(a) > 2000
    carry(stick, a)
    assert days_without_backup(a) is None


def test_erasing_leaves_no_byte_on_any_device_and_an_old_stick_does_not_undo_it(rooms, tmp_path):
    a, b, stick = rooms
    chance, people = random.Random(0), []
    for number in range(120):  # enough for SQLite to shuffle its pages
        code, words = f"CODE{chance.getrandbits(60):X}", f"NOTE{chance.getrandbits(60):X}"
        file, patient = chance.randbytes(5000 + 50 * number), add_patient(a, code)
        lesion = photograph_of(a, file, patient).lesion
        lesions.add_note(a, lesion, words + "x" * chance.randrange(300), DOCTOR)
        people.append((patient, [code.encode(), words.encode(), file[:40], file[-40:]]))
    carry(stick, a, b)
    old = shutil.copytree(stick, tmp_path / "old stick")
    chance.shuffle(people)
    for patient, _ in people[20:]:
        erasure.erase_patient(a, patient, DOCTOR)
    carry(stick, a, b)
    carry(old, b)
    with Store(tmp_path / "blank") as blank:
        recovery.adopt(blank, CODE, CONSOLE)
        carry(old, blank)
        for store in a, b, blank:
            # Read by another process: closing the file here would drop SQLite's locks.
            raw = subprocess.check_output(["cat", *store.folder.iterdir()])
            found = [sum(secret in raw for secret in secrets) for _, secrets in people]
            assert (min(found[:20]) >= 3, found[20:]) == (True, [0] * 100)
            assert verify(store).problems == []
    assert sum(map(len, files_in(old).values())) < 0.8 * 120 * 8000


def test_a_capture_made_elsewhere_during_an_erasure_is_held_for_a_decision(rooms):
    a, b, stick = rooms
    patient = add_patient(a)
    lesion = photograph_of(a, b"0", patient).lesion
    carry(stick, a, b)
    erasure.erase_patient(a, patient, DOCTOR)
    kept, unwanted = photograph_of(b, b"1", lesion=lesion), photograph_of(b, b"2", patient)
    confirm(b, unwanted)
    lesions.add_note(b, lesion, "late", DOCTOR)
    carry(stick, b, a, b)
    assert {item.id for item in work_lists.items(a, "conflicts")} == {kept.id, unwanted.id}
    assert a.db["notes"].count == a.db["cases"].count == 0
    captures.assign(a, kept.id, Target(add_patient(a, "B2")), DOCTOR)
    erasure.erase_capture(a, unwanted.id, DOCTOR)
    assert carry(stick, a, b).conflicts == 0
    assert (b.column("SELECT file FROM images"), b.get(Lesion, unwanted.lesion)) == ([b"1"], None)


def test_a_removed_import_goes_everywhere_and_can_be_made_again(rooms, tmp_path):
    a, b, stick = rooms
    folder = make_collection(tmp_path / "set", range(3))
    run_import(a, folder)
    carry(stick, a, b)
    assert erasure.remove_import(a, "set", DOCTOR) == 3
    carry(stick, a, b)
    assert b.db["images"].count == b.db["lesions"].count == b.db["previews"].count == 0
    assert run_import(b, folder).added == 3
    carry(stick, b, a)
    assert (a.db["cases"].count, verify(a).problems) == (3, [])


def test_the_store_and_the_stick_of_the_second_release_open_whole(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / FILE_NAME).write_bytes(
        lzma.decompress((FIXTURES / "store-2.sqlite.xz").read_bytes())
    )
    with tarfile.open(FIXTURES / "stick-1.tar") as archive:
        archive.extractall(tmp_path / "stick", filter="data")
    with Store(tmp_path / "old") as old, Store(tmp_path / "blank") as blank:
        recovery.adopt(blank, (FIXTURES / "stick-1.code").read_text(), CONSOLE)
        carry(tmp_path / "stick", blank, old)
        assert contents(old) == contents(blank)
        assert all(contents(old).values())
        assert verify(old).problems == verify(blank).problems == []


def test_kills_lose_nothing_that_was_acknowledged():
    command = [sys.executable, "-m", "tests.kills", "15"]
    assert "15 kills, nothing lost" in subprocess.check_output(
        command, cwd=FIXTURES.parents[1], text=True
    )


@pytest.mark.parametrize(
    "rot", ["UPDATE images SET file = x'00'", "UPDATE changes SET content = content || ' '"]
)
def test_unnoticed_rot_never_replaces_the_sticks_good_copy(rooms, rot):
    a, b, stick = rooms
    capture = photograph_of(a, b"picture", add_patient(a))
    carry(stick, a)
    a.db.execute(rot)
    for store in a, b:
        recovery.adopt(store, NEW_CODE, CONSOLE)  # so every bundle is written again
    carry(stick, a, b)
    assert (verify(a).problems, b.image(capture.image)) == ([], b"picture")


def test_a_restore_from_a_stick_that_lacks_a_file_says_so(rooms):
    a, b, stick = rooms
    add_patient(a)
    carry(stick, a)
    first = next(stick.rglob("*.v1"))
    add_patient(a, "B2")
    carry(stick, a)
    first.unlink()
    assert carry(stick, b).missing == verify(b).gaps == 1
    assert carry(stick, a, b).missing == 0


def test_a_diagnosis_does_not_pull_back_a_capture_that_was_refiled_meanwhile(rooms):
    a, b, stick = rooms
    misfiled = photograph_of(a, b"1", add_patient(a))
    carry(stick, a, b)
    captures.assign(b, misfiled.id, Target(add_patient(b, "B2")), DOCTOR)
    lesions.add_note(a, misfiled.lesion, "so that its count runs ahead", DOCTOR)
    confirm(a, misfiled, "melanoma")
    carry(stick, b, a)
    assert (captures.filed(a, misfiled.id).patient.code, a.db["cases"].count) == ("B2", 0)


def test_a_replaced_key_never_becomes_current_again(rooms):
    a, *_ = rooms
    recovery.adopt(a, NEW_CODE, CONSOLE)
    with pytest.raises(LesionaryError, match="has been replaced"):
        recovery.adopt(a, CODE, CONSOLE)


def test_a_full_device_still_backs_itself_up(rooms, monkeypatch):
    a, b, stick = rooms
    photograph_of(b, b"theirs")
    own = photograph_of(a, b"ours")
    carry(stick, b)
    monkeypatch.setattr(a, "free_bytes", lambda: 0)
    with pytest.raises(LesionaryError, match="too full"):
        carry(stick, a)
    carry(stick, b)
    assert b.get(Capture, own.id)
