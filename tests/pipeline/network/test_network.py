import os

import cv2
import numpy as np
import pytest

from clinic.atlas.signatures import load_atlas
from clinic.neighbours.search import search
from device.simulator import simulate
from pipeline.analysis import analyse
from pipeline.codec import encode_png
from pipeline.describe.signature import plausibility
from pipeline.names import Fault
from pipeline.network.inputs import SKIN, cut_out, square_around
from pipeline.network.model import ATLAS_SIZES, PATTERN_SPREAD
from pipeline.photograph import Photograph
from pipeline.rank import familiarity
from pipeline.rank.weights import shipped
from pipeline.regions import jaccard
from tests.samples import MODEL, as_file, flower, make_collection, photograph, run_import


def pattern(image):
    return analyse(as_file(image, "BMP"), MODEL).lesion.pattern.astype(float)


def test_a_second_photograph_has_much_the_same_pattern():
    image = simulate(11, diagnosis="melanoma").image
    turn = cv2.getRotationMatrix2D((300, 225), 50, 1)
    for other in (
        cv2.warpAffine(image, turn, (600, 450), borderMode=cv2.BORDER_REPLICATE),
        np.rint(image * (0.9, 0.85, 0.78)).astype(np.uint8),
        cv2.resize(image, (1600, 1200)),
        simulate(11, diagnosis="melanoma", hairs=25).image,
    ):
        assert np.linalg.norm(pattern(other) - pattern(image)) < PATTERN_SPREAD / 3
    assert np.linalg.norm(pattern(simulate(12).image) - pattern(image)) > PATTERN_SPREAD / 2
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.parametrize("size", [1, 12])
def test_even_a_small_atlas_knows_lesions_and_not_a_desk(store, tmp_path, size):
    run_import(store, make_collection(tmp_path / "set", range(size)))
    atlas = load_atlas(store)

    def familiar(file):
        return search(
            atlas, analyse(file, MODEL, labelled=True).signature, shipped("overall")
        ).familiar

    desk = np.full((450, 600, 3), (170, 120, 80), np.uint8)
    desk[60:400, 150:420] = 240
    for y in range(100, 380, 30):
        cv2.putText(desk, "Monday, clinic", (170, y), 0, 0.8, (20, 20, 20))
    cv2.circle(desk, (510, 150), 55, (40, 30, 30), -1)
    assert not familiar(as_file(desk))
    assert sum(familiar(photograph(seed)[0]) for seed in range(20, 30)) >= 9


def test_calibration_passes_nearly_every_fresh_lesion_at_every_size():
    known, fresh = np.random.default_rng(0).gamma(9, size=(2, 2000, 1000))
    for size, limit in zip(ATLAS_SIZES, familiarity.calibrate(known), strict=True):
        assert 0.975 < (fresh[:, :size].min(axis=1) <= limit).mean() < 1


def test_the_pattern_follows_a_border_that_is_moved_to_the_lesion_beside_it():
    nevus, melanoma = (simulate(3, diagnosis=name) for name in ("nevus", "melanoma"))
    both = as_file(np.hstack([nevus.image, melanoma.image]), "BMP")
    alone = [pattern(each.image) for each in (nevus, melanoma)]
    none = np.zeros_like(nevus.mask)
    for own, masks in enumerate([(nevus.mask, none), (none, melanoma.mask)]):
        chosen = analyse(both, MODEL, border=encode_png(np.hstack(masks))).lesion.pattern
        gaps = [np.linalg.norm(chosen - each) for each in alone]
        assert gaps[own] < gaps[1 - own] / 2


@pytest.mark.parametrize("size", [(1920, 1080), (4000, 3000)])
def test_a_small_lesion_in_a_large_frame_is_cropped_in_the_files_own_detail(size):
    """The lesion has a grain that is too fine for the working size."""
    y, x = np.ogrid[: size[1], : size[0]]
    inside = np.hypot(x - 0.6 * size[0], y - 0.4 * size[1]) < 0.08 * size[1]
    grain = cv2.resize(np.random.default_rng(0).normal(0, 8, (540, 960)), size)
    frame = np.where(inside[..., None], (110, 80, 70) + grain[..., None], SKIN)
    photograph = Photograph(as_file(frame.astype(np.uint8), "JPEG", quality=95))
    mask, side = photograph.view.from_frame(inside), MODEL.crop_side
    crop = photograph.crop(mask, side)
    assert jaccard(crop.image[..., 0] < 165, crop.focus > 127) > 0.9
    enlarged = cut_out(
        photograph.cleaned, square_around(mask.view("u1")), side, photograph.view.size
    )
    detail, without = (
        np.diff(each[90:134, 90:134, 0].astype(int)).std() for each in (crop.image, enlarged)
    )
    assert detail > 1.3 * without


def test_a_photograph_of_a_flower_is_not_taken_for_dermoscopy():
    analysis = analyse(flower(), MODEL, labelled=True)
    assert Fault.NOT_DERMOSCOPY in analysis.faults
    assert plausibility(analysis.signature) < 0
