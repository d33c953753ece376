"""The gaps that registering, deskewing and stitching fill with one value are not the picture."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, with_noise


def spots(shape, pitch, radius):
    return np.linalg.norm(np.indices(shape) % pitch - pitch // 2, axis=0) < radius


def picture_of(truth, contrast):
    return with_noise(0.55 + contrast * ndimage.gaussian_filter(1.0 * truth, 0.8), 0.025)


DOTS, BALLS = spots((300, 360), 30, 7), spots((40, 60, 80), 20, 6)
ROWS, COLUMNS = np.indices(DOTS.shape)
GAPS = {
    "a missing tile": ((ROWS // 75 == 1) & (COLUMNS // 90 == 2), 0),
    "missing tiles at the border": (ROWS // 75 + COLUMNS // 90 < 2, 0),
    "white gutters": ((abs(ROWS - 150) < 4) | (abs(COLUMNS - 180) < 4), 1),
    "a ragged border": (25 + 20 * np.sin(ROWS / 40) > COLUMNS, 0),
}


@pytest.mark.parametrize("contrast", [0.25, -0.25])
@pytest.mark.parametrize("name", GAPS)
def test_gaps_in_a_mosaic(name, contrast):
    gaps, value = GAPS[name]
    mask = gpuseg.segment(np.where(gaps, value, picture_of(DOTS, contrast))).mask
    assert not mask[gaps].any()
    assert dice(mask, DOTS & ~gaps) > 0.95


def registered(volume, order):
    drift = np.random.default_rng(0).normal(0, 1, (len(volume), 2)).cumsum(0)
    slices = zip(volume, drift, strict=True)
    return np.array([ndimage.shift(each, by, order=order, mode="grid-constant") for each, by in slices])


def deskewed(volume, order):
    shear = [[1, 0, 0], [0, 1, 0], [-0.7, 0, 1]]
    return ndimage.affine_transform(volume, shear, 0, (40, 60, 108), order=order, mode="grid-constant")


@pytest.mark.parametrize("as_array", ["numpy", "dask.array"])
@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize("contrast", [0.25, -0.25])
@pytest.mark.parametrize("moved", [registered, deskewed])
def test_the_zeros_around_a_stack_whose_slices_were_moved(moved, contrast, order, as_array):
    volume = pytest.importorskip(as_array).asarray(moved(picture_of(BALLS, contrast), order))
    assert dice(np.asarray(gpuseg.segment(volume).mask), moved(1.0 * BALLS, order) > 0.5) > 0.9


def test_on_every_backend(backend):
    volume = registered(picture_of(BALLS, -0.25), 1)[:20, :40, :40]
    truth = registered(1.0 * BALLS, 1)[:20, :40, :40] > 0.5
    assert dice(gpuseg.segment(volume, backend=backend).mask, truth) > 0.85


def test_an_object_as_black_as_the_gaps_is_kept():
    (gaps, _), black = GAPS["a ragged border"], ball(DOTS.shape, (135, 225), 8)
    mask = gpuseg.segment(np.where(gaps | black, 0, picture_of(DOTS, -0.25))).mask
    assert mask[black].all()
    assert not mask[gaps].any()


def test_an_object_that_saturates_at_the_border_is_no_gap():
    truth = DOTS | ball(DOTS.shape, (0, 180), 80)
    light = ndimage.gaussian_filter(0.3 * DOTS + 1.2 * ball(DOTS.shape, (0, 180), 80), 2)
    assert gpuseg.segment(with_noise(0.1 + light, 0.02).clip(0, 1)).mask[truth].mean() > 0.9


def test_nor_are_sharp_spots_that_saturate_at_the_border_of_a_volume():
    shape = 40, 60, 60
    cut = ball(shape, (39, 24, 24), 5) | ball(shape, (16, 0, 35), 5)
    dim = ball(shape, (16, 24, 24), 6) | ball(shape, (23, 35, 47), 6)
    volume = with_noise(0.1 + 2.0 * cut + 0.5 * dim, 0.02).clip(0, 1)
    assert dice(gpuseg.segment(volume).mask, cut | dim) > 0.9


def test_a_margin_that_holds_a_colour_bar():
    margin = np.ones((len(DOTS), 50))
    margin[10:-10, 12:28] = np.linspace(1, 0, len(DOTS) - 20)[:, None]
    mask = gpuseg.segment(np.hstack([picture_of(DOTS, 0.25), margin])).mask
    assert dice(mask, np.pad(DOTS, [(0, 0), (0, 50)])) > 0.95


def test_a_heading_above_a_rule_on_white_paper_is_no_margin():
    ink = DOTS | (abs(ROWS - 62) < 3)
    page = np.where(ink, with_noise(np.full(ink.shape, 0.3), 0.05), 1)
    assert gpuseg.segment(page).mask[DOTS].mean() > 0.95
