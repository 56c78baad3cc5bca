"""What a clinician reads off a lesion."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from pipeline.analysis import Analysis
from pipeline.arrays import Array, Mask
from pipeline.network.inference import read_view
from pipeline.network.model import Model
from pipeline.regions import jaccard, solid
from pipeline.topology import asymmetry

_SMOOTHING = 0.004  # share of the border's length; finer detail depends on the camera
_SAME_LESION = 0.5  # a Jaccard index; below it, the network has outlined something else
_BLEND = 4  # pixels of blur, which put the border midway where two masks of four agree
_CLEAR_AXIS = 0.4  # on the sum of three curves, each of mean near 1


@dataclass(frozen=True)
class Measures:
    """A lesion's size, irregularity and asymmetry."""

    diameter_px: float  # the longest chord, in the file's pixels
    area_px: float
    diameter_mm: float | None  # only with a calibrated scale
    area_mm2: float | None
    irregularity: float  # perimeter² / (4π × area): 1 for a disc
    asymmetry: dict[str, float]  # of border, texture and colour: the mean over all cuts
    axis_degrees: float | None  # of the most symmetric cut, if one stands out


def measure(
    analysis: Analysis, mm_per_pixel: float | None = None, *, model: Model | None = None
) -> Measures:
    """Measure a lesion. The `model` that analysed it makes its asymmetry steadier."""
    lesion, scale = analysis.lesion, analysis.scale
    # A chord between two pixels' centres leaves out half of each.
    diameter, area = (lesion.shape.diameter + 0.5) * scale, int(lesion.mask.sum()) * scale**2
    sigma = max(2, _SMOOTHING * len(lesion.border))
    smooth = gaussian_filter1d(lesion.border.astype(np.float32), sigma, axis=0, mode="wrap")
    angles, curves = asymmetry.curves(lesion.image, _mask_from_four_sides(analysis, model))
    means = curves.mean(axis=1)
    return Measures(
        diameter_px=diameter,
        area_px=area,
        diameter_mm=diameter * mm_per_pixel if mm_per_pixel else None,
        area_mm2=area * mm_per_pixel**2 if mm_per_pixel else None,
        irregularity=max(
            1, cv2.arcLength(smooth, True) ** 2 / (4 * np.pi * max(cv2.contourArea(smooth), 1))
        ),
        asymmetry=dict(zip(asymmetry.ASPECTS, means.tolist(), strict=True)),
        axis_degrees=_axis(angles, (curves / (means[:, None] + 1)).sum(axis=0)),
    )


def _mask_from_four_sides(analysis: Analysis, model: Model | None) -> Mask:
    """The network's border, averaged over the four quarter turns of the picture.

    It draws each a little differently, and asymmetry is a small difference of two halves, which
    that alone moves by a tenth. A border that the network did not draw is returned as it is.
    """
    lesion, reading = analysis.lesion, analysis.reading
    if model is None or reading is None or not np.array_equal(lesion.mask, reading.mask):
        return lesion.mask
    masks = [lesion.mask]
    for turns in 1, 2, 3:
        image, field = (np.rot90(each, turns).copy() for each in (lesion.image, lesion.field))
        mask = np.rot90(read_view(model, image, field).mask, -turns)
        if jaccard(mask, lesion.mask) > _SAME_LESION:
            masks.append(mask)
    cover = cv2.GaussianBlur(np.mean(masks, axis=0, dtype=np.float32), (0, 0), _BLEND)
    return solid(cover >= cover.max() / 2)


def _axis(angles: Array, curve: Array) -> float | None:
    """The most symmetric cut, anticlockwise from level. None if another is nearly as good."""
    curve = gaussian_filter1d(curve, 1, mode="wrap")
    best = int(curve.argmin())
    rival = np.roll(curve, -best)[len(curve) // 4 : -(len(curve) // 4) + 1].min()
    return float(angles[best]) if rival - curve[best] > _CLEAR_AXIS else None
