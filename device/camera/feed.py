"""One thread reads the camera all the time, so that no frame is ever an old, buffered one."""

import logging
import threading
import time
from contextlib import suppress
from typing import Self

from device.camera.cameras import Camera, Frame
from pipeline.errors import CameraError

STALE = 1.0  # seconds; an older frame is not live
_RETRY_SECONDS = 0.5
_PATIENCE = 8.0  # seconds; the longest that a read takes unless the driver hangs

logger = logging.getLogger(__name__)


class Feed:
    """Reads a camera in a thread of its own, and hands out the newest frame."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.beat = time.monotonic()  # when it last showed that the camera's driver is not hung
        self._latest: Frame | None = None
        self._arrival = threading.Condition()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._read, name="camera", daemon=True)

    def frame_after(self, moment: float, timeout: float) -> Frame:
        """Return the newest frame, once there is one that was exposed after a monotonic time."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._latest and self._latest.time > moment, timeout)
            frame = self._latest
        if frame is None or frame.time <= moment:
            raise CameraError("the camera gives no picture")
        return frame

    def gives_a_picture(self) -> bool:
        """Tell whether frames arrive and can be decoded. A damaged one now and then is no fault."""
        if not self.showing:
            return False
        start = time.monotonic()
        moment = start - STALE
        with suppress(CameraError):
            while time.monotonic() - start < STALE:
                frame = self.frame_after(moment, STALE)
                with suppress(CameraError):
                    return bool(frame.picture.image.size)
                moment = frame.time
        return False

    @property
    def showing(self) -> str | None:
        """The camera's name and resolution, or None if it gives no live picture."""
        frame = self._latest
        return frame.camera if frame and time.monotonic() - frame.time < STALE else None

    def _read(self) -> None:
        failing = False
        while not self._closing.is_set():
            frame = None
            try:
                frame = self.camera.read()
            except Exception as error:  # one bad read must not end the live view
                if not failing:
                    logger.warning("camera: %s", error, exc_info=not isinstance(error, CameraError))
            failing = frame is None
            if not self.camera.is_hung:
                self.beat = time.monotonic()
            with self._arrival:
                self._latest = frame
                self._arrival.notify_all()
            if failing:
                self._closing.wait(_RETRY_SECONDS)
        self.camera.close()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join(_PATIENCE)
