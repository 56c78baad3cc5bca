"""Whichever real camera is plugged in. After any fault it is closed, and sought again."""

from contextlib import suppress

from device.cameras import Camera, Frame
from device.ribbon_camera import RibbonCamera, ribbon_cameras
from device.usb_camera import UsbCamera, usb_cameras
from pipeline.errors import CameraError


class AutoCamera(Camera):
    def __init__(self) -> None:
        self._camera: Camera | None = None

    def read(self) -> Frame:
        try:
            camera = self._camera = self._camera or _find()
            camera.wanted_exposure = self.wanted_exposure
            frame = camera.read()
        except BaseException:
            self.close()
            raise
        self.locks = camera.locks
        return frame

    def close(self) -> None:
        camera, self._camera, self.locks = self._camera, None, None
        if camera:
            camera.close()


def _find() -> Camera:
    paths = usb_cameras()
    for path in paths:
        with suppress(CameraError):
            return UsbCamera(path)
    for number in ribbon_cameras():
        return RibbonCamera(number)
    raise CameraError("another program is using the camera" if paths else "no camera is plugged in")
