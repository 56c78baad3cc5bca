import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays, from_dtype

from device.simulator import simulate
from lesionary import corner_points
from pipeline.topology.persistence import birthplaces
from tests import oracles

shapes = array_shapes(min_dims=2, max_dims=2, max_side=9)


def as_list(points):
    return sorted(map(tuple, points.tolist()))


@given(st.data(), shapes, st.sampled_from([[0, 1], [0, 1, 2, 254, 255], range(256)]), st.booleans())
def test_corner_points_are_those_of_the_definition(data, shape, levels, masked):
    values = data.draw(arrays(np.uint8, shape, elements=st.sampled_from(levels), fill=st.nothing()))
    mask = data.draw(arrays(bool, shape, fill=st.nothing())) if masked else np.ones(shape, bool)
    points = corner_points(values, mask if masked else None)
    assert as_list(points) == oracles.corner_points(values, mask)
    lives = (points[:, 1] - points[:, 0]).tolist()
    assert lives == sorted(lives, reverse=True)


@given(st.data(), shapes, st.sampled_from(["f2", "f4", ">f8", "i1", "u2", "i4", "i8", "?"]))
def test_any_real_array_has_the_corner_points_of_the_definition(data, shape, kind):
    numbers = from_dtype(np.dtype(kind), allow_nan=False) | st.sampled_from([0, 1])
    values = data.draw(arrays(kind, shape, elements=numbers, fill=st.nothing()))
    mask = data.draw(arrays(bool, shape, fill=st.nothing()))
    points, exact = corner_points(values, mask), values.astype(float)
    assert as_list(points) == oracles.corner_points(exact, mask & (exact < np.inf))
    assert exact[tuple(birthplaces(values, mask).T)].tolist() == points[:, 0].tolist()
    assert as_list(corner_points(np.ma.masked_array(values, ~mask))) == as_list(points)


def test_lists_are_arrays_and_nan_outside_the_mask_is_passed_over():
    points = corner_points([[0.25, 9, -3, 2, 1, np.nan]], [[1, 1, 1, 1, 1, 0]])
    assert points.tolist() == [[-3, np.inf], [0.25, 9], [1, 2]]


def test_corner_points_equal_gudhis_on_full_images():
    gudhi = pytest.importorskip("gudhi.sklearn.cubical_persistence")
    noise = np.random.default_rng(0).integers(0, 256, (200, 300), np.uint8)
    floats = np.random.default_rng(1).normal(size=(200, 300))
    for values in floats, noise, noise // 64, noise.T[::2], simulate(1, hairs=9).image[..., 2]:
        (expected,) = gudhi.CubicalPersistence(0).fit_transform([values.astype(float)])
        assert as_list(corner_points(values)) == as_list(expected)


def test_nothing_has_no_corner_points():
    assert corner_points(np.zeros((0, 4), np.uint8)).shape == (0, 2)
    assert corner_points(np.zeros((3, 4), np.uint8), np.zeros((3, 4))).shape == (0, 2)


def test_a_mask_of_0_and_255_reads_like_a_boolean_one():
    points = corner_points(np.uint8([[3, 9, 5]]), np.uint8([[255, 0, 255]]))
    assert as_list(points) == [(3, np.inf), (5, np.inf)]


@pytest.mark.parametrize(
    ("values", "mask", "cause"),
    [
        (np.zeros((3, 3), complex), None, "complex128"),
        (np.full((3, 3), np.nan), None, "NaN"),
        (np.zeros((3, 3, 3), np.uint8), None, "3-D"),
        (np.zeros((3, 3), np.uint8), np.ones((3, 1)), "shape"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(values, mask, cause):
    with pytest.raises(ValueError, match=cause):
        corner_points(values, mask)
