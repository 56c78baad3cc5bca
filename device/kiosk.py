"""The program that cage runs: it starts Chromium, turns the screen, and watches over both.

It ends as soon as the screen is of no use. cage then ends too, and systemd starts both afresh.
It runs as a script from the package's own files, so it imports only the standard library.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

TURNER = "wlr-randr"
CONNECTORS = Path("/sys/class/drm")
ROTATION = Path("/run/lesionary-kiosk/rotation")  # a change of it has udev turn touch
# For each rotation, libinput's matrix from a place on the panel to that place in the picture.
_MATRICES = {"90": "0 -1 1 1 0 0", "180": "-1 0 1 0 -1 1", "270": "0 1 0 -1 0 1"}
_PORT = 8750
_LOOK_EVERY = 1.0  # seconds
_STARTING, _SILENCE = 180.0, 30.0  # seconds to a page's first sign of life, and between two


@dataclass(frozen=True)
class News:
    """What the daemon tells the kiosk."""

    rotation: int  # degrees
    beats: int  # rises every few seconds, while one of its pages is drawn and has a control


def touchscreen() -> str | None:
    """Return the name of the screen's connector, such as "DSI-1". A built-in panel comes first."""
    names = [
        status.parent.name.partition("-")[2]
        for status in CONNECTORS.glob("card*-*/status")
        if status.read_text().strip() == "connected"
    ]
    return min(names, key=lambda name: (not name.startswith(("DSI", "DPI")), name), default=None)


def touch_setting() -> str:
    """Return the line that tells udev how touch is turned. It is empty if the screen is not."""
    with suppress(OSError, ValueError, KeyError), ROTATION.open() as file:
        return f"LIBINPUT_CALIBRATION_MATRIX={_MATRICES[file.read(3)]}"
    return ""


def ask_daemon(port: int) -> News | None:
    """Return None if the daemon is not running, or is a version that has nothing to tell."""
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as line:
            line.request("GET", "/kiosk/news.json")
            return News(**json.load(line.getresponse()))
    except (OSError, ValueError, TypeError, HTTPException):
        return None


def supervise(command: Sequence[str], port: int = _PORT) -> str:
    """Run the browser until the screen is of no use, and return why it is not."""
    browser = subprocess.Popen(command, start_new_session=True)
    try:
        return _watch(browser, port)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(browser.pid, signal.SIGKILL)  # one that hangs would not heed a request
        browser.wait()


def _watch(browser: subprocess.Popen[bytes], port: int) -> str:
    screen, rotation, beats = touchscreen(), None, None
    deadline = time.monotonic() + _STARTING
    while browser.poll() is None:
        if touchscreen() != screen:  # Chromium may then leave the full screen
            return "the screen was plugged in or out"
        if news := ask_daemon(port):
            if screen and news.rotation != rotation:
                rotation = news.rotation
                _turn(screen, rotation)
            if beats is not None and news.beats > beats:
                deadline = time.monotonic() + _SILENCE
            beats = news.beats
        else:  # a new browser would do no better
            deadline = max(deadline, time.monotonic() + _SILENCE)
        if time.monotonic() > deadline:
            return "no page of Lesionary's is on the screen"
        time.sleep(_LOOK_EVERY)
    return f"the browser ended with status {browser.returncode}"


def _turn(screen: str, rotation: int) -> None:
    command = [TURNER, "--output", screen, "--transform", str(rotation or "normal")]
    try:
        subprocess.run(command, check=True, timeout=_SILENCE)
        ROTATION.write_text(str(rotation))
    except (OSError, subprocess.SubprocessError) as error:  # a sideways page is better than none
        print(f"the screen cannot be turned: {error}", file=sys.stderr)


if __name__ == "__main__":
    if sys.argv[1:] == ["--touch-matrix"]:
        print(touch_setting())
    else:
        sys.exit(supervise(sys.argv[1:]))
