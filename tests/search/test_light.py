"""The light is that of the ground that shows."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from gpuseg.statistics.light import NARROW, Ground
from tests.support import ball, dice, with_noise


@pytest.mark.parametrize("margin", [0.7, 0.3], ids=["rounds down in float32", "rounds up"])
def test_missing_points_are_no_ground(margin):
    rows, columns = np.indices((60, 60)) / 30 - 1
    light = 0.1 * (rows**2 + columns)
    levels = np.where(np.hypot(rows, columns) < 0.9, light, np.nan)
    found = Ground(1.0, np.float64(margin), NARROW).smooth(levels, np.zeros_like(levels))
    np.testing.assert_allclose(found, light, atol=0.005)


@pytest.mark.parametrize("rise", [1, 1.2, 1.5])
def test_a_ramp_is_light_although_it_passes_the_object_s_level_between_the_excerpt_s_strips(rise):
    truth = ball((64, 64, 120), (32, 32, 42), 12)
    image = with_noise(ndimage.gaussian_filter(truth * 1.0, 0.7) + np.linspace(0, rise, 120), 0.02)
    assert dice(gpuseg.segment(image).mask, truth) > 0.97


@pytest.mark.parametrize("rise", [1.5, 2])
@pytest.mark.parametrize("seed", range(4))
def test_a_few_specks_on_a_ramp_are_all_that_is_found(seed, rise):
    shape = 56, 90, 100
    places = np.random.default_rng(seed).uniform(5, np.subtract(shape, 5), (3, 3))
    truth = np.any([ball(shape, place, 4) for place in places], 0)
    image = with_noise(truth + np.linspace(0, rise, 100), 0.03, seed=seed)
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


@pytest.mark.parametrize("radius", [14, 18, 22])
def test_a_ball_in_heavy_noise_on_a_ramp_is_no_pattern(radius):
    truth = ball((70, 100, 110), (34, 48, 60), radius)
    image = with_noise(truth + np.linspace(0, 1.4, 110), 0.42)
    assert dice(gpuseg.segment(image).mask, truth) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_a_broad_object_that_the_strips_cut_is_no_patch_of_light(seed):
    image, truth = gpuseg.datasets.noisy_object((136,) * 3, noise=0.2, seed=seed)
    assert dice(gpuseg.segment(image).mask, truth) > 0.97
