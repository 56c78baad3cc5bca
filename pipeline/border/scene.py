"""A hair-free image as the classical methods see it: small, and with a point that was aimed at.

Lengths are in blocks of 4×4 working pixels; radii are 1 at half the frame's width or height.
"""

from functools import cached_property

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes
from pipeline.regions import components, disc, resize, resize_mask, solid

BLOCK = 4
_RIM = 0.35  # the outer share of the field, taken to be mostly skin
_LAB_WEIGHTS = (1.0, 1.6, 2.4)  # on OpenCV's 8-bit L*a*b*
_LIGHTER = 0.2  # what being lighter than the skin counts for, against being darker
_CENTRAL = 0.27  # the radius within which a region counts as aimed at


class Scene:
    """A reduced hair-free image, with the measures of it that the classical methods share."""

    def __init__(self, image: Image, field: Mask, tap: tuple[float, float] | None = None) -> None:
        """The aim is the middle, or a `tap`, as shares of the width and height."""
        self.field, self.tapped = field, tap is not None
        size = (image.shape[1] // BLOCK, image.shape[0] // BLOCK)
        self.image, self.seen = resize(image, size), resize_mask(field, size)
        self._x = np.linspace(-1, 1, size[0], dtype=np.float32)[None]
        self._y = np.linspace(-1, 1, size[1], dtype=np.float32)[:, None]
        x, y = tap or (0.5, 0.5)
        self.radius2: Array = (self._x - (2 * x - 1)) ** 2 + (self._y - (2 * y - 1)) ** 2

    @cached_property
    def rim(self) -> Mask:
        """The outer part of the field, which is taken to be mostly skin."""
        radius2 = self._x**2 + self._y**2
        rim: Mask = self.seen & (radius2 >= np.quantile(radius2[self.seen][::5], 1 - _RIM))
        return rim

    @cached_property
    def gap(self) -> Array:
        """Each pixel's L*a*b* less the skin's, whose shading is fitted on the rim."""
        lab: Array = cv2.cvtColor(self.image, cv2.COLOR_RGB2LAB).astype(np.float32)
        lab = cv2.GaussianBlur(lab, (3, 3), 0.5)
        radius2 = self._x**2 + self._y**2
        shading = (np.float32(1), self._x, self._y, radius2 - radius2[self.rim].mean())
        basis = np.stack(np.broadcast_arrays(*shading), axis=-1)
        sample = np.flatnonzero(self.rim)[::5]
        terms, colours = basis.reshape(-1, 4)[sample], lab.reshape(-1, 3)[sample]
        skin = colours[:, 0] >= np.quantile(colours[:, 0], 0.3)
        for _ in range(2):  # the rim may hold lesion, ink or rulers: fit, drop the worst, fit again
            ridge = np.diag([1e-6, 0.02, 0.02, 0.02]) * skin.sum()
            fit = np.linalg.solve(
                terms[skin].T @ terms[skin] + ridge, terms[skin].T @ colours[skin]
            )
            miss = np.abs(colours - terms @ fit).sum(axis=1)
            skin = miss <= np.quantile(miss, 0.6)
        gap: Array = lab - (basis.reshape(-1, 4) @ fit.astype(np.float32)).reshape(lab.shape)
        return gap

    @cached_property
    def contrast(self) -> Array:
        """How far each pixel's colour is from the skin's. Ink beside the lesion counts for none."""
        gap = self.gap.copy()
        gap[..., 0] = np.minimum(gap[..., 0], _LIGHTER * gap[..., 0])
        distance = np.sqrt(cv2.transform(gap * gap, np.square([_LAB_WEIGHTS])))
        red, green, blue = cv2.split(self.image.astype(np.float32))
        ink = as_bytes((gap[..., 2] < -8) & (blue > 1.05 * red) & (blue > 1.15 * green))
        if ink.any():
            count, labels = components(cv2.dilate(ink, disc(2)))
            aimed_at = np.bincount(labels[self.radius2 < _CENTRAL**2], minlength=count) > 0
            distance[(labels > 0) & ~aimed_at[labels]] = 0  # a blue nevus is as blue as ink
        contrast: Array = distance
        return contrast

    def regions(self, chosen: Mask, strength: Array | float = 1.0) -> tuple[Array, Array]:
        """Tidy some pixels into labelled regions, and say how much each is what was aimed at."""
        tidy = cv2.morphologyEx(as_bytes(chosen & self.seen), cv2.MORPH_OPEN, disc(2))
        _, labels = components(cv2.morphologyEx(tidy, cv2.MORPH_CLOSE, disc(1)))
        reach = _CENTRAL / (4 if self.tapped else 1)
        pull = strength * np.exp(-self.radius2.astype(np.float64) / reach**2) * (labels > 0)
        return labels, np.bincount(labels.ravel(), pull.ravel())

    def aimed_region(self, chosen: Mask, strength: Array | float = 1.0) -> Mask:
        """Of the regions that these pixels form, return the one that was aimed at."""
        labels, pulls = self.regions(chosen, strength)
        return solid((labels == pulls.argmax()) & (labels > 0))

    def at_working_size(self, depth: Array) -> Mask:
        """The one solid region where a smooth function of the small image is positive."""
        return solid((cv2.resize(depth, self.field.shape[::-1]) > 0) & self.field)


def depth_in(mask: Mask) -> Array:
    """Each pixel's distance to the mask's edge: positive inside, negative outside."""
    inside, outside = (cv2.distanceTransform(as_bytes(m), cv2.DIST_L2, 3) for m in (mask, ~mask))
    depth: Array = (inside - outside).clip(-60, 40)
    return depth
