import cv2
import numpy as np

from pipeline.describe.segmented import Segmented
from pipeline.describe.spots import Zone, spots


def test_spots_lie_where_they_were_drawn_and_are_named_by_the_clock():
    image = np.full((450, 600, 3), (150, 100, 90), np.uint8)
    mask = cv2.circle(np.zeros((450, 600), np.uint8), (340, 225), 180, 1, -1)
    cv2.circle(mask, (160, 225), 40, 0, -1)  # a notch at nine o'clock
    drawn = [(340, 65), (430, 225), (345, 230)]
    for place, blue in zip(drawn, (10, 30, 50), strict=True):
        cv2.circle(image, place, 7, (150, 100, blue), -1)
    lesion = Segmented(image, mask > 0, np.ones_like(mask, bool))
    found = spots(lesion, "blue")
    assert np.abs([(spot.x, spot.y) for spot in found] - np.array(drawn)).max() <= 7
    assert [spot.zone for spot in found] == [Zone.EDGE, Zone.BETWEEN, Zone.CENTRE]
    assert [spot.hour for spot in found[:2]] == [12, 3]
    notch = spots(lesion, "border")[0]
    assert (notch.zone, notch.hour) == (Zone.EDGE, 9)
    assert abs(notch.x - 200) + abs(notch.y - 225) < 12
