"""An image file made ready for analysis: its field of view, cleaned, and crops of that."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pipeline.arrays import Image, Mask, as_bytes
from pipeline.clean.field import WORKING_SIDE, find_view
from pipeline.clean.hair import find_hair
from pipeline.clean.inpaint import paint_over
from pipeline.codec import Decoded, decode
from pipeline.network.inputs import Crop, Square, balance, cut_out, skin_gains, square_around

_DETAIL_ENOUGH = 0.8  # of a crop's pixels a side; with fewer, a large file is decoded again


def decode_for_analysis(file: bytes) -> Decoded:
    """Decode a file at no more than the size that an analysis begins with."""
    return decode(file, min_side=WORKING_SIDE)


class Photograph:
    """A decoded file. `view` is its field of view, and `cleaned` is that image without its hair."""

    def __init__(
        self, file: bytes, white: Sequence[float] | None = None, decoded: Decoded | None = None
    ) -> None:
        """Give `decoded` if the file has been through `decode_for_analysis` already."""
        self._file, self._white = file, white
        decoded = decoded or decode_for_analysis(file)
        self.size, self._frame = decoded.size, decoded.image
        view = find_view(self._frame)
        self.view = replace(view, image=with_white(view.image, white))
        self._hair = find_hair(self.view.image)
        self.cleaned = paint_over(self.view.image, self._hair)

    def crop(self, mask: Mask, side: int) -> Crop:
        """The network's picture of the lesion with this mask, `side` pixels a side."""
        square, size = square_around(as_bytes(mask)), self.view.size

        def cut_mask(whole: Mask) -> Image:
            return cv2.warpAffine(whole * np.uint8(255), square.onto(side), (side, side))

        image = cut_out(self.cleaned, square, side, size)
        if square.side < side and (detailed := self._in_more_detail(square, side)) is not None:
            sharp = with_white(cut_out(detailed, square, side, size), self._white)
            image = cv2.copyTo(image, cut_mask(self._hair), sharp)  # hair stays painted over
        gains = skin_gains(self.cleaned, self.view.field)
        image = balance(image, cut_mask(self.view.field) == 255, gains)
        return Crop(image, cut_mask(mask)).settled()

    def _in_more_detail(self, square: Square, side: int) -> Image | None:
        """The view at more than the working size, for a small lesion, if the file allows."""
        detailed = self.view.crop(self._frame)
        shortfall = _DETAIL_ENOUGH * side / (square.side * detailed.shape[1] / self.view.size[0])
        if shortfall > 1 and self._frame.shape[1] < self.size[0]:
            wanted = math.ceil(min(self._frame.shape[:2]) * shortfall)
            detailed = self.view.crop(decode(self._file, min_side=wanted).image)
        return detailed if detailed.shape[1] > self.view.size[0] else None


def with_white(image: Image, gains: Sequence[float] | None) -> Image:
    """Apply a camera's calibrated white gains, if it has any."""
    return cv2.transform(image, np.diag(gains)) if gains else image
