import cv2
import numpy as np
import pytest

from device.simulator import simulate
from pipeline.describe.channels import CHANNELS, select
from pipeline.describe.pigment import LIGHT
from pipeline.describe.segmented import Segmented
from pipeline.describe.signature import describe, descriptions
from pipeline.names import RANKINGS
from pipeline.network.model import signature_version
from pipeline.rank.index import Index
from pipeline.rank.weights import shipped
from pipeline.regions import fill
from pipeline.topology.persistence import corner_points
from pipeline.topology.size_graph import MeasuringFunction, function_diagram, total_variation
from pipeline.topology.summary import summary
from tests.samples import MODEL

PLAIN = np.full((450, 600, 3), (150, 100, 60), np.uint8)


def on_skin(image, mask, **options):
    return Segmented(image, mask, np.ones_like(mask), **options)


def polar(radius):
    angle = np.linspace(0, 2 * np.pi, 720)
    points = np.column_stack([np.cos(angle), np.sin(angle)]) * radius(angle)[:, None] + (300, 225)
    return fill(np.rint(points).astype(np.int32), PLAIN.shape)


@pytest.mark.parametrize("angle", [0, 30, 75])
def test_an_ellipse_has_its_textbook_measures_at_any_angle(angle):
    mask = cv2.ellipse(np.zeros((450, 600), np.uint8), (300, 225), (160, 80), angle, 0, 360, 1, -1)
    shape = on_skin(PLAIN, mask > 0).shape
    assert shape.diameter == pytest.approx(320, rel=0.01)
    assert shape.eccentricity == pytest.approx(0.75**0.5, abs=0.01)
    assert shape.form_factor == pytest.approx(0.841, abs=0.02)
    for overlap in "ellipticity", "major_symmetry", "minor_symmetry", "central_symmetry":
        assert getattr(shape, overlap) > 0.97


def test_a_tall_triangle_is_symmetric_about_its_major_axis_only():
    triangle = on_skin(
        PLAIN, fill(np.int32([[100, 150], [100, 300], [500, 225]]), PLAIN.shape)
    ).shape
    assert triangle.major_symmetry > 0.95
    assert triangle.minor_symmetry == pytest.approx(0.5, abs=0.03)
    assert triangle.central_symmetry == pytest.approx(0.5, abs=0.03)


def test_haralick_circularity_is_the_mean_radius_over_its_deviation():
    shape = on_skin(PLAIN, polar(lambda t: 150 + 15 * np.cos(4 * t))).shape
    assert np.exp(shape.circularity) == pytest.approx(150 / (15 / 2**0.5), rel=0.05)


@pytest.mark.parametrize("block", [4, 8])
def test_each_notch_and_each_dark_spot_is_one_corner_point(block):
    image = PLAIN.copy()
    for x, blue in (250, 10), (300, 20), (350, 45):
        cv2.circle(image, (x, 225), 14, (150, 100, blue), -1)
    mask = polar(lambda t: 150 + 30 * np.cos(5 * t))
    graph = on_skin(image, mask, block=block).graph
    assert graph.inside.sum() == pytest.approx(mask.sum() / block**2, rel=0.02)
    assert function_diagram(graph, "blue").tolist() == [[10, 255], [20, 60], [45, 60]]
    assert function_diagram(graph, "red").tolist() == [[150, 255]]
    notches = function_diagram(graph, "border").astype(int)
    assert (notches[:, 1] - notches[:, 0] > 30).sum() == 5


def test_total_variation_sums_the_differences_from_eight_neighbours():
    colours = np.zeros((3, 3, 3), np.uint8)
    colours[1, 1] = 10
    assert total_variation(colours).tolist() == [[10, 10, 10], [10, 80, 10], [10, 10, 10]]


@pytest.mark.parametrize("extent", [(1, 1), (1, 200), (2, 2)])
def test_the_thinnest_lesion_has_finite_descriptions(extent):
    mask = np.zeros((450, 600), bool)
    mask[: extent[0], -extent[1] :] = True
    lesion = on_skin(PLAIN, mask)
    assert np.isfinite(list(vars(lesion.shape).values())).all()
    assert all(len(part) % 2 == 0 < len(part) for part in descriptions(describe(lesion)).values())


def test_the_thesis_ranking_is_its_five_functions_and_nothing_else():
    assert select("thesis") == ["blue", "red", "green", "border", "total_variation"]
    assert {channel.group for channel in CHANNELS} < {*RANKINGS}


@pytest.mark.parametrize("by", RANKINGS)
def test_the_shipped_weights_fit_these_signatures(by):
    weights = shipped(by)
    assert (weights.version, list(weights.shares)) == (signature_version(MODEL), select(by))
    assert sum(weights.shares.values()) == pytest.approx(1)
    assert min(weights.scales.values()) > 0


def test_colours_relative_to_the_skin_survive_other_light():
    drawn = simulate(3, diagnosis="melanoma")
    dim = np.rint(drawn.image * (0.85, 0.75, 0.5)).astype(np.uint8)
    index = Index([describe(on_skin(drawn.image, drawn.mask))])
    query, scales = descriptions(describe(on_skin(dim, drawn.mask))), shipped("overall").scales
    for name in "light_zones", "red_dots", "blue_rim", "yellow_variegation":
        assert index.distances(query, [name], np.array([0])) < scales[name] / 3
    assert index.distances(query, ["blue"], np.array([0])) > scales["blue"] / 3


def spotted(*places, colour=(220, 190, 170)):
    image = PLAIN.copy()
    for place in places:
        cv2.circle(image, place, 16, colour, -1)
    return on_skin(image, polar(lambda t: 170 + 0 * t)).pigment


def test_a_light_spot_is_a_peak_and_more_spots_raise_the_summary():
    few, many = (
        spotted(*((180 + 60 * n, 225) for n in range(count))).zones(LIGHT, peaks=True)
        for count in (3, 5)
    )
    points = corner_points(*few)
    assert (points[:, 1] - points[:, 0] > 20).sum() == 3
    assert summary(few)[:2].tolist() == pytest.approx(summary(many)[:2].tolist(), abs=1)
    assert (summary(many)[2:] > summary(few)[2:]).all()


def test_a_summary_is_the_four_numbers_of_its_definition():
    values = np.uint8([[10, 50, 20, 50, 46, 50, 49, 50, 50]])  # persistences of 30, 4 and 1
    found = summary(MeasuringFunction(values, np.ones(values.shape, bool)))
    logs = np.log([5 + 40, 3 + (30**2 + 4**2 + 1) ** 0.5, 3 + 2 + 1 / 3]) * (37.5, 25, 25)
    assert found.tolist() == [10, *np.rint(logs)]


def test_a_dark_spot_counts_for_the_rim_only_near_the_border_and_a_pair_is_not_lopsided():
    centre, side, pair = (
        spotted(*places, colour=(40, 30, 30))
        for places in ([(300, 225)], [(440, 225)], [(440, 225), (160, 225)])
    )
    assert summary(side.rim(LIGHT, gain=1.5, reach=0.3))[0] < 100
    assert summary(centre.rim(LIGHT, gain=1.5, reach=0.3))[0] == 128
    assert summary(side.lopsided(LIGHT))[0] < 60 < 115 < summary(pair.lopsided(LIGHT))[0]


def test_a_hair_that_the_cleaning_missed_moves_no_summary():
    hairy, mask = PLAIN.copy(), polar(lambda t: 170 + 0 * t)
    cv2.line(hairy, (0, 220), (599, 220), (30, 20, 20), 1)
    clean, crossed = (descriptions(describe(on_skin(image, mask))) for image in (PLAIN, hairy))
    for name in "dark_zones", "dark_dots", "dark_rim", "lopsided":
        assert np.array_equal(clean[name], crossed[name])
    assert not np.array_equal(clean["blue"], crossed["blue"])


@pytest.mark.parametrize("by", [by for by in RANKINGS if by != "overall"])
def test_without_the_pattern_the_shipped_shares_are_equal(by):
    assert len({*shipped(by).shares.values()}) == 1


def test_the_last_digits_of_opencvs_distances_change_no_depth(monkeypatch):
    drawn, real, found = simulate(1), cv2.distanceTransform, set()
    for error in 0.99995, 1.00005:
        monkeypatch.setattr(cv2, "distanceTransform", lambda *x, error=error: real(*x) * error)
        lesion = Segmented(drawn.image, drawn.mask, np.ones_like(drawn.mask))
        found.add(lesion.pigment._depth.tobytes())
    assert len(found) == 1
