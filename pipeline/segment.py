"""The classical segmenter: the central region whose colour differs most from the skin's.

The constants were tuned together for mean Jaccard on fold 1 of HAM10000 and folds 1 and 2 of
ISIC 2017. Lengths are in blocks of 4×4 working pixels; radii are 1 at the middle of each edge.
"""

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes
from pipeline.regions import disc, fill, outline, resize, resize_mask, solid

_BLOCK = 4
_RIM = 0.35  # the outer share of the field, taken to be mostly skin
_LAB_WEIGHTS = (1.0, 1.6, 2.4)  # on OpenCV's 8-bit L*a*b*
_LIGHTER = 0.2  # what being lighter than the skin counts for, against being darker
_FALL_OFF = 0.25  # contrast is discounted by exp(−this × radius²)
_GAMMA, _LEVEL = 0.8, 0.9  # both lower Otsu's threshold, which would cut off a faint periphery
_CENTRAL = 0.27  # the radius within which a region counts as aimed at
_HULL = 0.25  # how far the border is drawn towards its convex hull
_GROWTH = (1.25, 0.02)  # a margin as experts leave one: blocks, and a share of √area
# A lesion stands out by this much in weighted L*a*b*, and by this many times the skin's own
# mottling. Under 1% of the tuning images fall below either.
_LEAST_CONTRAST, _LEAST_RATIO = 15.0, 1.7


def segment(image: Image, field: Mask) -> Mask:
    """The lesion in a hair-free image at the working size: one solid region, or nothing."""
    size = (image.shape[1], image.shape[0])
    small = (size[0] // _BLOCK, size[1] // _BLOCK)
    seen = resize_mask(field, small)
    x = np.linspace(-1, 1, small[0], dtype=np.float32)[None]
    y = np.linspace(-1, 1, small[1], dtype=np.float32)[:, None]
    radius2 = x * x + y * y
    rim = seen & (radius2 >= np.quantile(radius2[::2, ::2][seen[::2, ::2]], 1 - _RIM))
    contrast = _contrast(resize(image, small), rim, (x, y, radius2 - radius2[rim].mean()))
    core = _core(contrast * np.exp(-_FALL_OFF * radius2) * seen, seen, radius2)
    least = max(_LEAST_CONTRAST, _LEAST_RATIO * float(np.median(contrast[rim])))
    if not core.any() or np.percentile(cv2.blur(contrast, (3, 3))[core], 75) < least:
        return np.zeros_like(field)
    hull = fill(cv2.convexHull(outline(core))[:, 0], core.shape)
    depth = cv2.GaussianBlur((1 - _HULL) * _depth(core) + _HULL * _depth(hull), (0, 0), 2)
    margin = _GROWTH[0] + _GROWTH[1] * float(core.sum()) ** 0.5
    return solid((cv2.resize(depth, size) > -margin) & field)


def _contrast(image: Image, rim: Mask, shading: tuple[Array, ...]) -> Array:
    """Each pixel's distance in colour from the skin, whose shading is fitted on the rim."""
    lab = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2LAB).astype(np.float32), (3, 3), 0.5)
    basis = np.stack(np.broadcast_arrays(np.float32(1), *shading), axis=-1)
    terms, colours = basis[rim][::3], lab[rim][::3]
    skin = colours[:, 0] >= np.quantile(colours[:, 0], 0.3)
    for _ in range(2):  # the rim may hold lesion, ink or rulers: fit, drop the worst, fit again
        ridge = np.diag([1e-6, 0.02, 0.02, 0.02]) * skin.sum()
        fit = np.linalg.solve(terms[skin].T @ terms[skin] + ridge, terms[skin].T @ colours[skin])
        miss = np.abs(colours - terms @ fit).sum(axis=1)
        skin = miss <= np.quantile(miss, 0.6)
    gap = lab - (basis.reshape(-1, 4) @ fit.astype(np.float32)).reshape(lab.shape)
    gap[..., 0] = np.minimum(gap[..., 0], _LIGHTER * gap[..., 0])
    distance: Array = np.sqrt(cv2.transform(gap * gap, np.square([_LAB_WEIGHTS])))
    return distance


def _core(contrast: Array, seen: Mask, radius2: Array) -> Mask:
    """Of the regions above Otsu's threshold, the one with most contrast near the centre."""
    peak = max(np.percentile(contrast[radius2 < 0.7], 99.5), 1e-3)
    levels = (np.minimum(contrast / peak, 1) ** _GAMMA * 255).astype(np.uint8)
    threshold, _ = cv2.threshold(levels[seen], 0, 1, cv2.THRESH_OTSU)
    above = cv2.morphologyEx(as_bytes(levels > threshold * _LEVEL), cv2.MORPH_OPEN, disc(2))
    _, labels = cv2.connectedComponents(cv2.morphologyEx(above, cv2.MORPH_CLOSE, disc(1)))
    pull = levels * np.exp(-radius2.astype(np.float64) / _CENTRAL**2) * (labels > 0)
    return solid((labels == np.bincount(labels.ravel(), pull.ravel()).argmax()) & (labels > 0))


def _depth(mask: Mask) -> Array:
    """The distance to the mask's edge: positive inside, negative outside."""
    inside = cv2.distanceTransform(as_bytes(mask), cv2.DIST_L2, 3).clip(0, 40)
    depth: Array = inside - cv2.distanceTransform(as_bytes(~mask), cv2.DIST_L2, 3)
    return depth
