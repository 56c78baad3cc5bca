"""The kiosk's supervisor, with a stand-in for the browser. `tests/appliance` has the real one."""

import itertools
from pathlib import Path

import numpy as np
import pytest

from device import kiosk
from device.kiosk import News, supervise
from tests.webui.serving import serve

HANGS = ["sleep", "600"]


@pytest.fixture(autouse=True)
def connectors(tmp_path, monkeypatch):
    states = {"card1-HDMI-A-1": "connected", "card0-DSI-2": "connected", "card0-DSI-1": "unknown"}
    for name, state in states.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "status").write_text(f"{state}\n")
    settings = {"CONNECTORS": tmp_path, "_LOOK_EVERY": 0.01, "_STARTING": 0.2, "_SILENCE": 0.2}
    settings |= {"ROTATION": tmp_path / "rotation", "TURNER": "true"}
    for name, value in settings.items():
        monkeypatch.setattr(kiosk, name, value)


def tell(monkeypatch, news):
    """Have the daemon give these answers, and then its last one for ever."""
    answers = itertools.chain(news, itertools.repeat(news[-1]))
    asked = []
    monkeypatch.setattr(kiosk, "ask_daemon", lambda _: asked.append(1) or next(answers))
    return asked


def test_it_ends_when_the_browser_crashes(monkeypatch):
    tell(monkeypatch, [None])
    assert supervise(["sh", "-c", "kill -SEGV $$"]) == "the browser ended with status -11"


def test_a_browser_whose_page_falls_silent_is_ended_but_not_while_the_daemon_is_away(
    monkeypatch, tmp_path
):
    asked = tell(monkeypatch, [*(News(0, n) for n in range(40)), *[None] * 40, News(0, 0)])
    assert "no page" in supervise(["sh", "-c", f"echo $$ > {tmp_path}/pid; exec sleep 600"])
    assert len(asked) > 80
    assert not Path("/proc", (tmp_path / "pid").read_text().strip()).exists()


def test_the_panel_is_turned_as_the_daemon_says(monkeypatch, tmp_path):
    (turner := tmp_path / "turner").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/turns\n')
    turner.chmod(0o755)
    monkeypatch.setattr(kiosk, "TURNER", str(turner))
    monkeypatch.setattr(kiosk, "_SILENCE", 2)
    tell(monkeypatch, [None, News(270, 1), News(270, 2), News(0, 3)])
    supervise(HANGS)
    turns = [f"--output DSI-2 --transform {each}" for each in (270, "normal")]
    assert (tmp_path / "turns").read_text().splitlines() == turns
    assert kiosk.touch_setting() == ""


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_touch_is_turned_as_far_as_the_picture(monkeypatch, rotation):
    tell(monkeypatch, [News(rotation, 0)])
    supervise(HANGS)
    matrix = np.array(kiosk.touch_setting().partition("=")[2].split(), int).reshape(2, 3)
    picture = np.arange(4).reshape(2, 2)
    panel = np.rot90(picture, rotation // 90)  # Wayland turns anticlockwise
    for (y, x), shown in np.ndenumerate(panel):
        across, down = matrix @ (x, y, 1)
        assert picture[down, across] == shown


def test_it_ends_when_the_screen_changes(monkeypatch, tmp_path):
    def unplug(_):
        (tmp_path / "card0-DSI-2/status").write_text("disconnected\n")

    monkeypatch.setattr(kiosk, "ask_daemon", unplug)
    assert "plugged" in supervise(HANGS)


def test_it_understands_the_real_daemon(store):
    with serve(store) as (url, daemon):
        daemon.kiosk.beat()
        assert kiosk.ask_daemon(int(url.rpartition(":")[2])) == News(rotation=0, beats=1)
