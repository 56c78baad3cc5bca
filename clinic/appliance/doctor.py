"""Check each part of the appliance, and say what to do about a fault."""

import json
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any

from clinic.appliance.self_test import sample_file, self_test
from clinic.atlas.search import search
from clinic.atlas.signatures import load_atlas
from clinic.atlas.weights import current
from clinic.common.status import days_of_disk
from clinic.records.alerts import DISK_DAYS
from device import health, pedals
from device.camera.auto_camera import AutoCamera
from device.camera.feed import Feed
from device.panel import BUTTON_PIN, header_chip
from pipeline.analysis import analyse
from pipeline.errors import CameraError, LesionaryError
from pipeline.network.model import load_model
from store.db.data_folder import STORE
from store.db.database import Store
from store.db.queries.audit import latest_event_time

NO_SENSOR = "no sensor"
_CAMERA_STARTS = 3.0  # seconds
_SLOW = 0.7  # seconds; the frame and the screen need the rest of one
_WRITTEN = datetime(2027, 1, 1, tzinfo=UTC)  # no true date is earlier than this program


@dataclass(frozen=True)
class Check:
    """What was found about one part of the appliance."""

    part: str
    finding: str
    advice: str | None = None  # only for a fault


def _check(part: str, finding: str, fine: object, advice: str) -> Check:
    return Check(part, finding, None if fine else advice)


def examine(data: Path, port: int) -> list[Check]:
    """Check every part. `port` is where the daemon listens, if it is running."""
    daemon = _ask_daemon(port)
    state = "not running"
    if daemon:
        state = "running" if daemon.get("unlocked") else "locked"
    advice = "Start it, and read its log: journalctl -u lesionary"
    running = _check("daemon", state, daemon.get("status") == "ok", advice)
    # Heat and power come last, once the search has loaded them.
    return [running, check_camera(daemon), _button(), _screen(), *_store(data), *_board()]


def _store(data: Path) -> list[Check]:
    try:
        if not (data / STORE).exists():
            advice = "Unlock the device, or finish its first start, on the touchscreen."
            return [Check("disk", f"no store in {data}", advice), _clock(None), check_kernels()]
        with Store(data, simulated=None) as store:
            return [
                _disk(store),
                _clock(latest_event_time(store)),
                _speed(store),
            ]
    except (LesionaryError, OSError) as error:
        return [Check("disk", str(error), "Run 'lesionary verify', and check the disk's cable.")]


def _ask_daemon(port: int) -> dict[str, Any]:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as line:
            line.request("GET", "/healthz")
            return dict(json.load(line.getresponse()))
    except (OSError, ValueError, TypeError, HTTPException):
        return {}


def check_camera(daemon: dict[str, Any]) -> Check:
    """Check that a frame decodes. `daemon` is its health, or empty if it is not running."""
    if daemon:  # it holds the camera, which a second program cannot open
        finding: str | None = "gives a picture" if daemon["camera"] else ""
        steady = daemon["steady"]
    else:
        with Feed(AutoCamera()) as feed:
            with suppress(CameraError):
                feed.frame_after(0, _CAMERA_STARTS)
            finding = feed.showing if feed.gives_a_picture() else ""
            steady = feed.camera.is_steady
    if not finding:
        return Check(
            "camera", "no picture", "Plug the scope straight into the Pi, or reseat its ribbon."
        )
    return _check(
        "camera", finding, steady, "Its exposure, white or focus stays automatic: prefer another."
    )


def _button() -> Check:
    found = pedals.plugged_in()
    if header_chip() is not None:
        found.append(f"GPIO {BUTTON_PIN}, untested")
    advice = (
        "Install python3-lgpio and wire the button, or plug in a pedal; the screen's button works."
    )
    return _check("button", ", ".join(found) or "none", found, advice)


def _screen() -> Check:
    modes, touch = health.screens(), health.has_touch()
    finding = f"{', '.join(modes) or 'none'}, {'with' if touch else 'no'} touch"
    return _check(
        "screen", finding, modes and touch, "Check the screen's video, touch and power cables."
    )


def _board() -> list[Check]:
    degrees, sagging = health.temperature(), health.under_voltage()
    heat = NO_SENSOR if degrees is None else f"{degrees:.0f} °C"
    power = {None: NO_SENSOR, True: "under-voltage", False: "steady"}[sagging]
    return [
        _check(
            "temperature",
            heat,
            (degrees or 0) < health.HOT,
            "Fit a heat sink or fan, and clear the vents.",
        ),
        _check(
            "power",
            power,
            not sagging,
            "Use the official power supply, and a powered hub for the scope.",
        ),
    ]


def _disk(store: Store) -> Check:
    days = days_of_disk(store)
    finding = f"{store.free_bytes() / 1e9:.1f} GB free, about {days:,} days at this pace"
    return _check(
        "disk", finding, days >= DISK_DAYS, "Sync a stick, and restore from it onto a larger SSD."
    )


def _clock(latest: str | None) -> Check:
    now = datetime.now(UTC)
    earliest = max(_WRITTEN, datetime.fromisoformat(latest) - timedelta(1)) if latest else _WRITTEN
    advice = "It is earlier than this program or the latest record: set it under Device, Date."
    return _check("clock", f"{now.astimezone():%Y-%m-%d %H:%M %Z}", now >= earliest, advice)


def check_kernels() -> Check:
    """Time an analysis of a simulated lesion, which needs no store."""
    return Check(
        "search", f"{self_test(load_model()) * 1e3:.0f} ms from a 1080p file to its signature"
    )


def _speed(store: Store) -> Check:
    atlas, file = load_atlas(store), sample_file()
    if not atlas.size:
        return Check("search", check_kernels().finding, "The atlas is empty: load a starter stick.")
    times = []
    for _ in range(4):
        start = time.perf_counter()
        search(atlas, analyse(file, atlas.model).signature, current(store, atlas.model))
        times.append(time.perf_counter() - start)
    finding = f"{min(times) * 1e3:.0f} ms from a 1080p file to the nearest of {atlas.size:,} cases"
    return _check("search", finding, min(times) < _SLOW, "Check heat and power, or use a Pi 5.")
