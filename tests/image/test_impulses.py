"""Salt and pepper adds no objects, and what only looks like it stays."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import gpuseg
from gpuseg.image.impulses import find_impulses
from gpuseg.image.probes import Probes, probe_positions
from tests.support import ball, dice, with_noise


def strewn(image, share, values):
    rng = np.random.default_rng(0)
    return np.where(rng.random(image.shape) < share, rng.choice(values, image.shape), image).astype("u1")


@pytest.mark.parametrize(("share", "values"), [(0.02, [255]), (0.05, [255]), (0.08, [0, 255])])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_cell_stays_one_object(share, values, channels):
    cell = data.cell()
    mask = gpuseg.segment(strewn(np.dstack([cell] * channels), share, values)).mask
    assert dice(mask, cell > 110) > 0.95
    assert ndimage.label(mask)[1] == 1


@pytest.mark.parametrize("shape", [(90, 100), (30, 36, 40)])
def test_by_every_route(backend, shape):
    truth = ball(shape, np.divide(shape, 2), min(shape) / 4)
    image = strewn(with_noise(80 + 20 * truth, 4), 0.15, [0, 255])
    chunked = pytest.importorskip("dask.array").from_array(image, 24)
    for mask in gpuseg.segment(image, backend=backend).mask, gpuseg.segment(chunked).mask.compute():
        assert dice(mask, truth) > 0.95


def test_saturated_objects_amid_salt_keep_their_size():
    truth = ball((200, 220), (70, 80), 12) | ball((200, 220), (140, 150), 20)
    assert (
        dice(gpuseg.segment(strewn(with_noise(60 + 300 * truth, 5).clip(0, 255), 0.03, [255])).mask, truth)
        > 0.97
    )


RNG = np.random.default_rng(0)
ROWS, COLUMNS = np.indices((200, 220))
LOOK_ALIKES = {
    "hairlines": np.where((ROWS + 2 * COLUMNS // 3) % 40 == 0, 255, RNG.normal(60, 5, ROWS.shape)),
    "few photons": RNG.poisson(0.8, ROWS.shape),
    "clipped noise": RNG.normal(128, 60, ROWS.shape).clip(0, 255),
    "clipped tails": (128 + 4 * RNG.standard_cauchy(ROWS.shape)).clip(0, 255),
}


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_what_is_not_strewn(name):
    pixels = LOOK_ALIKES[name].reshape(1, -1).astype("f4")
    probes = Probes.of(pixels[:, probe_positions(ROWS.shape)], ROWS.shape)
    assert find_impulses(probes, lambda places: pixels[:, places]) == []
