import cv2
import numpy as np
import pytest

from device.simulator import DIAGNOSES, draw_hair, simulate
from pipeline.clean.hair import find_hair
from pipeline.clean.inpaint import paint_over


def error_left(clean, marked):
    cleaned = paint_over(marked, find_hair(marked))
    return ((cleaned - clean.astype(float)) ** 2).sum() / (
        (marked - clean.astype(float)) ** 2
    ).sum()


@pytest.mark.parametrize("light", [False, True])
def test_dark_and_light_hair_both_go(light):
    clean = simulate(2).image
    assert error_left(clean, draw_hair(clean, 1, 20, light=light)[0]) < 0.1


def test_a_tangle_of_white_hair_over_a_dark_lesion_goes():
    clean = simulate(2).image
    tangled, chance = clean.copy(), np.random.default_rng(0)
    for start, end in chance.integers((200, 130), (400, 320), (16, 2, 2)).tolist():
        cv2.line(tangled, start, end, (235, 225, 210), 2, cv2.LINE_AA)
    assert error_left(clean, tangled) < 0.15


def test_ruler_ticks_and_specks_of_glare_go():
    clean = simulate(2).image
    ticks, glare = clean.copy(), clean.copy()
    for x in range(100, 500, 20):
        cv2.line(ticks, (x, 405), (x, 421), (30, 30, 30), 2)
        cv2.circle(glare, (x, 225), 2, (255, 255, 255), -1)
    assert max(error_left(clean, ticks), error_left(clean, glare)) < 0.15


@pytest.mark.parametrize("diagnosis", DIAGNOSES)
def test_network_streaks_and_vessels_stay(diagnosis):
    lesions = [simulate(seed, diagnosis=diagnosis) for seed in range(4)]
    assert np.mean([find_hair(each.image)[each.mask].mean() for each in lesions]) < 0.03


@pytest.mark.parametrize("change", [-22, 45])
def test_the_parallel_lines_of_palms_and_soles_mostly_stay(change):
    lines = np.zeros((450, 600, 1), np.uint8)
    for x in range(0, 600, 14):
        cv2.line(lines, (x, 0), (x + 60, 450), 1, 3)
    image = (simulate(2).image + change * lines.astype(int)).clip(0, 255).astype(np.uint8)
    assert find_hair(image)[100:350, 150:450].mean() < 0.15


def test_a_dark_frame_line_is_not_smeared_inwards():
    image = simulate(2).image.copy()
    image[0], image[1:4] = 10, 250
    assert paint_over(image, find_hair(image))[2:5].min() > 0.8 * image[4:9].min()
