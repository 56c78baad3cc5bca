"""The scope's own button and foot pedals, which are input devices that come and go."""

import logging
import os
import re
import select
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from linuxpy.input.device import Device, EventType, Key

INPUTS = Path("/dev/input")
_PEDAL = r"foot|pedal|pcsensor"  # in its name; LESIONARY_PEDAL adds another
_LOOK_EVERY = 1.0  # seconds
_DOWN = 1

log = logging.getLogger(__name__)


def kind_of(device: Device) -> str | None:
    """A pedal sends whatever key it was set to; of any other device only the camera key counts."""
    named = os.environ.get("LESIONARY_PEDAL")
    if re.search(_PEDAL, device.name, re.IGNORECASE) or (named and named in device.name):
        return "pedal"
    return "scope" if Key.KEY_CAMERA in device.capabilities.get(EventType.KEY, ()) else None


def plugged_in() -> list[str]:
    """The names of the devices that can press."""
    names = []
    for path in INPUTS.glob("event*"):
        with suppress(OSError, ValueError), Device(path, read_write=False) as device:
            names += [device.name] if kind_of(device) else []
    return names


class Keys(threading.Thread):
    def __init__(self, pressed: Callable[[], None]) -> None:
        super().__init__(name="keys", daemon=True)
        self._pressed = pressed
        self._open: dict[Device, str] = {}
        self._seen: set[tuple[Path, int]] = set()
        self._closing = False

    def run(self) -> None:
        while not self._closing:
            self._look()
            for device in select.select(list(self._open), [], [], _LOOK_EVERY)[0]:
                try:
                    event = device.read_event().event
                except (OSError, ValueError):  # unplugged
                    del self._open[device]
                    device.close()
                    continue
                ours = self._open[device] == "pedal" or event.code == Key.KEY_CAMERA
                if ours and event.type == EventType.KEY and event.value == _DOWN:
                    self._pressed()
        for device in self._open:
            device.close()

    def _look(self) -> None:
        present = set()
        for path in INPUTS.glob("event*"):
            with suppress(OSError):  # gone, or udev has not yet made it readable
                if (identity := (path, path.stat().st_ino)) not in self._seen:
                    self._consider(path)
                present.add(identity)
        self._seen = present

    def _consider(self, path: Path) -> None:
        device = Device(path, read_write=False)
        device.open()
        try:
            if kind := kind_of(device):
                if kind == "pedal":
                    device.grab()  # or it would type into the page
                self._open[device] = kind
        except ValueError:
            log.warning("%s has keys that are not known", path.name)
        finally:
            if device not in self._open:
                device.close()

    def close(self) -> None:
        self._closing = True
