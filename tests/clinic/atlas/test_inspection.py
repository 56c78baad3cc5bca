import cv2
import numpy as np
import pytest

from clinic.appliance.verify import verify
from clinic.atlas.analysis_cache import Pictures
from clinic.atlas.inspection import inspect_file
from clinic.atlas.signatures import load_atlas
from clinic.common.audit import CONSOLE
from clinic.records import borders
from clinic.records.borders import correct_border
from device.simulator import bare_skin, simulate
from pipeline.analysis import analyse, frame_mask
from pipeline.errors import CorrectionError
from pipeline.measure.measures import measure
from pipeline.names import Doubt, Fault
from pipeline.regions import jaccard
from pipeline.topology.asymmetry import curves
from tests.records import add_patient, confirm, photograph_of
from tests.samples import MODEL, as_file

LESION = simulate(6)


@pytest.fixture
def inspect(tmp_path):
    def inspect(image, model=MODEL, **options):
        (tmp_path / "a.bmp").write_bytes(as_file(image, "BMP"))
        return inspect_file(tmp_path / "a.bmp", model, **options)

    return inspect


def with_discs(image, *discs):
    image = image.copy()
    for x, y, radius, colour in discs:
        cv2.circle(image, (x, y), radius, colour, -1, cv2.LINE_AA)
    return image


def test_each_fault_is_told_from_the_others(inspect):
    glare = [(x, y, 14, (255, 255, 255)) for x in range(100, 550, 90) for y in (90, 220, 360)]
    for image, faults in (
        (LESION.image, []),
        (simulate(6, defocus=4).image, [Fault.BLURRED]),
        (cv2.convertScaleAbs(LESION.image, alpha=2), [Fault.BURNT]),
        (LESION.image // 5, [Fault.DARK]),
        (with_discs(LESION.image, *glare), [Fault.GLARE]),
    ):
        assert inspect(image).faults == faults


def test_a_second_lesion_is_doubted_and_a_tap_picks_either(inspect):
    image = with_discs(bare_skin(1), (290, 225, 80, (110, 65, 45)), (490, 150, 50, (100, 60, 45)))
    assert inspect(LESION.image).doubts == []
    assert Doubt.SEVERAL in inspect(image, None).doubts
    for place, diameter in ((0.48, 0.5), 160), ((0.82, 0.33), 100):
        assert inspect(image, places=[place]).measures.diameter_px == pytest.approx(
            diameter, rel=0.25
        )


def test_a_lesion_past_the_edge_is_doubted(inspect):
    assert Doubt.LEAVES_FIELD in inspect(LESION.image[:, 290:]).doubts


@pytest.mark.parametrize("method", ["network", "classical"])
def test_ink_bubbles_and_glare_do_not_move_the_border(method):
    left = int(np.flatnonzero(LESION.mask.any(axis=0))[0])
    marked = with_discs(
        LESION.image, (left - 35, 225, 28, (90, 60, 150)), (300, 200, 3, (255,) * 3)
    )
    cv2.circle(marked, (420, 330), 25, (250, 250, 250), 2)
    before, after = (
        frame_mask(as_file(each, "BMP"), method, MODEL) for each in (LESION.image, marked)
    )
    assert jaccard(before, after) > 0.93


@pytest.mark.parametrize(("angle", "zoom"), [(0, 1), (37, 1), (115, 2.5), (70, 0.6)])
def test_an_ellipse_has_its_known_measures_at_any_angle_and_resolution(angle, zoom):
    mask = np.zeros((round(450 * zoom), round(600 * zoom)), np.uint8)
    cv2.ellipse(mask, ((300 * zoom, 225 * zoom), (300 * zoom, 180 * zoom), -angle), 255, -1)
    image = np.where(mask[..., None], (110, 65, 45), (215, 180, 165)).astype(np.uint8)
    found = measure(analyse(as_file(image, "BMP"), None, border=as_file(mask)), 0.02 / zoom)
    expected = 6.0, np.pi * 3 * 1.8, 1.1
    assert (found.diameter_mm, found.area_mm2, found.irregularity) == pytest.approx(
        expected, rel=0.03
    )
    assert found.asymmetry["border"] < 4


def test_one_dark_side_is_asymmetry_of_colour_and_the_axis_runs_through_it():
    plain = with_discs(bare_skin(1), (300, 225, 140, (150, 100, 70)))
    border = as_file(with_discs(np.zeros((450, 600), np.uint8), (300, 225, 135, 255)))
    even, uneven = (
        measure(analyse(as_file(image, "BMP"), None, border=border))
        for image in (plain, with_discs(plain, (360, 165, 18, (40, 30, 30))))
    )
    assert uneven.asymmetry["colour"] > 30 > 3 > even.asymmetry["colour"]
    assert uneven.axis_degrees == pytest.approx(45, abs=12)


@pytest.mark.parametrize("model", [MODEL, None], ids=["network", "drawn"])
def test_a_quarter_turn_hardly_changes_asymmetry(model):
    def asymmetry(drawn, turns):
        image, mask = (as_file(np.rot90(each, turns).copy()) for each in (drawn.image, drawn.mask))
        analysis = analyse(image, model, border=None if model else mask)
        return np.array([*measure(analysis, model=model).asymmetry.values()])

    lesions = [simulate(seed, diagnosis="melanoma") for seed in range(3)]
    changes = [abs(asymmetry(each, 1) / asymmetry(each, 0) - 1) for each in lesions]
    assert np.median(changes, axis=0).max() < 0.03


@pytest.mark.parametrize("extent", [(1, 1), (1, 200), (3, 3)])
def test_the_thinnest_lesion_has_a_finite_asymmetry(extent):
    mask = np.zeros((450, 600), bool)
    mask[: extent[0], -extent[1] :] = True
    assert np.isfinite(curves(LESION.image, mask)[1]).all()


def test_an_outline_becomes_a_record_and_the_cases_signature(stocked):
    capture = photograph_of(stocked, as_file(LESION.image), add_patient(stocked))
    confirm(stocked, capture)
    load_atlas(stocked)
    correct_border(stocked, capture.id, [(0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)], CONSOLE)
    analysis, atlas = Pictures(stocked).analysis(capture.id), load_atlas(stocked)
    assert analysis.lesion.mask.mean() == pytest.approx(0.16, abs=0.01)
    row = [case.capture for case in atlas.cases].index(capture.id)
    assert atlas.index.signature(row) == analysis.signature


def test_a_preview_saves_nothing_and_each_saved_border_can_be_undone(stocked):
    capture = photograph_of(stocked, as_file(LESION.image), add_patient(stocked)).id
    pictures = Pictures(stocked)

    def area_after(*corrections):
        for correction in corrections:
            correct_border(stocked, capture, correction, CONSOLE)
        return pictures.analysis(capture).lesion.mask.sum()

    square = [(0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7)]
    sliver = [(0.3, 0.3), (0.7, 0.3), (0.7, 0.33)]
    automatic, shown = area_after(), borders.preview(stocked, capture, square)
    assert (area_after(), borders.can_undo(stocked, capture)) == (automatic, False)
    assert area_after(sliver, borders.EARLIER) == automatic
    assert not borders.is_drawn(stocked, capture)
    drawn = area_after(square)
    assert pictures.jpeg(capture, "border") == shown
    assert area_after(sliver) < area_after(borders.EARLIER) == drawn
    assert (area_after([]), area_after(borders.EARLIER)) == (automatic, drawn)
    assert verify(stocked).problems == []


@pytest.mark.parametrize(
    ("places", "cause"),
    [
        ([(0.5, 0.5)] * 2, "one point"),
        ([(1.5, 0.5)], "outside"),
        ([(np.nan, 0.5)], "outside"),
        ([(0.1, 0.1), (0.5, 0.1), (0.9, 0.1)], "almost nothing"),
        ([(0.1, 0.2)], "draw its outline"),
        ([(0.95, 0.05)], "draw its outline"),
    ],
)
def test_a_useless_correction_says_why(inspect, places, cause):
    with pytest.raises(CorrectionError, match=cause):
        inspect(LESION.image, places=places)


@pytest.mark.parametrize("seed", range(4))
def test_a_sensors_noise_does_not_pass_for_focus(inspect, seed):
    assert Fault.BLURRED in inspect(simulate(seed, defocus=8).image).faults
