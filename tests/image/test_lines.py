"""Rims that fade and lines that are too bright are not the picture, though they hold more values than one."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import dice, with_noise


def spots(shape):
    return np.linalg.norm(np.indices(shape) % 24 - 12, axis=0) < 6


def picture_of(truth, contrast=-0.3):
    return with_noise(0.7 + contrast * ndimage.gaussian_filter(1.0 * truth, 0.8), 0.025)


def tapered(image):
    depth = np.min(
        [
            np.minimum(at, size - 1 - at)
            for at, size in zip(np.indices(image.shape), image.shape, strict=True)
        ],
        0,
    )
    return image * np.sin(np.minimum(depth / 5, 1) * np.pi / 2) ** 2


PADDED = {
    "a Gaussian": lambda image: ndimage.gaussian_filter(image, 1.3, mode="constant"),
    "a box": lambda image: ndimage.uniform_filter(image, 3, mode="constant"),
    "a taper": tapered,
}


@pytest.mark.parametrize("shape", [(192, 240), (72, 72, 72)])
@pytest.mark.parametrize("name", PADDED)
def test_the_dark_rim_that_a_filters_padding_leaves_does_not_invert_the_mask(name, shape):
    assert dice(gpuseg.segment(PADDED[name](picture_of(spots(shape)))).mask, spots(shape)) > 0.9


@pytest.mark.parametrize("as_array", ["numpy", "dask.array"])
@pytest.mark.parametrize(("turns", "offset"), [(0, -4), (1, 4), (2, -8), (3, -4)])
def test_the_edge_at_which_a_scan_begins_is_no_object(turns, offset, as_array):
    truth, settling = spots((480, 600)), offset * np.exp(-np.arange(600) / 1.5)
    image = np.rot90(with_noise(0.5 * ndimage.gaussian_filter(1.0 * truth, 3) + settling, 0.15), turns)
    mask = np.asarray(gpuseg.segment(pytest.importorskip(as_array).asarray(image)).mask)
    assert dice(mask, np.rot90(truth, turns)) > 0.75


def test_an_empty_scan_stays_empty_and_a_layer_at_the_border_stays_the_object():
    columns = np.indices((300, 500))[1]
    assert not gpuseg.segment(with_noise(-4 * np.exp(-columns / 1.5), 0.15)).mask.any()
    layer = ndimage.gaussian_filter(1.0 * (columns < 12), 1)
    assert dice(gpuseg.segment(with_noise(layer, 0.1)).mask, columns < 12) > 0.95


def test_a_closely_cropped_rectangle_stays_the_object():
    truth = np.pad(np.ones((180, 220), bool), 4)
    texture = ndimage.gaussian_filter(with_noise(np.zeros(truth.shape), 1), 3)
    image = with_noise(ndimage.gaussian_filter(truth * (1 + texture / 2), 1), 0.03)
    assert dice(gpuseg.segment(image).mask, truth) > 0.98


@pytest.mark.parametrize("as_array", ["numpy", "dask.array"])
@pytest.mark.parametrize("offset", [2, -0.5])
@pytest.mark.parametrize("width", [1, 3])
def test_a_warm_or_cold_column_is_mended(width, offset, as_array):
    image = picture_of(truth := spots((192, 240)))
    image[:, 107 : 107 + width] += offset
    mask = np.asarray(gpuseg.segment(pytest.importorskip(as_array).asarray(image)).mask)
    assert dice(mask, truth) > 0.95
    assert ndimage.label(mask)[1] == ndimage.label(truth)[1]


@pytest.mark.parametrize("gain", [0.2, 2.5])
def test_so_is_a_slice_that_was_exposed_wrongly(gain):
    volume = picture_of(truth := spots((48, 48, 72)))
    volume[23] *= gain
    assert dice(gpuseg.segment(volume).mask, truth) > 0.95


def test_a_straight_line_is_the_object_where_there_is_no_other():
    truth = np.zeros((192, 240), bool)
    truth[:, 100:103] = True
    assert dice(gpuseg.segment(with_noise(1.0 * truth, 0.05)).mask, truth) > 0.95


def test_a_straight_fibre_that_a_lens_has_blurred_is_one_among_others():
    truth = spots((192, 240))
    truth[:, 95:98] = True
    assert gpuseg.segment(picture_of(truth)).mask[:, 96].all()
