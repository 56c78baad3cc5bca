"""What the kernel says of the hardware, and what the daemon says to systemd."""

import os
import socket
from contextlib import suppress
from pathlib import Path

SYS = Path("/sys/class")
HOT = 75  # degrees Celsius; a Pi slows down at 80


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text().strip()
    return ""


def boot_id() -> str:
    """Return a text that is different after each start of the computer."""
    return _read(Path("/proc/sys/kernel/random/boot_id"))


def board() -> str:
    """Return the computer's model, such as "Raspberry Pi 4 Model B Rev 1.5", or its processor."""
    return _read(Path("/proc/device-tree/model")).rstrip("\0") or os.uname().machine


def temperature() -> float | None:
    """Return the processor's temperature in degrees Celsius, or None with no sensor."""
    reading = _read(SYS / "thermal/thermal_zone0/temp")
    return int(reading) / 1000 if reading else None


def under_voltage() -> bool | None:
    """Return whether a Pi's supply is too weak, or None on another computer."""
    for sensor in SYS.glob("hwmon/*"):
        if _read(sensor / "name") == "rpi_volt":
            return _read(sensor / "in0_lcrit_alarm") == "1"
    return None


def screens() -> list[str]:
    """Return the best mode of each connected screen, such as "800x480"."""
    connected = (each for each in SYS.glob("drm/*") if _read(each / "status") == "connected")
    return [_read(each / "modes").partition("\n")[0] for each in connected]


def has_touch() -> bool:
    direct = 2  # the kernel's INPUT_PROP_DIRECT
    return any(int(_read(each) or "0", 16) & direct for each in SYS.glob("input/*/properties"))


def tell_systemd(message: str) -> None:
    """Send a notification such as "READY=1", if systemd started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
            line.sendto(
                message.encode(), address.replace("@", "\0", 1) if address[0] == "@" else address
            )
