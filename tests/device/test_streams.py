import io

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from device.camera.mjpg import StreamedPicture
from device.camera.modes import Mode, choose_modes
from device.simulator import simulate
from pipeline.errors import CameraError

SIZE = (1920, 1080)
LESION = cv2.resize(simulate(100, hairs=5).image, SIZE)


def frame_of(image, **options):
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=90, **options)
    return file.getvalue()


@pytest.mark.parametrize("subsampling", ["4:2:2", "4:2:0"])
@pytest.mark.parametrize("blocks", [0, 8, 120, 2040])
def test_a_frame_that_lost_a_packet_anywhere_is_refused(subsampling, blocks):
    whole = frame_of(LESION, subsampling=subsampling, restart_marker_blocks=blocks)
    assert StreamedPicture.of_frame(whole, SIZE).image.size
    for start in np.random.default_rng(blocks).integers(700, len(whole) - 3100, 10):
        with pytest.raises(CameraError, match="damaged"):
            _ = StreamedPicture.of_frame(whole[:start] + whole[start + 3060 :], SIZE).image


def test_a_grey_card_is_no_damage():
    y, x = np.mgrid[-1 : 1 : SIZE[1] * 1j, -1 : 1 : SIZE[0] * 1j]
    card = np.dstack([(132 - 14 * (x**2 + y**2)).astype(np.uint8)] * 3)
    assert (StreamedPicture.of_frame(frame_of(card), SIZE).image == 128).mean() > 0.02


@settings(max_examples=60)
@given(
    st.lists(
        st.builds(
            Mode,
            st.sampled_from(["MJPG", "YUYV"]),
            st.integers(160, 4000),
            st.integers(120, 3000),
            st.sampled_from([1, 3, 5, 30, 60]),
        )
    ),
    st.integers(100, 5000),
)
def test_the_chosen_mode_is_the_largest_that_is_narrow_and_fast_enough(modes, widest):
    chosen = choose_modes(modes, widest)
    assert bool(chosen) == bool(modes)
    assert [each.pixels for each in chosen] == sorted({e.pixels for e in chosen}, reverse=True)
    if fit := [each for each in modes if each.width <= widest and each.rate >= 5]:
        assert chosen[0] in fit
        assert chosen[0].pixels == max(each.pixels for each in fit)
        assert all(each.width <= widest for each in chosen)
