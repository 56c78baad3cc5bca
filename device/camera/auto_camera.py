"""Whichever real camera is plugged in. After any fault it is closed, and sought again."""

import threading

from device.camera.cameras import Camera, Frame
from device.camera.ribbon_camera import RibbonCamera, ribbon_cameras
from device.camera.usb_camera import UsbCamera, usb_cameras
from pipeline.errors import CameraError

_CLOSING = 1.0  # seconds that are waited for a camera to close


class AutoCamera(Camera):
    """The first USB or ribbon camera that works. After a fault, the next read looks again."""

    def __init__(self) -> None:
        self._camera: Camera | None = None
        self._failures = 0  # in a row, before any frame: the cable may not carry the largest mode
        self._closers: list[threading.Thread] = []

    @property
    def is_hung(self) -> bool:
        return self._camera is None and any(each.is_alive() for each in self._closers)

    def read(self) -> Frame:
        camera = self._camera = self._camera or self._find()
        camera.wanted = self.wanted
        try:
            frame = camera.read()
        except BaseException:
            self._failures = 0 if camera.locks else self._failures + 1
            self.close()
            raise
        finally:  # a wrong exposure can give blank frames, and must then still be adjustable
            self.locks = camera.locks or self.locks
        return frame

    def close(self) -> None:
        """Close the camera in a thread of its own, as the driver of a faulty one can block."""
        camera, self._camera = self._camera, None
        if camera:
            closer = threading.Thread(target=camera.close, name="camera closing", daemon=True)
            closer.start()
            closer.join(_CLOSING)
            self._closers = [each for each in (*self._closers, closer) if each.is_alive()]

    def _find(self) -> Camera:
        refusal = CameraError("no camera is plugged in")
        for path in usb_cameras():
            try:
                return UsbCamera(path, self._failures // 2)
            except CameraError as error:
                refusal = error
        self._failures, self.locks = 0, None
        for number in ribbon_cameras():
            return RibbonCamera(number)
        raise refusal
