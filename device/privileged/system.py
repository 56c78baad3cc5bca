"""The clock, unmounting a stick, and switching off."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from device.privileged import RefusalError, run

STICKS = Path("/run/lesionary-sticks")


def set_clock(seconds: float) -> None:
    if not 946_684_800 <= seconds < 4_102_444_800:  # the years 2000 to 2099
        raise RefusalError("that date is out of range")
    time.clock_settime(time.CLOCK_REALTIME, seconds)
    # Whichever of them this system has carries the time over to the next start.
    for command in ("hwclock", "--systohc"), ("fake-hwclock", "save", "force"):
        if shutil.which(command[0]):
            with suppress(RefusalError):
                run(*command)


def mounted_stick(name: str) -> Path:
    for path in STICKS.iterdir():
        if path.name == name and os.path.ismount(path):
            return path
    raise RefusalError("there is no such stick")


def eject(name: str) -> None:
    run("systemd-mount", "--umount", mounted_stick(name))


def power_off() -> None:
    run("systemctl", "--no-block", "poweroff")
