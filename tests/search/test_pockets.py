"""Objects of which only the rim stands out are taken whole, and rings and nets are not."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import gpuseg
from tests.support import assert_routes_agree, dice, distance_from, mottle, with_noise

SHAPE = 200, 240
# Three touch around a gap, and the border cuts one.
PLACES = (40, 40), (40, 79), (74, 59), (150, 60), (130, 150), (50, 180), (196, 200)
DEPTHS = np.max([20 - distance_from(place, SHAPE) for place in PLACES], 0)
CELLS, RIMS = DEPTHS > 0, (DEPTHS > 0) & (DEPTHS < 3)


def outlined(rim, inside):
    picture = np.where(RIMS, rim, CELLS * inside)
    return with_noise(0.5 + ndimage.gaussian_filter(picture, 0.8), 0.01)


IMAGES = {
    "dark rims, lit within": outlined(-0.3, 0.05),
    "dark rims, grainy within": outlined(-0.3, 0.04 * mottle(SHAPE, 1.5)),
    "bright rims, dark within": outlined(0.3, -0.04),
}


@pytest.mark.parametrize("name", IMAGES)
def test_cells_are_whole_and_are_counted(name):
    result = gpuseg.segment(IMAGES[name])
    assert dice(result.mask, CELLS) > 0.95
    labels = result.objects().labels
    assert sorted(labels[tuple(np.transpose(PLACES))]) == list(range(1, 1 + len(PLACES)))
    assert labels.max() == len(PLACES)


def test_by_every_route(backend):
    image = np.tile(IMAGES["dark rims, lit within"][:180], (2, 2))
    assert dice(assert_routes_agree(image, backend, 128), np.tile(CELLS[:180], (2, 2))) > 0.95


def test_a_saved_fit_fills_them_too(tmp_path):
    gpuseg.fit(IMAGES["dark rims, lit within"]).save(tmp_path / "fit.json")
    mask = gpuseg.segment(outlined(-0.3, 0), gpuseg.Fit.load(tmp_path / "fit.json")).mask
    assert dice(mask, CELLS) > 0.95


@pytest.mark.parametrize("rim", [0.3, -0.3])
def test_rings_around_the_plain_ground_stay_rings(rim):
    assert not gpuseg.segment(outlined(rim, 0)).mask[DEPTHS > 6].any()


def test_the_meshes_of_a_net_stay_open_whatever_their_shades():
    rows, columns = np.indices(SHAPE)
    net = (rows % 110 < 3) | (columns % 30 < 3)
    shades = np.random.default_rng(0).uniform(0, 0.1, (2, 8))[rows // 110, columns // 30]
    image = with_noise(ndimage.gaussian_filter(np.where(net, 0.6, shades), 0.8), 0.01)
    assert dice(gpuseg.segment(image, foreground="bright").mask, net) > 0.9


def test_print_keeps_its_counters():
    page = data.page()
    ink = gpuseg.segment(page).mask
    assert (ndimage.binary_fill_holes(ink) & ~ink).sum() > 200


def test_beside_missing_rows_and_as_a_volume_of_one_slice():
    image = IMAGES["dark rims, lit within"].copy()
    assert dice(gpuseg.segment(image[None], channel_axis=None).mask[0], CELLS) > 0.95
    image[100:103] = np.nan
    assert dice(gpuseg.segment(image).mask, CELLS) > 0.95


def test_a_dask_array_that_is_fitted_on_strips():
    image, truth = (np.tile(each[:180], (10, 8)) for each in (IMAGES["dark rims, lit within"], CELLS))
    mask = gpuseg.segment(pytest.importorskip("dask.array").from_array(image, 600)).mask
    assert dice(mask.compute(), truth) > 0.95


def test_fibres_that_cross_around_a_stain_enclose_no_object():
    rows, columns = np.indices(SHAPE)
    across, along = (
        np.minimum(abs(rows - 80), abs(rows - 120)),
        np.minimum(abs(columns - 90), abs(columns - 140)),
    )
    fibres = (np.minimum(across, along) < 2) & (distance_from((100, 115), SHAPE) < 90)
    stain = distance_from((100, 115), SHAPE) < 16
    image = with_noise(ndimage.gaussian_filter(fibres - 0.3 * stain, 0.8), 0.02)
    assert dice(gpuseg.segment(image).mask, fibres) > 0.9


@pytest.mark.parametrize("crop", [np.s_[100:160, 180:240], np.s_[90:170, 105:195]])
def test_a_fit_leaves_the_ground_of_a_small_crop_open(crop):
    image = IMAGES["dark rims, lit within"]
    assert np.mean(gpuseg.segment(image[crop], gpuseg.fit(image)).mask != CELLS[crop]) < 0.03
