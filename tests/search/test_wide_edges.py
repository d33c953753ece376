"""Objects whose edges are many pixels wide, as at a high magnification."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, with_noise


@pytest.mark.parametrize("blur", [4, 6, 9])
def test_a_clean_blurred_disc_keeps_its_area(blur):
    disc = ball((300, 300), (140, 160), 6 + 4 * blur)
    mask = gpuseg.segment(with_noise(ndimage.gaussian_filter(1.0 * disc, blur), 0.01)).mask
    assert mask.sum() == pytest.approx(disc.sum(), rel=0.17)


@pytest.mark.parametrize("seed", range(3))
def test_on_coarse_cells_their_slopes_are_no_speckle(seed):
    centres = np.zeros((1300, 1500), bool)
    centres[tuple(np.random.default_rng(seed).integers(50, 1250, (2, 30)))] = True
    spots = ndimage.distance_transform_edt(~centres) < 15
    result = gpuseg.segment(with_noise(ndimage.gaussian_filter(1.0 * spots, 5), 0.005))
    assert isinstance(result.model, gpuseg.LocalContrast)
    assert dice(result.mask, spots) > 0.88


def test_the_wide_slopes_of_a_glow_do_not_set_the_scale_for_sharp_spots():
    rows, columns = np.indices((300, 340))
    spots = np.hypot(rows % 110 - 30, columns % 110 - 28) < 3.5
    glow = 5 * np.exp(-(np.hypot(rows - 150, columns - 130) ** 2) / 800)
    mask = gpuseg.segment(with_noise(ndimage.gaussian_filter(1.0 * spots, 1) + glow, 0.1)).mask
    assert mask[spots].mean() > 0.9
    assert mask[glow > 1].mean() < 0.2
