import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import gpuseg
from gpuseg import datasets
from tests.support import ball, dice, rough_outline, with_noise

TRUTH = datasets.silhouette((128, 128))


@pytest.mark.parametrize(
    ("scene", "hint", "expected"),
    [
        (datasets.invisible_object, {}, gpuseg.Bhattacharyya),
        (datasets.striped_object, {}, gpuseg.Bhattacharyya),
        (datasets.invisible_object, {"init": rough_outline(TRUTH)}, gpuseg.Bhattacharyya),
        (datasets.shaded_object, {}, gpuseg.LocalContrast),
        (datasets.shaded_object, {"box": (8, 20, 120, 115)}, gpuseg.LocalContrast),
        (datasets.shaded_object, {"init": rough_outline(TRUTH)}, gpuseg.LocalContrast),
        (datasets.correlated_colour, {"box": (8, 20, 120, 115)}, gpuseg.Bhattacharyya),
    ],
)
def test_the_choice_is_reported_and_reproduces_the_mask(scene, hint, expected):
    image, truth = scene(TRUTH.shape)
    result = gpuseg.segment(image, **hint)
    assert isinstance(result.model, expected)
    assert dice(result.mask, truth) > 0.9
    np.testing.assert_array_equal(gpuseg.segment(image, result.model, **hint).mask, result.mask)


def test_edges_stay_visible_in_a_large_noisy_image():
    image, truth = datasets.shaded_object((1200, 1200), noise=0.5)
    assert dice(gpuseg.segment(image).mask, truth) > 0.99


def test_finds_all_24_coins_under_uneven_light():
    components, _ = ndimage.label(gpuseg.segment(data.coins()).mask)
    areas = np.bincount(components.ravel())[1:]
    assert ((areas > 900) & (areas < 3500)).sum() == 24
    assert areas[areas <= 900].sum() < 0.002 * areas.sum()


def test_keeps_lines_one_pixel_wide():
    truth = np.zeros((200, 200), bool)
    truth[100, 20:180] = truth[20:180, 51] = True
    assert dice(gpuseg.segment(with_noise(truth, 0.03)).mask, truth) > 0.99


def test_keeps_beads_that_fill_a_thousandth_of_a_stack():
    shape = 32, 100, 100
    truth = ball(shape, (10, 30, 60), 3.4) | ball(shape, (22, 70, 25), 3.4)
    assert dice(gpuseg.segment(np.random.default_rng(0).poisson(20 + 50 * truth)).mask, truth) > 0.95


@pytest.mark.parametrize("radius", [2, 6])
def test_a_small_mark_grows_to_the_object(radius):
    image = with_noise(TRUTH, 0.35)
    assert dice(gpuseg.segment(image, init=ball(TRUTH.shape, (83, 56), radius)).mask, TRUTH) > 0.98


def test_a_box_cuts_an_object_from_clutter_of_the_same_brightness():
    rng = np.random.default_rng(0)
    clutter = rng.uniform(0, 1, (6, 3))[rng.integers(0, 6, (16, 16))].repeat(8, 0).repeat(8, 1)
    image = with_noise(np.where(TRUTH[..., None], [0.9, 0.1, 0.5], clutter), 0.03)
    assert dice(gpuseg.segment(image, box=(10, 20, 118, 114)).mask, TRUTH) > 0.95


def test_a_box_around_a_few_lines_of_a_page_gives_their_ink():
    within = np.s_[40:120, 100:250]
    boxed = gpuseg.segment(data.page(), box=(40, 100, 120, 250)).mask
    assert dice(boxed[within], gpuseg.segment(data.page()).mask[within]) > 0.95


@pytest.mark.parametrize(("looks", "contrast"), [(1, 4), (1, 9), (2, 30)])
@pytest.mark.parametrize("shape", ["disc", "band"])
def test_speckle_leaves_no_holes_in_a_bright_object(looks, contrast, shape):
    truth = ball((256, 256), (120, 130), 60) if shape == "disc" else abs(np.indices((256, 256))[0] - 110) < 10
    image = np.random.default_rng(0).gamma(looks, 1 + contrast * truth)
    assert dice(gpuseg.segment(image).mask, truth) > 0.97


def test_few_clear_objects_on_the_named_side_are_not_lost_among_many_on_the_other():
    shape = 200, 200
    rows, columns = np.indices(shape)
    spots, pores = (
        ball(shape, (50, 50), 6) | ball(shape, (150, 100), 6),
        np.hypot(rows % 50 - 25, columns % 50 - 25) < 7,
    )
    light = 1 - ((rows - 100) ** 2 + (columns - 100) ** 2) / 200**2
    image = with_noise(light * np.select([spots, pores], [1.5, 0], 0.5), 0.01)
    assert dice(gpuseg.segment(image, foreground="bright").mask, spots) > 0.9


def test_guided_needs_a_hint():
    with pytest.raises(ValueError, match="needs a hint"):
        gpuseg.segment(with_noise(TRUTH, 0.1), "guided")


def test_a_noisy_fibre_is_not_given_up_for_the_densities_of_darker_things():
    rows, columns = np.indices((200, 280))
    fibre = abs(rows - 100 - 60 * np.sin(columns / 40)) < 1.6
    dark = np.any([ball(fibre.shape, centre, 12) for centre in ((50, 50), (150, 200), (50, 150))], 0)
    light = 0.5 + fibre - 0.5 * (dark & ~fibre)
    image = light + with_noise(0 * light, 0.25) * np.sqrt(light / light.mean())
    assert dice(gpuseg.segment(image, foreground="bright").mask, fibre) > 0.9


@pytest.mark.parametrize(("reach", "sign"), [(5, 1), (7, -1), (10, 1)])
def test_an_object_and_its_halo_are_no_pattern(reach, sign, backend):
    truth = np.any([ball((240, 300), at, 16) for at in ((60, 70), (70, 200), (170, 120), (180, 240))], 0)
    image = ndimage.gaussian_filter(1.0 * truth, 1) - 0.9 * ndimage.gaussian_filter(1.0 * truth, reach)
    assert dice(gpuseg.segment(with_noise(sign * image, 0.03), backend=backend).mask, truth) > 0.95
