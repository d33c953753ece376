"""Light that multiplies the objects, and haze that only lies on them."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import dice, with_noise

SHAPE = 200, 280
ROWS, COLUMNS = np.indices(SHAPE)
DISCS = np.hypot(ROWS % 40 - 20, COLUMNS % 40 - 20) < 7
SOFT = ndimage.gaussian_filter(1.0 * DISCS, 0.7)
BEAM = np.hypot(ROWS / 200 - 0.5, COLUMNS / 280 - 0.5) ** 2 * 2
LIGHTS = {"beam": 0.1**BEAM, "decay": 0.1 ** (COLUMNS / 280), "ramp": 1 - 0.9 * COLUMNS / 280}


def photographed(light, contrast, seed=0):
    return 100.0 + np.random.default_rng(seed).poisson(600 * light * (1 + contrast * SOFT))


def assert_every_disc_and_nothing_else(mask):
    mask = np.asarray(mask)
    assert mask[20::40, 20::40].all()
    assert ndimage.label(mask)[1] == 5 * 7
    assert dice(mask, DISCS) > 0.95


@pytest.mark.parametrize("contrast", [-0.4, 0.4])
@pytest.mark.parametrize("light", LIGHTS)
def test_objects_are_found_under_a_tenth_of_the_light(light, contrast):
    assert_every_disc_and_nothing_else(gpuseg.segment(photographed(LIGHTS[light], contrast)).mask)


def test_so_they_are_in_a_negative_and_on_every_backend(backend):
    assert_every_disc_and_nothing_else(
        gpuseg.segment(-photographed(LIGHTS["ramp"], -0.4), backend=backend).mask
    )


def test_blocks_agree_with_memory():
    image = photographed(LIGHTS["decay"], -0.4)
    blocks = pytest.importorskip("dask.array").from_array(image, 100)
    assert_every_disc_and_nothing_else(gpuseg.segment(blocks).mask)


def test_a_stored_fit_follows_another_light(tmp_path):
    gpuseg.fit(photographed(LIGHTS["decay"], -0.4)).save(tmp_path / "fit.json")
    fit = gpuseg.Fit.load(tmp_path / "fit.json")
    for light in LIGHTS["decay"][:, ::-1], 0.3:
        assert_every_disc_and_nothing_else(gpuseg.segment(photographed(light, -0.4, seed=1), fit).mask)


def test_stains_on_the_dim_side_of_a_haze_stay_ground():
    stains = ndimage.gaussian_filter(1.0 * (np.hypot(ROWS % 40, COLUMNS % 40) < 8), 1)
    image = with_noise(3 * LIGHTS["ramp"] - SOFT - 0.2 * stains * (COLUMNS > 140), 0.03)
    assert_every_disc_and_nothing_else(gpuseg.segment(image).mask)
