"""Noise that only rises from its ground, as after subtracting a background or in few photons, is no dust."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice

SHAPE = 260, 300
DISCS = ball(SHAPE, (60, 70), 9) | ball(SHAPE, (150, 220), 11) | ball(SHAPE, (210, 90), 8)
SIGNAL = ndimage.gaussian_filter(1.0 * DISCS, 0.8)


def assert_only_discs(mask):
    assert dice(mask, DISCS) > 0.9
    assert ndimage.label(mask)[1] < 10


@pytest.mark.parametrize("height", [8, 20])
@pytest.mark.parametrize("subtracted", [0, 0.5, 1, 1.5, 2])
def test_a_ground_that_was_clipped_to_zero(height, subtracted):
    noise = np.random.default_rng(0).standard_normal(SHAPE)
    assert_only_discs(gpuseg.segment((height * SIGNAL + noise - subtracted).clip(0)).mask)


@pytest.mark.parametrize("dark", [0.03, 0.1, 0.3])
@pytest.mark.parametrize("is_multiplied", [False, True])
def test_a_few_photons(dark, is_multiplied):
    rng = np.random.default_rng(0)
    photons = rng.poisson(dark + 8 * SIGNAL)
    image = rng.gamma(photons, 30) + rng.normal(100, 5, SHAPE) if is_multiplied else photons
    assert_only_discs(gpuseg.segment(image).mask)


def test_small_spots_on_a_clipped_ground_are_all_found():
    points = np.zeros(SHAPE)
    points[10::20, 10::20] = 120
    image = ndimage.gaussian_filter(points, 1.2) + np.random.default_rng(0).standard_normal(SHAPE)
    labels, count = ndimage.label(gpuseg.segment((image - 1).clip(0)).mask)
    assert count == len(np.unique(labels[points > 0])) == np.count_nonzero(points)


@pytest.mark.parametrize("subtracted", [0, 0.7, 1.3])
@pytest.mark.parametrize("seed", range(3))
def test_a_ground_that_was_smoothed_before_it_was_clipped(subtracted, seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(SHAPE), 1)
    assert_only_discs(gpuseg.segment((50 * SIGNAL + noise / noise.std() - subtracted).clip(0)).mask)


@pytest.mark.parametrize("brightness", [1, 100])
def test_dim_objects_on_a_ground_without_noise_are_no_noise(brightness):
    rows, columns = np.indices(SHAPE)
    dim = (np.hypot(rows % 30 - 15, columns % 30 - 15) < 4) & ~ndimage.binary_dilation(DISCS, iterations=12)
    image = (brightness * SIGNAL + ndimage.gaussian_filter(0.3 * dim, 0.8) - 0.02).clip(0)
    assert dice(gpuseg.segment(image).mask, dim | DISCS) > 0.9


@pytest.mark.parametrize("law", ["exponential", "laplace"])
def test_a_few_small_objects_in_long_tails_are_found_and_none_are_invented(law):
    rows, columns = np.indices(SHAPE)
    spots = np.hypot(rows % 130 - 65, columns % 100 - 50) < 4
    for seed in range(4):
        noise = getattr(np.random.default_rng(seed), law)(size=SHAPE)
        assert dice(gpuseg.segment(noise / noise.std() + 2 * spots).mask, spots) > 0.6
        assert not gpuseg.segment(noise).mask.any()
