"""Check each part of the appliance, and say what to do about a fault."""

import json
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from clinic.appliance.checks.self_test import sample_file, self_test
from clinic.appliance.device_status import disk_room
from clinic.atlas.signatures import load_atlas
from clinic.atlas.weights import current
from clinic.bedside.station import Station
from clinic.common.status import days_of_disk
from clinic.neighbours.search import search
from clinic.records.alerts import DISK_DAYS
from device import health, pedals
from device.camera.auto_camera import AutoCamera
from device.camera.feed import Feed
from device.camera.usb_camera import usb_cameras
from device.panel import BUTTON_PIN, header_chip
from pipeline.analysis import analyse
from pipeline.errors import CameraError, LesionaryError
from pipeline.network.model import load_model
from pipeline.text import Text
from store.atlas.atlas import Atlas
from store.db.data_folder import STORE
from store.db.database import Store
from store.db.queries.audit import latest_event_time

NO_SENSOR = Text("no sensor")
TOO_SLOW = Text("Check heat and power, or use a Pi 5.")
CHECK_THE_SCOPE = Text("Plug the scope straight into the Pi, or reseat its ribbon.")
_CAMERA_STARTS = 3.0  # seconds
_SLOW = 0.7  # seconds; the frame and the screen need the rest of one
_WRITTEN = datetime(2027, 1, 1, tzinfo=UTC)  # no true date is earlier than this program


@dataclass(frozen=True)
class Check:
    """What was found about one part of the appliance."""

    part: str
    finding: str
    advice: str | None = None  # only for a fault

    @property
    def is_fault(self) -> bool:
        return self.advice is not None


def _check(part: str, finding: str, fine: object, advice: str) -> Check:
    return Check(part, finding, None if fine else advice)


def examine(data: Path, port: int) -> list[Check]:
    """Check every part, from outside the daemon. `port` is where that listens, if it is running."""
    daemon = _ask_daemon(port)
    state = "not running"
    if daemon:
        state = "running" if daemon.get("unlocked") else "locked"
    advice = "Start it, and read its log: journalctl -u lesionary"
    running = _check("daemon", state, daemon.get("status") == "ok", advice)
    # Heat and power come last, once the search has loaded them.
    return [running, *_attached(daemon), *_folder(data), *_board()]


def examine_station(station: Station, daemon: dict[str, bool]) -> list[Check]:
    """Check every part, from inside the daemon. `daemon` is its health."""
    with station.worker.atlas_at_rest() as atlas:
        stored = _store(station.store, atlas)
    return [*_attached(daemon), *stored, *_board()]


def _attached(daemon: dict[str, Any]) -> list[Check]:
    return [check_camera(daemon), *_scope_button(), _button(), _screen()]


def _folder(data: Path) -> list[Check]:
    try:
        if not (data / STORE).exists():
            advice = "Unlock the device, or finish its first start, on the touchscreen."
            return [Check("disk", f"no store in {data}", advice), _clock(None), check_kernels()]
        with Store(data, simulated=None) as store:
            return _store(store, load_atlas(store))
    except (LesionaryError, OSError) as error:
        return [Check("disk", str(error), "Run 'lesionary verify', and check the disk's cable.")]


def _store(store: Store, atlas: Atlas | None) -> list[Check]:
    return [_disk(store), _clock(latest_event_time(store)), _speed(store, atlas)]


def _ask_daemon(port: int) -> dict[str, Any]:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as line:
            line.request("GET", "/healthz")
            return dict(json.load(line.getresponse()))
    except (OSError, ValueError, TypeError, HTTPException):
        return {}


def check_camera(daemon: dict[str, Any]) -> Check:
    """Check that a frame decodes. `daemon` is its health, or empty if it is not running."""
    finding: str | None
    if daemon:  # it holds the camera, which a second program cannot open
        finding, steady = Text("gives a picture") if daemon["camera"] else None, daemon["steady"]
    else:
        with Feed(AutoCamera()) as feed:
            with suppress(CameraError):
                feed.frame_after(0, _CAMERA_STARTS)
            finding = feed.showing if feed.gives_a_picture() else None
            steady = feed.camera.is_steady
    if not finding:
        return Check(Text("camera"), Text("no picture"), CHECK_THE_SCOPE)
    advice = Text("Its exposure, white balance or focus stays automatic: prefer another.")
    return _check(Text("camera"), finding, steady, advice)


def _scope_button() -> list[Check]:
    """Say whether a USB scope's own button can work. It is no fault if it cannot."""
    if not (cameras := usb_cameras()):
        return []
    finding = Text("does not appear as an input device, so it cannot take photographs")
    if pedals.has_button(cameras[0]):
        finding = Text("appears as an input device")
    return [Check(Text("scope's button"), finding)]


def _button() -> Check:
    found = pedals.plugged_in()
    if header_chip() is not None:
        found.append(f"GPIO {BUTTON_PIN}")
    finding = Text("found, but not pressed: %(names)s", names=", ".join(found))
    advice = Text(
        "Install python3-lgpio and wire the button, or plug in a pedal; the screen's button works."
    )
    return _check(Text("button"), finding if found else Text("none found"), found, advice)


def _screen() -> Check:
    modes, touch = ", ".join(health.screens()), health.has_touch()
    if not modes:
        finding = Text("none found")
    elif touch:
        finding = Text("%(modes)s, with touch", modes=modes)
    else:
        finding = Text("%(modes)s, no touch", modes=modes)
    advice = Text("Check the screen's video, touch and power cables.")
    return _check(Text("screen"), finding, modes and touch, advice)


def _board() -> list[Check]:
    degrees, sagging = health.temperature(), health.under_voltage()
    heat = NO_SENSOR if degrees is None else f"{degrees:.0f} °C"
    power = {None: NO_SENSOR, True: Text("under-voltage"), False: Text("steady")}[sagging]
    cooling = Text("Fit a heat sink or fan, and clear the vents.")
    supply = Text("Use the official power supply, and a powered hub for the scope.")
    return [
        _check(Text("temperature"), heat, (degrees or 0) < health.HOT, cooling),
        _check(Text("power"), power, not sagging, supply),
    ]


def _disk(store: Store) -> Check:
    days = days_of_disk(store)
    advice = Text("Sync a stick, and restore from it onto a larger SSD.")
    return _check(Text("disk"), disk_room(store.free_bytes(), days), days >= DISK_DAYS, advice)


def _clock(latest: str | None) -> Check:
    now = datetime.now(UTC)
    earliest = max(_WRITTEN, datetime.fromisoformat(latest) - timedelta(1)) if latest else _WRITTEN
    advice = Text(
        "It is earlier than this program or the latest record: set it under Device, Date."
    )
    return _check(Text("clock"), f"{now.astimezone():%Y-%m-%d %H:%M %Z}", now >= earliest, advice)


def check_kernels() -> Check:
    """Time an analysis of a simulated lesion, which needs no store."""
    milliseconds = round(self_test(load_model()) * 1e3)
    finding = Text("%(time)s ms from a 1080p file to its signature", time=milliseconds)
    return Check(Text("search"), finding)


def _speed(store: Store, atlas: Atlas | None) -> Check:
    if atlas is None:
        advice = Text("Check again once the atlas is ready.")
        return Check(Text("search"), Text("the atlas is being prepared"), advice)
    if not atlas.size:
        advice = Text("The atlas is empty: load a starter stick.")
        return Check(Text("search"), check_kernels().finding, advice)
    file, times = sample_file(), []
    for _ in range(4):
        start = time.perf_counter()
        search(atlas, analyse(file, atlas.model).signature, current(store, atlas.model))
        times.append(time.perf_counter() - start)
    finding = Text(
        "%(time)s ms from a 1080p file to the nearest of %(count)s cases",
        time=round(min(times) * 1e3),
        count=atlas.size,
    )
    return _check(Text("search"), finding, min(times) < _SLOW, TOO_SLOW)
