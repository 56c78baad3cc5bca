"""What the daemon knows of the touchscreen: how it is turned, and whether its page is alive."""

import os
import shutil
import time
from pathlib import Path

from device.kiosk import TURNER, News
from pipeline.errors import DeviceError

TRIAL_SECONDS = 20
_ROTATIONS = (0, 90, 180, 270)


def plain_file(data: Path, name: str) -> Path:
    """Return where a choice is kept that is needed before the disk is unlocked."""
    return Path(os.environ.get("CACHE_DIRECTORY", data), name)


class Kiosk:
    """The screen's rotation, and the count of its page's signs of life.

    A new rotation is on trial until a person keeps it. So if touch does not follow the picture, the
    screen turns back by itself.
    """

    def __init__(self, data: Path) -> None:
        self._file = plain_file(data, "rotation")
        self._tried, self._trial_ends = 0, float("-inf")
        self._beats = 0

    @property
    def rotation(self) -> int:
        """The degrees by which the screen should now be turned."""
        if time.monotonic() < self._trial_ends:
            return self._tried
        kept = self._file.read_text() if self._file.is_file() else ""
        return next((each for each in _ROTATIONS if str(each) == kept), 0)

    def turn(self) -> None:
        """Try the screen a quarter turn further."""
        if not shutil.which(TURNER):
            raise DeviceError("the screen cannot be turned until wlr-randr is installed")
        self._tried = (self.rotation + 90) % 360
        self._trial_ends = time.monotonic() + TRIAL_SECONDS

    def keep(self) -> None:
        """Keep the screen as it is now."""
        rotation = self.rotation
        with self._file.open("w") as file:
            file.write(str(rotation))
            file.flush()
            os.fsync(file.fileno())

    def beat(self) -> None:
        """Note that a page is being drawn, and has a control to tap."""
        self._beats += 1

    def news(self) -> News:
        return News(self.rotation, self._beats)
