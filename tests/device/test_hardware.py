"""The hardware that has only stand-ins. USB scopes and the header are tested in `made_up`."""

import json
import os
import socket
import struct
import sys
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from clinic.appliance import controls
from clinic.appliance.checks import doctor
from clinic.appliance.controls import Controls
from device import health, pedals
from device.camera import auto_camera
from device.camera.cameras import Locks, Wanted
from device.camera.ribbon_camera import RibbonCamera
from device.privileged.__main__ import answer
from tests.bedside import running, until


def test_a_ribbon_camera_takes_the_largest_fit_mode_and_dates_a_frame_from_its_exposure(
    monkeypatch,
):
    calls = {}
    facts = {"ExposureTime": 10_000, "SensorTimestamp": 5 * 10**9, "ColourGains": (1.8, 1.6)}
    request = SimpleNamespace(
        make_array=lambda _: np.zeros((1520, 2028, 3), np.uint8),
        get_metadata=lambda: facts,
        release=lambda: calls.update(released=True),
    )
    fake = SimpleNamespace(
        sensor_modes=[{"size": size} for size in [(4056, 3040), (1332, 990), (2028, 1520)]],
        create_video_configuration=lambda main, **_: main,
        configure=calls.update,
        set_controls=calls.update,
        start=lambda: None,
        capture_request=lambda wait: None,
        wait=lambda job, timeout: request,
        camera_properties={"Model": "imx477"},
        camera_controls={"LensPosition": (0.0, 15.0, 1.0)},
    )
    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=lambda _: fake))
    frame = (camera := RibbonCamera(0)).read()
    assert (calls["size"], calls["released"], frame.time) == (
        (2028, 1520),
        True,
        pytest.approx(4.99),
    )
    assert camera.locks == Locks(100, white_balance=True, can_focus=True)
    camera.wanted = Wanted(focus=0.8)
    camera.read()
    assert (calls["AfMode"], calls["LensPosition"]) == (0, 12.0)


def test_systemd_hears_of_readiness_and_of_life_until_the_worker_is_stuck(
    store, tmp_path, monkeypatch, capfd
):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "s"))
    monkeypatch.setattr(controls, "_PING", 0)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, running(store) as daemon:
        systemd.bind(str(tmp_path / "s"))
        systemd.settimeout(30)
        with Controls(daemon, lambda: None):
            assert {systemd.recv(99) for _ in range(3)} == {b"READY=1", b"WATCHDOG=1"}
            monkeypatch.setattr(controls, "_STUCK", 0.3)
            with daemon.station.worker.atlas_at_rest():  # the worker now waits for its lock
                systemd.settimeout(2)
                with pytest.raises(TimeoutError):
                    [systemd.recv(99) for _ in range(100)]
    assert "in _current_atlas" in capfd.readouterr().err  # where it hung, for the journal


@pytest.mark.parametrize(
    ("unit", "request_"),
    [
        ("clock", {"action": "off"}),
        ("clock", {"action": "set", "seconds": 5}),
        ("clock", {"action": "set", "seconds": "now"}),
        ("eject", {"action": "eject", "name": "../.."}),
        ("vault", []),
    ],
)
def test_a_root_unit_does_only_its_own_few_things(unit, request_):
    assert answer(unit, json.dumps(request_))["refusal"]


def test_the_doctor_advises_on_each_fault(stocked, tmp_path, monkeypatch):
    files = {
        "thermal/thermal_zone0/temp": "82100",
        "hwmon/hwmon1/name": "rpi_volt",
        "hwmon/hwmon1/in0_lcrit_alarm": "1",
        "drm/card1-DSI-1/status": "connected",
        "drm/card1-DSI-1/modes": "800x480\n640x480",
        "input/input0/properties": "2",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(health, "SYS", tmp_path)
    monkeypatch.setattr(auto_camera, "usb_cameras", list)
    monkeypatch.setattr(doctor, "_ask_daemon", lambda _: {})
    checks = {check.part: check for check in doctor.examine(stocked.folder, 0)}
    assert all(checks[part].advice for part in ("daemon", "camera", "temperature", "power"))
    assert checks["screen"] == doctor.Check("screen", "800x480, with touch")
    assert "nearest of 40 cases" in checks["search"].finding


def test_only_a_pedals_keys_and_the_camera_key_press(tmp_path, monkeypatch):
    monkeypatch.setattr(health, "SYS", tmp_path)
    monkeypatch.setattr(pedals, "INPUTS", tmp_path)
    presses, lines = [], []
    for number, (name, bits) in enumerate(
        [("FootSwitch", "ff"), ("Scope", "100000 0 0 0"), ("Keys", "ff")]
    ):
        (about := tmp_path / f"input/event{number}/device/capabilities").mkdir(parents=True)
        (about / "key").write_text(bits)
        (about.parent / "name").write_text(name)
        os.mkfifo(tmp_path / f"event{number}")
        lines.append(os.open(tmp_path / f"event{number}", os.O_RDWR))
        # Key 84 has no name.
        for key, value in (48, 1), (48, 2), (48, 0), (84, 1), (212, 1), (212, 0):
            os.write(lines[-1], struct.pack("llHHi", 0, 0, 1, key, value))
    (listener := pedals.Pedals(presses.append)).start()
    until(lambda: len(presses) >= 4)
    listener.close()
    for line in lines:
        os.close(line)
    assert Counter(presses) == {pedals.Source.PEDAL: 3, pedals.Source.SCOPE: 1}
    assert sorted(pedals.plugged_in()) == ["FootSwitch", "Scope"]


@pytest.mark.parametrize(("port", "says"), [("1-1", "appears as"), ("1-2", "does not appear")])
def test_the_doctor_says_whether_the_scopes_own_button_appears(tmp_path, monkeypatch, port, says):
    """The scope is in port 1-1. A keyboard in another port may have a camera key too."""
    event = tmp_path / f"usb/{port}/{port}:1.0/input/event3"
    (event / "device/capabilities").mkdir(parents=True)
    (event / "device/capabilities/key").write_text("100000 0 0 0")
    (event / "device/name").write_text("Acme")
    (tmp_path / "usb/1-1/1-1:1.0").mkdir(parents=True, exist_ok=True)
    links = {"input/event3": event, "video4linux/video0/device": tmp_path / "usb/1-1/1-1:1.0"}
    for name, target in (links | {"event3": event}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).symlink_to(target)
    monkeypatch.setattr(health, "SYS", tmp_path)
    monkeypatch.setattr(pedals, "INPUTS", tmp_path)
    monkeypatch.setattr(doctor, "usb_cameras", lambda: [tmp_path / "video0"])
    monkeypatch.setattr(doctor, "_ask_daemon", lambda _: {"camera": True, "steady": True})
    monkeypatch.setattr(doctor, "_folder", lambda _: [])
    checks = {check.part: check for check in doctor.examine(tmp_path, 0)}
    assert checks["scope's button"].finding.startswith(says)
