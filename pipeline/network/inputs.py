"""What the networks are shown, in training and at the bedside alike.

One is shown the whole view, in which it finds the border. The other is then shown a square crop
around that border, from which it takes the pattern.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes
from pipeline.network.model import STRIDE
from pipeline.regions import resize, resize_mask

SKIN = (215, 180, 170)  # every image's bright skin is brought to this colour
_SKIN_QUANTILE = 0.85
_MARGIN = 1.2  # the crop's side, in lengths of the lesion
_LEAST_CROP, _MOST_CROP = 0.25, 1.1  # in sides of a square with the view's area


@dataclass(frozen=True)
class Square:
    """A square in a picture: its centre and side in pixels, and its turn in radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    def onto(self, side: int) -> Array:
        """The 2×3 matrix that takes this square to an upright picture of `side` pixels a side."""
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        linear = side / self.side * np.array([[cos, sin], [-sin, cos]])
        return np.column_stack([linear, (side - 1) / 2 - linear @ (self.x, self.y)])


@dataclass(frozen=True)
class Crop:
    """The square picture from which the pattern is taken."""

    image: Image
    focus: Array  # the lesion's mask within it, from 0 to 255

    def settled(self) -> "Crop":
        """Mirror the crop so that the lesion's darker side lies to the right and below.

        With its long axis level too, a lesion gives much the same crop however the scope was held.
        """
        grey = cv2.cvtColor(self.image, cv2.COLOR_RGB2GRAY)
        darkness = (np.float32(np.mean(SKIN)) - grey).clip(0) * self.focus
        places = np.linspace(-1, 1, len(grey))
        down, across = (1 if darkness.sum(axis) @ places >= 0 else -1 for axis in (1, 0))
        return Crop(self.image[::down, ::across].copy(), self.focus[::down, ::across].copy())


def whole_view(image: Image, field: Mask, pixels: int) -> Image:
    """A hair-free view with about so many pixels, in the same light as every other."""
    height, width = field.shape
    scale = (pixels / (width * height)) ** 0.5
    size = (_in_cells(width * scale), _in_cells(height * scale))
    return balance(resize(image, size), resize_mask(field, size))


def square_around(mask: Array) -> Square:
    """The crop for a lesion, turned to lie along the lesion's long axis.

    It follows the moments of the mask, so a spur in the border hardly moves it.
    """
    moments = cv2.moments(mask, binaryImage=True)
    area = moments["m00"]
    xx, xy, yy = (moments[name] / area for name in ("mu20", "mu11", "mu02"))
    variance_along = (xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)
    length = 4 * variance_along**0.5  # as for an ellipse
    view_side = mask.size**0.5
    side = np.clip(_MARGIN * length, _LEAST_CROP * view_side, _MOST_CROP * view_side)
    angle = np.arctan2(2 * xy, xx - yy) / 2
    return Square(moments["m10"] / area, moments["m01"] / area, float(side), float(angle))


def crop_around(image: Image, mask: Array, side: int) -> Crop:
    """The crop of a balanced image, for a lesion whose mask runs from 0 to 255."""
    move, size = square_around(mask).onto(side), (side, side)
    return Crop(warp(image, move, size, SKIN), warp(mask, move, size, (0,))).settled()


def cut_out(image: Image, square: Square, side: int, size: tuple[int, int]) -> Image:
    """A square of a view whose width and height are `size`, from that view at any resolution."""
    back = _rescaling((image.shape[1], image.shape[0]), size)
    return warp(image, square.onto(side) @ back, (side, side), SKIN)


def warp(image: Array, move: Array, size: tuple[int, int], outside: tuple[int, ...]) -> Array:
    """Move an image by a 2×3 matrix onto one of this width and height, without aliasing."""
    zoom = abs(np.linalg.det(move[:, :2])) ** 0.5
    if zoom < 0.9:
        height, width = image.shape[:2]
        smaller = (max(1, round(width * zoom)), max(1, round(height * zoom)))
        image, move = resize(image, smaller), move @ _rescaling(smaller, (width, height))
    return cv2.warpAffine(image, move, size, borderValue=outside)


def skin_gains(image: Image, field: Mask) -> Array:
    """What to multiply each colour by, so that the bright skin has the colour `SKIN`."""
    gains = []
    for colour in range(3):
        counts = cv2.calcHist([image], [colour], as_bytes(field), [256], [0, 256]).ravel().cumsum()
        level = np.interp(_SKIN_QUANTILE * counts[-1], counts, np.arange(256))
        gains.append(SKIN[colour] / max(level, 20))
    return np.array(gains)


def balance(image: Image, field: Mask, gains: Array | None = None) -> Image:
    """Undo exposure and white balance, and paint what is outside the field as plain skin."""
    balanced = cv2.transform(image, np.diag(skin_gains(image, field) if gains is None else gains))
    if field.all():
        return balanced
    return cv2.copyTo(balanced, as_bytes(field), np.full_like(image, SKIN))


def _rescaling(size: tuple[int, int], new_size: tuple[int, int]) -> Array:
    """The 3×3 matrix that takes the pixels of a picture to their places once it is resized."""
    across, down = np.divide(new_size, size)
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def _in_cells(pixels: float) -> int:
    return STRIDE * max(1, round(pixels / STRIDE))
