"""The scope's own button and foot pedals, which are input devices that come and go."""

import os
import re
import select
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

from device import health

if TYPE_CHECKING:
    from linuxpy.input.device import Device

INPUTS = Path("/dev/input")
_PEDAL = r"foot|pedal|pcsensor"  # in its name; LESIONARY_PEDAL adds another
_LOOK_EVERY = 1.0  # seconds
_KEY_CAMERA = 212  # the kernel's code for the key that a scope's button sends
_DOWN = 1  # a key event's value; 0 is a release, and 2 a repeat


class Source(Enum):
    """Where a press came from."""

    BUTTON = auto()  # the one on the Pi's header
    PEDAL = auto()
    SCOPE = auto()


@dataclass(frozen=True)
class _Switch:
    """An input device that can take a photograph."""

    path: Path
    name: str
    is_pedal: bool  # a pedal sends whatever key it was set to, so all of its keys count


def _switches() -> list[_Switch]:
    """Find pedals and scopes from what the kernel lists, so that no keyboard is ever opened."""
    found = []
    named = os.environ.get("LESIONARY_PEDAL")
    for path in INPUTS.glob("event*"):
        about = health.SYS / "input" / path.name / "device"
        with suppress(OSError):  # just unplugged
            name = (about / "name").read_text(errors="replace").strip()
            is_pedal = bool(re.search(_PEDAL, name, re.IGNORECASE) or (named and named in name))
            if is_pedal or _has_camera_key((about / "capabilities/key").read_text()):
                found.append(_Switch(path, name, is_pedal))
    return found


def _has_camera_key(bitmap: str) -> bool:
    """The kernel writes a device's keys as 64-bit words in hexadecimal, the highest first."""
    keys = int("".join(word.zfill(16) for word in bitmap.split()), 16)
    return bool(keys >> _KEY_CAMERA & 1)


def plugged_in() -> list[str]:
    """Return the names of the devices that can take a photograph."""
    return [switch.name for switch in _switches()]


def has_button(camera: Path) -> bool:
    """Tell whether the USB scope with this device file has a button that Linux can hear.

    Many scopes have a button that never appears as an input device.
    """
    interface = health.SYS / "video4linux" / camera.resolve().name / "device"
    scope = interface.resolve().parent
    places = ((health.SYS / "input" / each.path.name).resolve() for each in _switches())
    return any(place.is_relative_to(scope) for place in places)


class Pedals(threading.Thread):
    """The thread that listens to every pedal and scope button, and calls `pressed` for a press."""

    def __init__(self, pressed: Callable[[Source], None]) -> None:
        super().__init__(name="pedals", daemon=True)
        self._pressed = pressed
        self._open: dict[Device, _Switch] = {}
        self._closing = os.eventfd(0)  # readable once `close` is called

    def run(self) -> None:
        while True:
            for switch in _switches():
                if switch not in self._open.values():
                    with suppress(OSError):  # gone, or udev has not yet made it readable
                        self._listen_to(switch)
            readable, _, _ = select.select([self._closing, *self._open], [], [], _LOOK_EVERY)
            if self._closing in readable:
                break
            for device in readable:
                self._read(device)
        for device in self._open:
            device.close()

    def _listen_to(self, switch: _Switch) -> None:
        from linuxpy.input.device import Device  # slow to load, and most starts never need it

        device = Device(switch.path, read_write=False)
        device.open()
        self._open[device] = switch
        if switch.is_pedal:
            device.grab()  # or the pedal would type into the page

    def _read(self, device: "Device") -> None:
        from linuxpy.input.device import EventType

        try:
            event = device.read_event()
        except (OSError, ValueError):  # unplugged
            del self._open[device]
            device.close()
            return
        with suppress(ValueError):  # linuxpy has no name for this event or key
            is_key_down = event.type == EventType.KEY and event.value == _DOWN
            if is_key_down and self._open[device].is_pedal:
                self._pressed(Source.PEDAL)
            elif is_key_down and event.code == _KEY_CAMERA:
                self._pressed(Source.SCOPE)

    def close(self) -> None:
        """Stop listening. No press is reported after this returns."""
        os.eventfd_write(self._closing, 1)
        self.join()
        os.close(self._closing)
