"""Reasons to look at a border twice."""

import cv2
import numpy as np

from pipeline.arrays import as_bytes
from pipeline.border.classical import above_threshold, segment
from pipeline.border.scene import Scene
from pipeline.border.textbook.methods import segment_by
from pipeline.describe.segmented import Segmented
from pipeline.names import Doubt
from pipeline.regions import disc, jaccard, resize_mask

# A warning that is common is ignored. So this is the highest twentieth of Jaccard index under which
# at most 5% of fold 1 lies. `make bench BENCH="--only doubts"` works it out anew for a new network.
LEAST_AGREEMENT = 0.35
_ON_THE_EDGE = 0.1  # share of the border
_RIVAL_AREA, _RIVAL_CONTRAST = 0.2, 0.7  # of another region, against the lesion's


def find_doubts(lesion: Segmented) -> list[Doubt]:
    """List the reasons to look at a border twice."""
    scene = Scene(lesion.image, lesion.field)
    inner = cv2.erode(as_bytes(lesion.field), disc(3), borderValue=0)
    own = resize_mask(lesion.mask, scene.seen.shape[::-1])
    labels, _ = scene.regions(above_threshold(scene)[0])
    areas = np.bincount(labels.ravel())
    contrasts = np.bincount(labels.ravel(), scene.contrast.ravel()) / np.maximum(areas, 1)
    rivals = (areas > _RIVAL_AREA * own.sum()) & (
        np.bincount(labels[own], minlength=len(areas)) == 0
    )
    rivals &= contrasts * own.sum() > _RIVAL_CONTRAST * scene.contrast[own].sum()
    found = {
        Doubt.DISAGREEMENT: agreement(lesion, scene) < LEAST_AGREEMENT,
        Doubt.LEAVES_FIELD: (inner[lesion.border[:, 1], lesion.border[:, 0]] == 0).mean()
        > _ON_THE_EDGE,
        Doubt.SEVERAL: rivals[1:].any(),
    }
    return [doubt for doubt, holds in found.items() if holds]


def agreement(lesion: Segmented, scene: Scene) -> float:
    """Return the Jaccard index between a lesion's border and the border by another method.

    The network's border is checked against the classical one, and that against Otsu's.
    """
    other = segment(scene)
    if np.array_equal(other, lesion.mask):
        other = segment_by("otsu", scene)
    return jaccard(other, lesion.mask)
