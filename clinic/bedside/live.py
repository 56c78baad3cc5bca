"""The live view, with its hints, and the choice of the frame that a press keeps."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from device.camera.cameras import Frame
from device.camera.feed import STALE, Feed
from pipeline.clean.field import find_view
from pipeline.codec import encode_jpeg
from pipeline.errors import CameraError
from pipeline.names import Fault
from pipeline.quality import detail, find_faults
from pipeline.regions import fit_within

BURST = 0.1  # seconds after a press in which the sharpest frame is sought
_CLEARLY_SHARPER = 1.02  # times the best score so far; less is the sensor's noise
_FRAME_WAIT = 2.0  # seconds; a later frame may no longer show what was aimed at
_HINT_EVERY = 0.4  # seconds
_SCREEN_SIDE = 800  # pixels


@dataclass(frozen=True)
class Glimpse:
    """One frame of the live view, with hints on how to improve the picture."""

    jpeg: bytes
    time: float  # to pass as `after` for the next
    hints: list[Fault]


class LiveView:
    """Turns the camera's frames into the live view, and picks the one that a press keeps."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._hints: tuple[float, list[Fault]] = (float("-inf"), [])

    @property
    def camera(self) -> str | None:
        """The camera's name and resolution, or None if it gives no picture."""
        return self._feed.showing

    def glimpse(self, after: float) -> Glimpse:
        """Return the newest frame that is later than `after`, the time of the previous glimpse."""
        moment = time.monotonic()
        frame = self._feed.frame_after(min(max(moment - STALE, after), moment), STALE)
        if moment - self._hints[0] > _HINT_EVERY:
            view = find_view(frame.picture.image)
            self._hints = (moment, find_faults(view.image, view.field))
        jpeg = encode_jpeg(fit_within(frame.picture.image, _SCREEN_SIDE), quality=75)
        return Glimpse(jpeg, frame.time, self._hints[1])

    def sharpest_after(
        self, moment: float | None = None, best_so_far: Callable[[Frame], None] = lambda _: None
    ) -> Frame:
        """Return the sharpest frame of the short burst after a monotonic time, or after now.

        A finger on the button shakes the scope, so the first frame is seldom the best.
        `best_so_far` is told of each frame that takes the lead, so that work can begin on it.
        """
        moment = moment or time.monotonic()
        frame, best, to_beat = self._feed.frame_after(moment, _FRAME_WAIT), None, -1.0
        with suppress(CameraError):
            while True:
                with suppress(CameraError):  # a damaged frame
                    if (score := detail(frame.picture.image)) > to_beat:
                        best, to_beat = frame, score * _CLEARLY_SHARPER
                        best_so_far(frame)
                left = moment + (BURST if best else _FRAME_WAIT) - time.monotonic()
                if left <= 0:
                    break
                frame = self._feed.frame_after(frame.time, left)
        if best is None:
            raise CameraError("the camera gives only damaged frames")
        return best
