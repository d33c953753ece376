"""A picture under colour filters, a halftone or a fibre bundle gives the mask of its brightness."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from gpuseg.backends import select_backend
from gpuseg.image.rasters import Raster
from tests.support import assert_routes_agree, ball, dice, with_noise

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


BROAD = np.any([ball(SHAPE, at, 22) for at in ((55, 60), (100, 190), (145, 90), (195, 250))], 0)
SCENE = 0.8 - 0.5 * ndimage.gaussian_filter(1.0 * BROAD, 1)


def filters(side):
    return np.take((0.4, 1, 0.6), (ROWS + 1) // side % 2 + COLUMNS // side % 2)


def waves(period, *degrees):
    """Their mean, from 0 to 1."""
    places = [ROWS * np.sin(angle) + COLUMNS * np.cos(angle) for angle in np.radians(degrees)]
    return (1 + np.cos(2 * np.pi * np.array(places) / period).mean(0)) / 2


RASTERS = {
    "filters of 2 by 2 pixels": SCENE * filters(2),
    "filters of 3 by 3": SCENE * filters(3),
    "filters of 4 by 4": SCENE * filters(4),
    "sixteen filters": SCENE * np.random.default_rng(3).uniform(0.3, 1, (4, 4))[ROWS % 4, COLUMNS % 4],
    "a fibre bundle": SCENE * waves(5.3, 10, 70, 130),
    "a screen": SCENE * waves(6.4, 3) * waves(6.4, 93),
    "a halftone": ndimage.gaussian_filter(1.0 * (waves(6.3, 40, 130) < SCENE), 0.7),
}


@pytest.mark.parametrize("name", RASTERS)
def test_objects_are_found_under_a_raster(name):
    assert dice(gpuseg.segment(with_noise(RASTERS[name], 0.02)).mask, BROAD) > 0.95


def test_so_they_are_by_every_route_and_beside_a_gap(backend):
    image = with_noise(RASTERS["filters of 3 by 3"], 0.02)
    image[10:20, 120:160] = np.nan
    assert dice(assert_routes_agree(image, backend, 63), BROAD) > 0.95


def test_an_empty_raw_frame_has_no_object():
    assert not gpuseg.segment(with_noise(filters(2), 0.02)).mask.any()


def test_a_plain_patch_in_a_fine_pattern_is_a_region():
    region = ball(SHAPE, (100, 130), 50)
    image = with_noise(np.where(region, filters(2).mean(), filters(2)), 0.02)
    mask = gpuseg.segment(image, "bhattacharyya").mask
    assert max(dice(mask, region), dice(~mask, region)) > 0.95


DOTS = np.hypot(ROWS % 8 - 3.5, COLUMNS % 8 - 3.5) < 2.6
CHANCE = np.random.default_rng(0).random((40, 40))[ROWS // 8, COLUMNS // 8]
ARRAYS = {
    "even": DOTS * 1.0,
    "with dots missing": DOTS * (CHANCE > 0.1),
    "of any brightness": DOTS * (0.6 + CHANCE),
    "with a few strong dots": DOTS * (1 + (CHANCE < 0.03)),
    "with bare patches": DOTS & ~BROAD,
}


@pytest.mark.parametrize("name", ARRAYS)
def test_an_array_keeps_its_dots(name):
    image = with_noise(ndimage.gaussian_filter(1.0 * ARRAYS[name], 0.6), 0.03)
    assert dice(gpuseg.segment(image).mask, ARRAYS[name] > 0) > 0.85


@pytest.mark.parametrize("period", range(2, 9))
def test_the_blur_leaves_the_mean_of_a_tile_up_to_borders_and_gaps(period):
    tile = np.random.default_rng(period).random((period, period))
    stack = np.tile(tile, (9, 8))[None]
    stack[0, 4 * period, 4 * period] = np.nan
    level = Raster((0, 1), period).removed(select_backend("numpy"), stack)
    np.testing.assert_allclose(level, np.where(np.isnan(stack), np.nan, tile.mean()))


@pytest.mark.parametrize("ground", [0.2, 0.8])
def test_a_fibre_bundle_in_its_round_stop(ground):
    field = ball(SHAPE, (100, 130), 98)
    things = np.any([ball(SHAPE, at, 22) for at in ((70, 90), (100, 180), (150, 120))], 0)
    scene = ground + (1 - 2 * ground) * ndimage.gaussian_filter(1.0 * things, 1)
    assert dice(gpuseg.segment(with_noise(field * scene * waves(5.3, 10, 70, 130), 0.02)).mask, things) > 0.93


def test_a_large_chequered_object_is_no_raster():
    rows, columns = np.indices((1300, 1300))
    region = (abs(rows - 650) < 560) & (abs(columns - 650) < 560)
    image = with_noise(region * (-1.0) ** (rows // 2 + columns // 2), 0.2)
    assert dice(gpuseg.segment(image).mask, region) > 0.97
