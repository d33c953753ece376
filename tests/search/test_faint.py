"""Objects near the limit of detection come out whole."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import draw

import gpuseg
from tests.support import ball, dice, with_noise


@pytest.mark.parametrize(("shape", "spread"), [((160, 170), 0.85), ((56, 52, 60), 1.25)])
def test_a_faint_difference_in_spread_gives_one_body_and_no_specks(shape, spread):
    truth = ball(shape, np.divide(shape, 2), 0.3 * min(shape))
    for seed in range(6):
        image = np.random.default_rng(seed).normal(0, np.where(truth, spread, 1))
        assert dice(gpuseg.segment(image).mask, truth) > 0.65  # Specks give 0.5 or less.


def spots(shape, radius=3.5, spacing=36):
    offsets = (np.indices(shape) + 7) % spacing - spacing // 2
    return np.square(offsets).sum(0) < radius**2


def fibre(shape):
    rows, columns = np.indices(shape)
    return abs(rows - shape[0] / 2 - 40 * np.sin(columns / 45)) < 2


def best_blur_and_threshold(image, truth):
    """Chosen with the truth in hand."""
    blurs = (ndimage.gaussian_filter(image, sigma) for sigma in (1, 1.5, 2, 3))
    return max(dice(blurred > level, truth) for blurred in blurs for level in np.arange(0.2, 1, 0.1))


FAINT = {
    "spots": (spots((230, 250)), 1.0),
    "a fibre": (fibre((230, 250)), 1.0),
    "spots in a volume": (spots((40, 72, 72), spacing=24), 1.6),
}


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", FAINT)
def test_small_things_whose_edges_drown_are_found_by_their_height(name, sign):
    truth, noise = FAINT[name]
    images = [with_noise(ndimage.gaussian_filter(truth * 1.0, 0.8), noise, seed) for seed in range(4)]
    found = np.mean([dice(gpuseg.segment(sign * image).mask, truth) for image in images])
    assert found > 2 / 3 * np.mean([best_blur_and_threshold(image, truth) for image in images])


def test_faint_spots_are_counted_and_their_fit_is_as_sure():
    truth = spots((300, 320))
    image = with_noise(ndimage.gaussian_filter(truth * 1.0, 0.8), 0.55)
    results = gpuseg.segment(image), gpuseg.segment(image, gpuseg.fit(image))
    assert len(results[0].objects()) == pytest.approx(ndimage.label(truth)[1], abs=1)
    assert min(result.confidence for result in results) > 0.5


NOISES = {
    "a few photons": lambda rng, light: rng.poisson(0.4 * light),
    "photons through a lens": lambda rng, light: ndimage.gaussian_filter(rng.poisson(4 * light) * 1.0, 1),
    "Rician": lambda rng, light: np.hypot(rng.normal(light), rng.normal(0 * light)),
    "amplified photons": lambda rng, light: rng.gamma(rng.poisson(3 * light) + 1e-9) + rng.normal(0 * light),
}


@pytest.mark.parametrize("shape", [(260, 300), (40, 70, 64)])
@pytest.mark.parametrize("name", NOISES)
def test_the_long_tail_of_a_noise_is_no_object(name, shape):
    light = 1 + np.indices(shape)[-1] / shape[-1]
    for seed in range(4):
        assert not gpuseg.segment(NOISES[name](np.random.default_rng(seed), light)).mask.any()


def test_faint_spots_are_found_beside_a_few_clear_ones():
    truth = spots((300, 320), radius=4.5)
    heights = np.where(np.indices(truth.shape)[0] < 29, 3.0, 1.0)
    for seed in range(3):
        image = with_noise(ndimage.gaussian_filter(truth * heights, 0.8), 1.1, seed)
        assert dice(gpuseg.segment(image).mask, truth) > 0.55  # The clear ones alone give 0.2.


@pytest.mark.parametrize("seed", range(3))
def test_so_are_those_that_show_only_on_a_coarser_scale(seed):
    faint, clear = spots((300, 320), radius=4.5), ball((300, 320), (150, 160), 9)
    image = with_noise(ndimage.gaussian_filter(np.maximum(1.1 * faint, 8 * clear), 0.8), 1, seed)
    assert dice(gpuseg.segment(image).mask, faint | clear) > 0.65


@pytest.mark.parametrize("seed", range(6))
def test_a_lopsided_haze_beside_clear_objects_is_none(seed):
    truth = ball((360, 360), (90, 100), 8) | ball((360, 360), (250, 270), 9)
    haze = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(truth.shape), 8)
    image = with_noise(8 * ndimage.gaussian_filter(1.0 * truth, 0.8) + np.exp(haze / haze.std() / 2), 1, 9)
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_broad_faint_cells_are_found_beside_a_bright_speck(seed):
    shape = 300, 320
    cells = ball(shape, (70, 80), 15) | ball(shape, (200, 240), 13) | ball(shape, (230, 90), 14)
    image = ndimage.gaussian_filter(1.3 * cells + 10 * ball(shape, (90, 250), 3), 0.8)
    assert dice(gpuseg.segment(with_noise(image, 1, seed)).mask, cells) > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_hairlines_are_not_their_own_fainter_kin(seed):
    truth = np.zeros((400, 420), bool)
    truth[50::90], truth[:, 70::130] = True, True
    assert dice(gpuseg.segment(with_noise(5.5 * truth, 1, seed)).mask, truth) > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_slanted_hairlines_are_no_region_of_noise(seed):
    truth, rng = np.zeros((300, 320), bool), np.random.default_rng(seed)
    for start, stop in rng.integers(0, 300, (8, 2)):
        truth[draw.line(0, start, 299, stop)] = True
    assert dice(gpuseg.segment(with_noise(7.0 * truth, 1, seed)).mask, truth) > 0.6
