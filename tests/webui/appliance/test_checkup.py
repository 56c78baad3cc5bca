"""Checking the device and turning its screen, by touch."""

import time

from playwright.sync_api import expect

from clinic.access.accounts import add_account
from clinic.appliance import kiosk
from clinic.appliance.checks import checkup
from clinic.appliance.controls import Controls
from clinic.common.audit import CONSOLE
from device.panel import Light
from device.pedals import Source
from tests.bedside import PIN, running, until
from tests.webui.serving import serve
from webui.app import create_app


def test_a_builder_checks_the_device_and_saves_a_report(hand, stocked, tmp_path, monkeypatch):
    monkeypatch.setattr(checkup, "_WATCHING", 60)  # a busy computer may draw a page slowly
    page = hand.page
    with serve(stocked) as (url, daemon):
        controls, camera = Controls(daemon, lambda: None), daemon.feed.camera
        hand.sign_in(url)
        hand.open_patient("SECRET-7")
        for name in "Device", "Check this device":
            hand.tap(name)
        hand.sees("nearest of 40 cases")
        hand.inspect("automatic checks")
        for name in "Start", "Show the crosses":
            hand.tap(name)
        for _ in range(5):
            cross = page.locator("#crosses span").bounding_box()
            page.touchscreen.tap(
                cross["x"] + cross["width"] / 2 + 9, cross["y"] + cross["height"] / 2
            )
        hand.sees("Press the wired button")
        hand.inspect("button")
        controls.pressed(Source.PEDAL)
        assert checkup.Step.BUTTON not in daemon.checkup.answers
        controls.pressed(Source.BUTTON)
        hand.sees("Press the pedal")
        hand.tap("Skip")
        hand.tap("Nothing happens")
        hand.sees("Is the LED blinking")
        assert controls.light() is Light.BUSY
        hand.tap("Yes")
        expect(page.locator("#live img")).to_be_visible()
        hand.inspect("picture")
        hand.tap("Yes")
        hand.sees("Unplug the USB scope")
        file, camera.file = camera.file, None
        page.wait_for_timeout(1000)
        camera.file = file
        hand.tap("Go to the scope")
        hand.capture()
        hand.sees("Press to results")
        hand.inspect("all checks")
        hand.tap("Save the report")
        hand.sees("Written to the folder")
    (report,) = (each.read_text("utf-8-sig") for each in tmp_path.glob("stick/*/report.txt"))
    for line in (
        "ok      touch: the worst tap was 9 pixels off",
        "ok      wired button: works",
        "?       pedal: skipped",
        "FAULT   scope's button: does not work",
        "ok      replugging the scope: works",
        "press to results: ",
        "ok      camera: gives a picture",
    ):
        assert line in report
    assert "SECRET" not in report
    assert stocked.column("SELECT lesion FROM captures WHERE taken_at NOT NULL") == [None]


def test_a_press_takes_a_photograph_again_once_the_check_leaves_the_screen(store, monkeypatch):
    monkeypatch.setattr(checkup, "_WATCHING", 0.01)
    with running(store) as daemon:
        daemon.checkup.ask(checkup.Step.PEDAL)
        time.sleep(0.02)
        Controls(daemon, lambda: None).pressed(Source.PEDAL)
        until(lambda: store.db["captures"].count == 1)


def test_a_turn_is_undone_unless_it_is_kept_and_is_not_for_everyone(store, monkeypatch):
    monkeypatch.setattr(kiosk, "TURNER", "true")
    with running(store, account=False) as daemon:
        (app := create_app(daemon)).config["WTF_CSRF_ENABLED"] = False
        client = app.test_client()

        def after(**fields):
            assert client.post("/kiosk/turn", data=fields).status_code < 400
            return client.get("/kiosk/news.json").json["rotation"]

        assert [after(), after(), after(keep=1)] == [90, 180, 180]
        monkeypatch.setattr(kiosk, "TRIAL_SECONDS", 0)
        assert after() == 180
        add_account(store, "Nurse", PIN, CONSOLE, admin=False)
        assert client.post("/kiosk/turn").status_code == 403
        client.post("/sign-in", data={"name": "Nurse", "pin": PIN})
        assert client.post("/kiosk/turn").status_code == 403
    assert kiosk.Kiosk(store.folder).rotation == 180


def test_only_a_page_of_ours_with_a_control_tells_the_kiosk_that_it_lives(hand, store):
    page = hand.page
    page.clock.install()
    with serve(store) as (url, daemon):

        def beats():
            page.wait_for_timeout(300)
            before = daemon.kiosk.news().beats
            page.clock.run_for(11_000)
            page.wait_for_timeout(700)
            return daemon.kiosk.news().beats > before

        page.goto(f"{url}/missing")
        assert beats()
        page.evaluate("document.querySelectorAll('a, button').forEach(each => each.remove())")
        assert not beats()
        page.goto(f"{url}/healthz")
        assert not beats()


def test_in_the_kiosk_a_keyboard_types_but_has_no_shortcuts(hand, store):
    page = hand.page
    page.add_init_script("matchMedia = query => ({matches: query.includes('fullscreen')})")
    with serve(store) as (url, _):
        page.goto(url)
        page.evaluate("""() => {
          window.passed = [];
          addEventListener('keydown', event => event.defaultPrevented || passed.push(event.key));
        }""")
        for key in "F1", "Control+t", "Alt+Home", "Shift+Escape", "2", "4", "Backspace":
            page.keyboard.press(key)
        assert page.evaluate("passed") == ["2", "4", "Backspace"]
        expect(page.get_by_label("PIN", exact=True)).to_have_value("2")
