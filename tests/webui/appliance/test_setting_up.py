"""First start, calibration and sticks, by touch."""

import pytest
from playwright.sync_api import expect

from clinic.access import accounts, recovery
from clinic.common.audit import CONSOLE
from clinic.transfer.starter import add_to_starter
from device.sticks import Sticks
from store.db.data_folder import STORE
from store.db.database import Store
from store.db.records import Capture
from tests.bedside import PIN
from tests.records import CODE, add_patient, carry, photograph_of
from tests.samples import as_file, make_collection, photograph, ruler
from tests.webui.serving import serve


def make_administrator(hand, way):
    hand.inspect("clinic")
    hand.tap(way)
    hand.inspect("date")
    hand.tap("Continue")
    hand.type("Name", "Al")
    for label in "New PIN, 4 to 12 digits", "The PIN again":
        hand.type(label, "2580")
    hand.inspect("administrator")
    hand.tap("Continue")


def type_code(hand, code):
    """Tap only the code's own keys: the groups lead on to each other, and the last sends it."""
    for letter in code.replace("-", ""):
        hand.key(letter)


def slip(group):
    return ("B" if group[0] == "A" else "A") + group[1:]


def test_first_start_makes_a_code_and_loads_a_starter_atlas(sized, store, tmp_path):
    with serve(store, account=False) as (url, _):
        sized.page.goto(url)
        make_administrator(sized, "No, this is our first device")
        code = sized.page.inner_text(".code").split()
        sized.inspect("code")
        for _ in range(3):
            sized.tap("Back")
        sized.tap("English")
        make_administrator(sized, "No, this is our first device")
        assert sized.page.inner_text(".code").split() == code
        sized.tap("I have written it down")
        type_code(sized, "".join([*code[:2], slip(code[2]), *code[3:]]))
        sized.sees("Group 3 is wrong")
        sized.inspect("wrong group")
        sized.follow(sized.page.get_by_label("3", exact=True))
        type_code(sized, code[2])
        sized.sees("Fill the atlas")
        add_to_starter(
            tmp_path / "stick", make_collection(tmp_path / "public", [100, 101]), licence="CC-0"
        )
        sized.page.reload()
        sized.tap("Load the starter atlas")
        sized.sees("Added: 2")
        sized.tap("Done")
        sized.capture()
        sized.sees_cases(2)
        sized.page.goto(f"{url}/start/clinic")
        sized.sees("Locked")
    recovery.recover(store, " ".join(code), "Al", "1111")


def test_a_damaged_store_is_set_aside_and_restored_from_code_and_stick(hand, tmp_path):
    with Store(tmp_path / "data") as store:
        recovery.adopt(store, CODE, CONSOLE)
        add_patient(store, "KEPT-1")
        (tmp_path / "stick").mkdir()
        carry(tmp_path / "stick", store)
    (store.folder / STORE).write_bytes(b"damaged" * 999)
    with serve(store, account=False) as (url, _):
        hand.page.goto(url)
        hand.sees("has been set aside")
        make_administrator(hand, "Yes, we have a code")
        hand.page.goto(f"{url}/start/code")  # a second room is never shown a code
        make_administrator(hand, "Yes, we have a code")
        type_code(hand, CODE[:4] + "X")
        for _ in range(2):
            hand.key("delete")
        type_code(hand, CODE[3:])
        hand.tap("Sync")
        hand.sees("Synced")
        hand.tap("Done")
        hand.sees("A damaged store was set aside")
        hand.tap("Patients")
        hand.sees("KEPT-1")


def test_a_folder_is_previewed_imported_and_removed_again(hand, store, tmp_path, monkeypatch):
    monkeypatch.setattr(Sticks, "eject", lambda *_: True)
    folder = make_collection(tmp_path / "stick/Old cases", range(3))
    (folder / "images/2.jpg").unlink()
    with serve(store) as (url, _):
        hand.sign_in(url)
        for name in "Device", "Sync and sticks", "Import", "Old cases", "Preview with labels.csv":
            hand.tap(name)
        hand.sees("To be added to Old cases: 2")
        hand.sees("no such file")
        hand.inspect("preview")
        assert store.db["captures"].count == 0
        expect(hand.page.get_by_text("safe to remove")).to_have_count(0)
        hand.tap("Add to the atlas")
        hand.sees("Added: 2")
        hand.sees("safe to remove")
        for name in "Device", "Collections", "Remove", "Yes":
            hand.tap(name)
        hand.sees("Photographs removed: 2")
        for place in "..", "Old cases/../..", "/etc":
            assert hand.page.goto(f"{url}/sticks/import?stick=stick&folder={place}").status == 422


def test_a_calibrated_scope_measures_in_millimetres(hand, stocked):
    with serve(stocked) as (url, daemon):
        hand.sign_in(url)
        daemon.feed.camera.file = as_file(ruler(40, 20, (600, 450)), "JPEG")
        for name in "Device", "Camera and calibration", "Scale from a ruler":
            hand.tap(name)
        hand.inspect("ruler")
        hand.follow(hand.page.get_by_role("button", name="the picture is 15 mm wide"))
        hand.sees("40 pixels to a millimetre")
        daemon.feed.camera.file = photograph(100)[0]
        hand.tap("White from a card")
        hand.sees("not a plain white or grey card")
        hand.tap("Scope")
        hand.capture()
        hand.sees_cases()
        hand.follow(hand.page.locator("#query"))
        hand.sees("mm²")
        for name in "Scope", "Back to the live view", "Polarised 10×", "Non-polarised", "Save":
            hand.tap(name)
        hand.capture()
        hand.sees_cases()
        for name in "Back to the live view", "Non-polarised 10×", "Polarised", "Save", "Device":
            hand.tap(name)
        for name in "Camera and calibration", "Clear the scale", "Yes":
            hand.tap(name)
        hand.sees("scale not calibrated")
    scales = [
        c.mm_per_pixel for c in stocked.select(Capture, "taken_at NOT NULL ORDER BY taken_at")
    ]
    assert scales == [pytest.approx(0.025, rel=0.01), None]


def test_erasing_the_open_patient_clears_the_screen(hand, stocked):
    with serve(stocked) as (url, _):
        hand.sign_in(url)
        hand.open_patient("A1")
        hand.capture()
        hand.sees_cases()
        hand.follow(hand.page.locator(".chip"))
        for name in "Details", "Erase the patient":
            hand.tap(name)
        hand.type("Type the patient's code to confirm", "A1")
        hand.tap("Erase for good")
        hand.tap("Yes")
        hand.sees("Erased here")
        hand.tap("Done")
        hand.sees("No patient open")
        expect(hand.page.locator("#query")).to_have_count(0)
    assert stocked.db["patients"].count == stocked.db["showings"].count == 0


def test_every_page_fits_in_italian(sized, stocked):
    patient = add_patient(stocked)
    first = photograph_of(stocked, photograph(100)[0], patient)
    lesion = f"/lesions/{photograph_of(stocked, photograph(101)[0], lesion=first.lesion).lesion}"
    paths = [
        *(f"{lesion}{page}" for page in ("", "/place", "/diagnosis", "/follow-up")),
        *(f"/patients/{patient}{page}" for page in ("", "/details")),
        *(f"/captures/{first.id}", "/lists/stable", "/atlas", "/device/camera", "/device/key/new"),
    ]
    with serve(stocked) as (url, _):
        sized.sign_in(url)
        sized.open_patient("A1")
        sized.tap("Device")
        sized.tap("Italiano")
        sized.inspect("device")
        for path in *paths, "/":
            sized.page.goto(url + path)
            sized.inspect(path)
        sized.capture()
        sized.sees("Non è una diagnosi")
        sized.inspect("results")
        sized.follow(sized.page.locator(".cases a").first)
        sized.inspect("compare")


def test_ten_names_fit_the_lock_screen_and_a_new_pin_or_code_is_confirmed(sized, store):
    names = [f"Dr {each} Lastname-Longer" for each in "ABCDEFGHI"]
    for name in names:
        accounts.add_account(store, name, PIN, CONSOLE, admin=True)
    with serve(store) as (url, _):
        sized.page.goto(url)
        for name in *names, "Doctor":
            expect(sized.page.locator(".choice", has_text=name)).to_be_in_viewport(ratio=1)
        sized.inspect("lock screen")
        sized.tap(names[-1])
        expect(sized.page.get_by_label("PIN")).to_be_in_viewport(ratio=1)
        for key in *PIN, "done":
            sized.key(key)
        for name in "Device", "Key and recovery", "Enter my clinic's code":
            sized.tap(name)
        type_code(sized, CODE)
        sized.type("Your PIN", PIN)
        sized.tap("Save")
        sized.sees("now uses that recovery code")
        for name in "Device", "My PIN":
            sized.tap(name)
        for label in "Your PIN", "New PIN, 4 to 12 digits", "The PIN again":
            sized.type(label, PIN)
        sized.tap("Save")
        sized.sees("Your new PIN is saved")
