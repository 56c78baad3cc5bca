import cv2
import numpy as np
import pytest

from device.simulator import bare_skin, simulate
from pipeline.errors import CalibrationError
from pipeline.measure.calibration import read_card, read_ruler
from tests.samples import ruler


@pytest.mark.parametrize(
    ("spacing", "angle"), [(81.5, 0), (40, 12), (120.3, 47), (25, 90), (190, 171)]
)
def test_a_rulers_spacing_is_read_at_any_angle(spacing, angle):
    assert read_ruler(ruler(spacing, angle)).spacing * 1280 == pytest.approx(spacing, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_skin_is_neither_ruler_nor_card(seed):
    image = simulate(seed, hairs=12 * seed).image
    for read in read_ruler, read_card:
        with pytest.raises(CalibrationError):
            read(image)
    with pytest.raises(CalibrationError):
        read_ruler(bare_skin(seed))


def test_a_cards_gains_make_it_neutral():
    card = np.full((480, 640, 3), (190, 180, 160), np.uint8)
    assert np.ptp(card[0, 0] * read_card(card)) < 0.1
    with pytest.raises(CalibrationError, match="too bright"):
        read_card(np.full_like(card, 255))


def fine_ruler(angle, numeral_every, numeral_size, short=0.7):
    """A sharp 1080p picture at 80 pixels a millimetre, with half-millimetre ticks and numerals."""
    image, ink = np.full((2400, 2400, 3), 225, np.uint8), (20, 20, 20)
    for half in range(60):
        length = 80 * (short if half % 2 else 3 if half % 10 == 0 else 2)
        cv2.rectangle(image, (40 * half - 2, 1000), (40 * half + 2, 1000 + round(length)), ink, -1)
        if half % (2 * numeral_every) == 0:
            place = (40 * half - 40, 1450)
            cv2.putText(image, str(half // 2), place, 0, numeral_size, ink, 10, cv2.LINE_AA)
    turn = cv2.getRotationMatrix2D((1200, 1200), angle, 1)
    turn[:, 2] += (960 - 1200, 540 - 1200)
    return cv2.warpAffine(image, turn, (1920, 1080))


@pytest.mark.parametrize("shape", [(0, 5, 5), (0, 2, 3), (8, 5, 5), (93, 2, 3), (40, 1, 1.5)])
def test_half_millimetre_ticks_are_read_beside_numerals(shape):
    assert read_ruler(fine_ruler(*shape)).spacing * 1920 == pytest.approx(40, rel=0.005)
