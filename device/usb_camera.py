"""A USB scope, through OpenCV's V4L2 back end."""

import os
import time
from pathlib import Path

import cv2
import numpy as np

from device.cameras import Camera, Frame, Locks, Picture
from pipeline.arrays import Array
from pipeline.errors import CameraError

# Numbered nodes change on replugging, and a Pi has many that are no camera.
BY_ID = Path("/dev/v4l/by-id")
_MJPG = cv2.VideoWriter.fourcc(*"MJPG")
_WIDEST = 8000  # pixels; a driver answers with the nearest size that it has
_MANUAL = 1  # V4L2's number for manual exposure
_FROZEN = 3.0  # seconds of identical frames
_LONGEST_EXPOSURE = 0.25  # seconds


def usb_cameras() -> list[Path]:
    return sorted(BY_ID.glob("*-video-index0"))


class UsbCamera(Camera):
    def __init__(self, path: Path) -> None:
        os.environ.setdefault(
            "OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "3"
        )  # seconds; else a stall is 10
        self._model = path.name.removeprefix("usb-").removesuffix("-video-index0")
        video = self._video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_V4L2)
        if not video.isOpened():
            raise CameraError(f"{path.name} cannot be opened: another program may be using it")
        video.set(cv2.CAP_PROP_FOURCC, _MJPG)
        width = int(os.environ.get("LESIONARY_CAMERA_WIDTH", _WIDEST))
        video.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        video.set(cv2.CAP_PROP_FRAME_HEIGHT, width * 3 // 4)
        self._size = (
            int(video.get(cv2.CAP_PROP_FRAME_WIDTH)),
            int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)),
        )
        if int(video.get(cv2.CAP_PROP_FOURCC)) == _MJPG:
            video.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # keep the camera's own JPEG
        self._period = min(1 / max(video.get(cv2.CAP_PROP_FPS), 1), _LONGEST_EXPOSURE)
        self._previous: Array | None = None
        self._lock()

    def _lock(self) -> None:
        """`set` reports success for what a driver ignores, so everything is read back."""
        video, self._applied = self._video, self.wanted_exposure
        video.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL)
        video.set(cv2.CAP_PROP_AUTO_WB, 0)
        if self._applied:
            video.set(cv2.CAP_PROP_EXPOSURE, self._applied)
        manual = video.get(cv2.CAP_PROP_AUTO_EXPOSURE) == _MANUAL
        exposure = int(video.get(cv2.CAP_PROP_EXPOSURE)) if manual else None
        self.locks = Locks(exposure, video.get(cv2.CAP_PROP_AUTO_WB) == 0)

    def read(self) -> Frame:
        if self._applied != self.wanted_exposure:
            self._lock()
        deadline = time.monotonic() + _FROZEN
        while time.monotonic() < deadline:
            ok, data = self._video.read()
            if not ok:
                raise CameraError("the camera was unplugged, or has stalled")
            # A sensor's noise makes every true frame differ from the last.
            previous, self._previous = self._previous, data
            if previous is not None and not np.array_equal(previous, data):
                pixels = cv2.cvtColor(data, cv2.COLOR_BGR2RGB) if data.ndim == 3 else data.tobytes()
                return Frame(Picture(pixels, self._size), self._model, self._exposed())
        raise CameraError("the camera's picture is frozen")

    def _exposed(self) -> float:
        """The driver stamps a frame as it arrives, which is up to a period after its exposure."""
        now, stamp = time.monotonic(), self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        buffered = 4 * self._period  # for a driver whose clock is not the system's
        return (stamp if 0 <= now - stamp < 3600 and stamp else now - buffered) - self._period

    def close(self) -> None:
        self._video.release()
