"""Small operations on images and masks that several stages share."""

from functools import cache

import cv2
import numpy as np

from pipeline.arrays import Array, Mask, as_bytes


def resize(image: Array, size: tuple[int, int]) -> Array:
    """Resize to (width, height) without aliasing."""
    # Halving by area is several times faster than OpenCV's area filter at other ratios.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = halve(image)
    shrink = image.shape[1] / size[0]
    if shrink > 1.1:
        image = cv2.GaussianBlur(image, (3, 3), 0.4 * shrink)
    return stretch(image, size)


def stretch(image: Array, size: tuple[int, int]) -> Array:
    """Resize by interpolation. OpenCV's other modes round differently on ARM, changing the ten."""
    if image.shape[1::-1] == size:
        return image.copy()
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR_EXACT)


def halve(image: Array) -> Array:
    """Halve an image by the mean of each 2×2 pixels.

    An odd last row or column is left out, as only the exact ratio rounds alike on every processor.
    """
    height, width = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(
        image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
    )


def fit_within(image: Array, side: int) -> Array:
    """Shrink, if need be, so that the longer side is at most `side`."""
    height, width = image.shape[:2]
    scale = min(1, side / max(height, width))
    return resize(image, (max(1, round(width * scale)), max(1, round(height * scale))))


def resize_mask(mask: Mask, size: tuple[int, int]) -> Mask:
    if mask.all():  # as most fields of view are
        return np.ones(size[::-1], bool)
    resized: Mask = resize(mask * np.uint8(255), size) > 127
    return resized


@cache
def disc(radius: int) -> Array:
    """A round structuring element for morphology."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def outline(mask: Mask) -> Array:
    """The (n, 2) x and y of the pixels around the mask's largest region, in order."""
    contours, _ = cv2.findContours(as_bytes(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea)[:, 0] if contours else np.empty((0, 2), np.int32)


def fill(polygon: Array, shape: tuple[int, ...]) -> Mask:
    """A mask of this shape that is true inside a polygon of x and y."""
    canvas = np.zeros(shape[:2], np.uint8)
    if len(polygon):
        cv2.fillPoly(canvas, [polygon], 1)
    return canvas.view(bool)


def jaccard(a: Mask, b: Mask) -> float:
    """The share of two masks' union that is in both; 0 if there is none."""
    return int(np.count_nonzero(a & b)) / max(int(np.count_nonzero(a | b)), 1)


def solid(mask: Mask) -> Mask:
    """The largest region of the mask, with its holes filled."""
    return fill(outline(mask), mask.shape)


def components(pixels: Array) -> tuple[int, Array]:
    """Number the connected regions of a uint8 mask. The background is 0, and is counted too."""
    return cv2.connectedComponents(pixels)
