import cv2
import numpy as np
import pytest

from device.simulator import DIAGNOSES, bare_skin, draw_hair, simulate


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def test_a_seed_always_draws_the_same_image_and_another_seed_another_lesion():
    lesion = simulate(1, hairs=5)
    assert np.array_equal(lesion.image, simulate(1, hairs=5).image)
    assert overlap(lesion.mask, simulate(2).mask) < 0.9


@pytest.mark.parametrize("diagnosis", DIAGNOSES)
def test_the_mask_is_one_solid_region_in_view_where_the_skin_has_changed(diagnosis):
    lesion = simulate(3, diagnosis=diagnosis, round_field=True)
    assert lesion.diagnosis == diagnosis
    assert 0.04 < lesion.mask.mean() < 0.45
    assert lesion.field[lesion.mask].all()
    for region in (lesion.mask, ~lesion.mask):
        assert cv2.connectedComponents(region.astype(np.uint8))[0] == 2
    change = np.abs(lesion.image.astype(int) - bare_skin(3, round_field=True)).max(axis=2)
    # Filled, since a scar inside a lesion can be the very colour of the skin.
    changed = (change > 20).astype(np.uint8)
    borders, _ = cv2.findContours(changed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(changed, borders, -1, 1, cv2.FILLED)
    assert overlap(changed > 0, lesion.mask) > 0.8


@pytest.mark.parametrize(
    "options", [{}, {"defocus": 2.0}, {"round_field": True}, {"size": (320, 240)}], ids=str
)
def test_hair_darkens_its_mask_and_touches_nothing_else(options):
    clean, hairy = simulate(4, **options), simulate(4, hairs=12, **options)
    assert not clean.hair.any()
    assert 0.01 < hairy.hair.mean() < 0.2
    assert hairy.field[hairy.hair].all()
    assert np.array_equal((hairy.image != clean.image).any(axis=2), hairy.hair)
    assert (hairy.image <= clean.image).all()
    assert np.array_equal(hairy.mask, clean.mask)


def test_hair_can_be_drawn_on_any_image_without_changing_the_original():
    image = np.full((200, 130, 3), 180, np.uint8)
    hairy, hair = draw_hair(image, 5, 8)
    assert (image == 180).all()
    assert hair.any()
    assert np.array_equal((hairy < 180).all(axis=2), hair)


def test_a_round_field_blacks_out_the_corners_and_spares_the_middle():
    plain, stopped = simulate(6), simulate(6, round_field=True)
    assert plain.field.all()
    assert not stopped.field[[0, 0, -1, -1], [0, -1, 0, -1]].any()
    assert np.median(stopped.image[~stopped.field]) < 20
    assert np.array_equal(stopped.image[150:300, 200:400], plain.image[150:300, 200:400])


def test_more_defocus_leaves_less_detail():
    def detail(defocus):
        grey = simulate(7, diagnosis="melanoma", defocus=defocus).image.mean(axis=2)
        return cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), 1.5), cv2.CV_64F).var()

    assert detail(0) > 2 * detail(2) > 4 * detail(6)


def test_a_smaller_image_shows_the_same_lesion():
    full, half = simulate(8), simulate(8, size=(300, 225))
    shrunk = cv2.resize(full.image, (300, 225), interpolation=cv2.INTER_AREA)
    assert np.abs(shrunk.astype(int) - half.image).max() <= 1
    assert overlap(full.mask[::2, ::2], half.mask) > 0.97


@pytest.mark.parametrize("size", [(1920, 1080), (241, 333), (1, 1)], ids=str)
def test_image_and_masks_come_at_the_size_asked_for(size):
    lesion = simulate(9, size=size, hairs=3, round_field=True)
    assert (lesion.image.shape, lesion.image.dtype) == ((size[1], size[0], 3), np.uint8)
    for mask in (lesion.mask, lesion.hair, lesion.field):
        assert (mask.shape, mask.dtype) == (size[::-1], bool)


def test_bare_skin_has_nothing_as_dark_as_a_lesion():
    for seed in range(4):
        green = cv2.blur(bare_skin(seed)[..., 1], (15, 15))
        assert green.min() > 0.75 * np.median(green)


def test_diagnoses_have_their_own_colours():
    def colour(diagnosis):
        lesion = simulate(10, diagnosis=diagnosis)
        return lesion.image[lesion.mask].mean(axis=0)

    nevus, vascular = colour("nevus"), colour("vascular lesion")
    assert nevus[0] > nevus[1] > nevus[2]
    assert vascular[0] > vascular[2] > vascular[1]
    assert colour("melanoma").sum() < 0.75 * colour("basal cell carcinoma").sum()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("seed", -1),
        ("diagnosis", "wart"),
        ("size", (0, 450)),
        ("size", (5000, 10)),
        ("hairs", -1),
        ("defocus", -1.0),
        ("defocus", float("nan")),
    ],
)
def test_an_invalid_argument_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=name):
        simulate(**{"seed": 0, name: value})


@pytest.mark.parametrize("image", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3))])
def test_hair_is_refused_on_anything_but_an_rgb_image(image):
    with pytest.raises(ValueError, match="uint8 RGB"):
        draw_hair(image, 0, 1)
