"""ADAM's asymmetry (thesis §3.2): cut the lesion in two, and compare the halves' corner points."""

import cv2
import numpy as np

from pipeline.arrays import Array, Image, Mask, as_bytes
from pipeline.regions import outline, solid
from pipeline.topology.bottleneck import distances
from pipeline.topology.persistence import corner_points

ASPECTS = ("border", "texture", "colour")
CUTS = 18
_POINTS = 32  # of each half's diagram
_STEP = 4  # pixels between samples of texture and colour, as in the size graph
_SMOOTHING = 4  # pixels; at the step's own size, it hardly matters where the samples fall
_VARIATION = 24  # a slope of one grey level a pixel has this total variation in the size graph


def curves(image: Image, mask: Mask) -> tuple[Array, Array]:
    """Measure asymmetry at each cut.

    Returns the cuts' angles, in degrees anticlockwise from level, and an (aspects, cuts) array.

    The first cut is the major axis, and the samples are laid out from the centroid, so turning the
    lesion turns both with it. Border is the distance from the cut, in hundredths of the radius of a
    disc as large; the others are in grey levels.
    """
    m = cv2.moments(as_bytes(mask), binaryImage=True)
    centre, radius = np.array([m["m10"], m["m01"]]) / m["m00"], (m["m00"] / np.pi) ** 0.5
    angles = np.arctan2(2 * m["mu11"], m["mu20"] - m["mu02"]) / 2 + np.arange(CUTS) * np.pi / CUTS
    border = outline(mask) - centre
    x, y = np.meshgrid(*(np.arange(own.min() // _STEP, own.max() / _STEP + 1) for own in border.T))
    places = (_STEP * np.dstack([x, y]) + centre).astype(np.float32)

    def sample(plane: Array, beyond_frame: int = cv2.BORDER_REPLICATE) -> Array:
        smooth = cv2.GaussianBlur(plane, (0, 0), _SMOOTHING)
        return cv2.remap(
            smooth, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=beyond_frame
        )

    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    slope = np.hypot(*np.gradient(cv2.GaussianBlur(grey, (0, 0), _STEP / 2)))
    planes = sample(_VARIATION * slope), sample(grey)
    cover = sample(mask.astype(np.float32), cv2.BORDER_CONSTANT)
    inside = solid(cover >= cover.max() / 2)
    found = np.zeros((len(ASPECTS), CUTS))
    for cut, angle in enumerate(angles):
        across = np.array([-np.sin(angle), np.cos(angle)])
        heights = border @ across * 100 / radius
        heights = np.roll(heights, -np.abs(heights).argmin())[None]  # the loop, opened at the cut
        found[0, cut] = _distance(*(corner_points(np.minimum(h, 0)) for h in (heights, -heights)))
        side = x * across[0] + y * across[1]
        halves = [solid(inside & (sign * side >= 0)) for sign in (1, -1)]
        for aspect, plane in enumerate(planes, 1):
            diagrams = (corner_points(plane, half if half.any() else inside) for half in halves)
            found[aspect, cut] = _distance(*diagrams)
    return np.degrees(-angles) % 180, found


def _distance(a: Array, b: Array) -> float:
    return float(distances(a[:_POINTS], 1, b, np.array([[0, 1, min(len(b), _POINTS)]]))[0])


def summaries(found: Array) -> Array:
    """What ADAM's classifier is given: each curve's least, mean and greatest value."""
    return np.concatenate([found.min(axis=1), found.mean(axis=1), found.max(axis=1)])
