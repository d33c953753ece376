"""Objects whose edges are many pixels wide, as at a high magnification."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, with_noise


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("blur", [2, 3, 4, 6, 9])
def test_a_clean_blurred_disc_keeps_its_area(blur, sign):
    disc = ball((300, 300), (140, 160), 6 + 4 * blur)
    soft = ndimage.gaussian_filter(1.0 * disc, blur)
    area = gpuseg.segment(with_noise(sign * soft, 0.01)).mask.sum()
    assert 0.99 * (soft > 1 / 2).sum() < area < 1.03 * disc.sum()


@pytest.mark.parametrize("shape", [(300, 300), (72, 72, 72)])
def test_a_blurred_phase_keeps_its_fraction_by_every_route(shape):
    field = ndimage.gaussian_filter(np.random.default_rng(0).standard_normal(shape), 8)
    phase = field > np.quantile(field, 0.7)
    image = with_noise(ndimage.gaussian_filter(1.0 * phase, 2), 0.03)
    blocks = pytest.importorskip("dask.array").from_array(image, 64)
    for result in gpuseg.segment(image), gpuseg.segment(image, gpuseg.fit(image)), gpuseg.segment(blocks):
        assert np.asarray(result.mask).mean() == pytest.approx(0.3, abs=0.008)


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
