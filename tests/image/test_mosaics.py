"""A colour camera's raw frame gives the mask of its brightness."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, with_noise

SHAPE = 201, 260
ROWS, COLUMNS = np.indices(SHAPE)
CELLS = np.any([ball(SHAPE, at, 9) for at in ((40, 50), (100, 200), (160, 110), (120, 30))], 0)
FILTERS = ROWS % 2 + COLUMNS % 2


def raw(ground, cells, seed=0):
    """From the red, green and blue of each."""
    soft = ndimage.gaussian_filter(1.0 * CELLS, 1)
    light = np.take(ground, FILTERS) * (1 - soft) + np.take(cells, FILTERS) * soft
    return (100 + 2000 * with_noise(light, 0.01, seed)).astype(np.uint16)


FRAMES = {
    "grey cells": ((0.5, 1, 0.7), (0.2, 0.4, 0.28)),
    "a stain": ((0.8, 1, 0.6), (0.6, 0.3, 0.5)),
    "red as strong as green": ((1, 1, 0.4), (0.5, 0.5, 0.2)),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", FRAMES)
def test_cells_are_found_with_their_own_outline(name, seed):
    result = gpuseg.segment(raw(*FRAMES[name], seed))
    assert isinstance(result.model, gpuseg.LocalContrast)
    assert dice(result.mask, CELLS) > 0.95


def test_so_they_are_on_every_backend_and_beside_missing_pixels(backend):
    image = raw(*FRAMES["a stain"]).astype(float)
    image[40, 50] = np.nan
    mask = gpuseg.segment(image, backend=backend).mask
    assert dice(mask, CELLS) > 0.95
    assert mask[39:42, 49:52].sum() == 8


def test_blocks_agree_with_memory():
    image = raw(*FRAMES["grey cells"])
    blocks = pytest.importorskip("dask.array").from_array(image, 63)
    assert dice(np.asarray(gpuseg.segment(blocks).mask), gpuseg.segment(image).mask) > 0.99


def test_a_region_that_is_chequered_stays_an_object():
    region = ball(SHAPE, (100, 130), 70)
    assert dice(gpuseg.segment(with_noise(region * (-1.0) ** FILTERS, 0.2)).mask, region) > 0.97
