"""The JPEG frames of a USB scope, which can lack their end marker or a packet of their data."""

from functools import cached_property

import cv2
import numpy as np

from device.camera.cameras import Picture
from pipeline.arrays import Image
from pipeline.codec import Decoded
from pipeline.errors import CameraError

_END = b"\xff\xd9"
_FILL = (128, 128, 128)  # what a decoder paints where it has no data
_RUN = 4  # pixels of it in a row: one block of the JPEG, decoded at a quarter of its size
_ABRUPT = 12  # levels; a real grey surface fades into its surroundings by less


class StreamedPicture(Picture):
    """A JPEG as it came down the cable."""

    @classmethod
    def of_frame(cls, data: bytes, size: tuple[int, int]) -> "StreamedPicture":
        """Make a whole file of a frame. Some cameras leave out the end marker of every frame."""
        return cls(data if data.rstrip(b"\0").endswith(_END) else data + _END, size)

    @cached_property
    def decoded(self) -> Decoded:
        """A frame that lost a packet is refused."""
        decoded = super().decoded
        if _has_gap(decoded.image):
            raise CameraError("the camera gave a damaged frame")
        return decoded


def _has_gap(image: Image) -> bool:
    """Tell whether the decoder ran out of data for part of a picture.

    It fills that part with one exact grey: the end of the picture or, if the JPEG has restart
    markers, a band anywhere. A grey card can hold that grey too, but not with an abrupt edge.
    """
    grey = cv2.inRange(image, np.array(_FILL), np.array(_FILL))
    if grey[-1, -_RUN:].all():
        return True
    runs = cv2.erode(grey, np.ones((1, _RUN), np.uint8), borderValue=0)
    if not cv2.countNonZero(runs):
        return False
    above_or_below = cv2.dilate(runs, np.ones((5, 1), np.uint8)) > 0
    return bool(np.abs(image[above_or_below].astype(int) - _FILL).max() > _ABRUPT)
