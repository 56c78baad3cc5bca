"""A USB scope, through OpenCV's V4L2 back end."""

import math
import os
import time
from pathlib import Path

import cv2
import numpy as np

from device.camera.cameras import Camera, Frame, Locks, Picture, Wanted
from device.camera.mjpg import StreamedPicture
from device.camera.modes import MJPG, choose_modes, list_modes
from pipeline.arrays import Array
from pipeline.errors import CameraError

# Numbered nodes change on replugging, and a Pi has many that are no camera.
BY_ID = Path("/dev/v4l/by-id")
_MANUAL = 1  # V4L2's number for manual exposure
_FROZEN = 3.0  # seconds of identical frames


def usb_cameras() -> list[Path]:
    """Return the device file of each USB camera."""
    return sorted(BY_ID.glob("*-video-index0"))


def _focus_range(path: Path) -> range | None:
    """Return the positions that the camera's lens can be set to, or None if it is fixed."""
    from linuxpy.video.device import ControlID, Device

    with Device(path) as camera:
        for control in camera.info.controls:
            if control.id == ControlID.FOCUS_ABSOLUTE and control.maximum > control.minimum:
                return range(control.minimum, control.maximum + 1, control.step or 1)
    return None


class UsbCamera(Camera):
    """A USB scope, with its exposure, white balance and focus fixed if it allows that."""

    def __init__(self, path: Path, failures: int = 0) -> None:
        """Open it in its best mode, or in a smaller one for each failure."""
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "5")  # seconds; by default 10
        self._model = path.name.removeprefix("usb-").removesuffix("-video-index0")
        widest = float(os.environ.get("LESIONARY_CAMERA_WIDTH", math.inf))
        try:
            modes, self._lens = choose_modes(list_modes(path), widest), _focus_range(path)
        except OSError as error:
            raise CameraError(f"{path.name} does not answer: {error.strerror}") from error
        if not modes:
            raise CameraError(f"{path.name} offers no kind of picture that can be read")
        mode = modes[failures % len(modes)]
        video = self._video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_V4L2)
        if not video.isOpened():
            raise CameraError(f"{path.name} cannot be opened: another program may be using it")
        video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*mode.format))
        video.set(cv2.CAP_PROP_FRAME_WIDTH, mode.width)
        video.set(cv2.CAP_PROP_FRAME_HEIGHT, mode.height)
        video.set(cv2.CAP_PROP_FPS, math.ceil(mode.rate))  # last: each size has its own rates
        # A driver may answer with something else than it was asked for.
        rate = video.get(cv2.CAP_PROP_FPS)
        self._period = 1 / (rate if rate > 0 else mode.rate)
        self._size = (
            int(video.get(cv2.CAP_PROP_FRAME_WIDTH)),
            int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)),
        )
        if int(video.get(cv2.CAP_PROP_FOURCC)) == cv2.VideoWriter.fourcc(*MJPG):
            video.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # keep the camera's own JPEG
        self._previous: Array | None = None
        self._applied: Wanted | None = None

    def _lock(self) -> None:
        """Fix what the camera would adjust by itself, and read it back, as it may not obey."""
        video = self._video
        wanted = self._applied = self.wanted
        video.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL)
        video.set(cv2.CAP_PROP_AUTO_WB, 0)
        if wanted.exposure:
            video.set(cv2.CAP_PROP_EXPOSURE, wanted.exposure)
        if self._lens:  # with no way to set the lens, only its autofocus can make it sharp
            video.set(cv2.CAP_PROP_AUTOFOCUS, 0)
            if wanted.focus is not None:
                position = self._lens[round(wanted.focus * (len(self._lens) - 1))]
                video.set(cv2.CAP_PROP_FOCUS, position)
        manual = video.get(cv2.CAP_PROP_AUTO_EXPOSURE) == _MANUAL
        self.locks = Locks(
            exposure=int(video.get(cv2.CAP_PROP_EXPOSURE)) if manual else None,
            white_balance=video.get(cv2.CAP_PROP_AUTO_WB) == 0,
            can_focus=bool(self._lens),
            autofocus=video.get(cv2.CAP_PROP_AUTOFOCUS) > 0,
        )

    def read(self) -> Frame:
        if self._previous is None:  # some cameras forget their settings as they start streaming
            self._previous = self._next()
        if self._applied != self.wanted:
            self._lock()
        deadline = time.monotonic() + _FROZEN
        while time.monotonic() < deadline:
            previous, data = self._previous, self._next()
            self._previous = data
            if not np.array_equal(previous, data):  # noise makes every true frame differ
                if data.ndim == 3:
                    picture = Picture(cv2.cvtColor(data, cv2.COLOR_BGR2RGB), self._size)
                else:
                    picture = StreamedPicture.of_frame(data.tobytes(), self._size)
                return Frame(picture, self._model, self._exposed())
        raise CameraError("the camera's picture is frozen")

    def _next(self) -> Array:
        ok, data = self._video.read()
        if not ok:
            raise CameraError("the camera was unplugged, or has stalled")
        return data

    def _exposed(self) -> float:
        """Return a monotonic time no later than the start of the last frame's exposure.

        The driver stamps a frame as it arrives, which is up to one period after its exposure.
        """
        now, stamp = time.monotonic(), self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        buffered = 4 * self._period  # for a driver whose clock is not the system's
        return (stamp if 0 <= now - stamp < 3600 and stamp else now - buffered) - self._period

    def close(self) -> None:
        self._video.release()
