"""Broad objects under light that no quadratic follows."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from gpuseg.statistics.trends import WAVY, trend
from tests.support import ball, dice, with_noise

SHAPE = 180, 220
DOWN, ACROSS = np.indices(SHAPE) / np.reshape(SHAPE, (2, 1, 1))
DISC = ball(SHAPE, (95, 100), 48)
LIGHTS = {
    "spot": np.exp(-(np.hypot(DOWN - 0.3, ACROSS - 0.7) ** 2) / 0.12),
    "wave": (1 + np.sin(5 * ACROSS + 3 * DOWN)) / 2,
}


def lit(light, sign, seed=0):
    return with_noise(5 * LIGHTS[light] + sign * ndimage.gaussian_filter(1.0 * DISC, 1), 0.05, seed)


def test_a_trend_follows_a_polynomial_across_a_step():
    light = 8 * (ACROSS - 0.5) ** 4 + 4 * (DOWN - 0.4) ** 3 * ACROSS
    assert np.ptp(trend((light + DISC)[::3, ::3], WAVY) - light[::3, ::3]) < 0.05 * np.ptp(light)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("light", LIGHTS)
def test_a_broad_object_is_found_under_five_times_its_contrast(light, sign):
    result = gpuseg.segment(lit(light, sign))
    assert dice(result.mask, DISC) > 0.98
    assert result.confidence > 0.5


def test_so_it_is_on_every_backend_and_with_its_side_named(backend):
    assert dice(gpuseg.segment(lit("wave", -1), foreground="dark", backend=backend).mask, DISC) > 0.98


def test_and_in_a_volume():
    truth, (deep, down, across) = ball((48, 48, 48), (24, 22, 25), 12), np.indices((48, 48, 48)) / 48
    image = with_noise(truth + 1.5 * np.sin(4 * across + 2 * down + deep), 0.05)
    assert dice(gpuseg.segment(image).mask, truth) > 0.95


def test_blocks_agree_with_memory():
    blocks = pytest.importorskip("dask.array").from_array(lit("spot", -1), 64)
    assert dice(np.asarray(gpuseg.segment(blocks).mask), DISC) > 0.98


def test_a_stored_fit_follows_another_light(tmp_path):
    gpuseg.fit(lit("wave", 1)).save(tmp_path / "fit.json")
    assert dice(gpuseg.segment(lit("spot", 1), gpuseg.Fit.load(tmp_path / "fit.json")).mask, DISC) > 0.98


@pytest.mark.parametrize(("light", "contrast"), [(0.15**DOWN, 0.5), (0.5 + LIGHTS["wave"], -0.5)])
def test_a_magnified_image_is_judged_at_the_scale_of_its_edges(light, contrast):
    rows, columns = np.indices(SHAPE)
    discs = 1.0 * (np.hypot(rows % 45 - 22, columns % 44 - 22) < 8)
    image = light * (1 + contrast * ndimage.gaussian_filter(discs, 1.3))
    large, truth = (ndimage.zoom(each, 4, order=1, mode="nearest") for each in (image, discs))
    assert dice(gpuseg.segment(with_noise(large, 0.01)).mask, truth > 0.5) > 0.95
