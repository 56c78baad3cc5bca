"""A camera on the Pi's ribbon cable, through picamera2, which comes from apt."""

from importlib.util import find_spec

from device.camera.cameras import Camera, Frame, Locks, Picture
from pipeline.errors import CameraError

_MOST_PIXELS = 5 * 10**6  # larger modes are too slow for a live view, and too big for a 2 GB Pi
_EXPOSURE = 100  # tenths of a millisecond: a whole period of mains flicker
_WHITE_GAINS = (1.8, 1.6)  # red and blue; calibrating on a card does the rest
_MANUAL_FOCUS = 0  # libcamera's AfModeManual
_PATIENCE = 3.0  # seconds


def ribbon_cameras() -> list[int]:
    """Return picamera2's number for each ribbon camera."""
    if find_spec("picamera2") is None:
        return []
    from picamera2 import Picamera2

    return [each["Num"] for each in Picamera2.global_camera_info() if "usb" not in each["Id"]]


class RibbonCamera(Camera):
    """A ribbon camera in its largest usable mode, with fixed exposure, white balance and focus."""

    def __init__(self, number: int) -> None:
        from picamera2 import Picamera2

        camera = self._camera = Picamera2(number)
        try:
            sizes = sorted(
                (mode["size"] for mode in camera.sensor_modes), key=lambda s: s[0] * s[1]
            )
            usable = [s for s in sizes if s[0] * s[1] <= _MOST_PIXELS * 1.01]
            size = usable[-1] if usable else sizes[0]
            # picamera2 names formats backwards: this one is red, green, blue in memory.
            main = {"size": size, "format": "BGR888"}
            camera.configure(camera.create_video_configuration(main, buffer_count=3))
            self._lens = camera.camera_controls.get("LensPosition")  # least, most and default
            self._lock()
            camera.start()
        except BaseException:
            camera.close()
            raise

    def _lock(self) -> None:
        wanted = self._applied = self.wanted
        exposure = 100 * (wanted.exposure or _EXPOSURE)
        controls = {"ExposureTime": exposure, "AnalogueGain": 1.0, "ColourGains": _WHITE_GAINS}
        if self._lens and wanted.focus is not None:
            farthest, nearest, _ = self._lens
            position = farthest + wanted.focus * (nearest - farthest)
            controls |= {"AfMode": _MANUAL_FOCUS, "LensPosition": position}
        self._camera.set_controls(controls)

    def read(self) -> Frame:
        if self._applied != self.wanted:
            self._lock()
        try:
            request = self._camera.wait(self._camera.capture_request(wait=False), timeout=_PATIENCE)
        except TimeoutError as error:
            self._camera.cancel_all_and_flush()
            raise CameraError("the ribbon camera has stalled") from error
        try:
            image, facts = request.make_array("main"), request.get_metadata()
        finally:
            request.release()
        gains = zip(facts.get("ColourGains", (0, 0)), _WHITE_GAINS, strict=True)
        self.locks = Locks(
            exposure=round(facts["ExposureTime"] / 100),
            white_balance=all(abs(a - b) < 0.05 for a, b in gains),
            can_focus=bool(self._lens),
        )
        exposed = facts["SensorTimestamp"] / 1e9 - facts["ExposureTime"] / 1e6
        picture = Picture(image, (image.shape[1], image.shape[0]))
        return Frame(picture, self._camera.camera_properties["Model"], exposed)

    def close(self) -> None:
        self._camera.close()
