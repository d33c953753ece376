"""The bytes that a camera writes into a frame's corner are no object, and hide none."""

import numpy as np
import pytest

import gpuseg
from tests.support import ball, dice, photographed


def stamped(shape, length):
    truth = ball(shape, np.divide(shape, 2), 9)
    image = (500 + 200 * photographed(truth)).astype("u2")
    image[..., 0, :length] = np.random.default_rng(0).integers(0, 65536, (*shape[:-2], length))
    return image, truth


def assert_finds(mask, truth):
    assert dice(mask, truth) > 0.95
    assert not mask[..., [0, -1], :].any()


@pytest.mark.parametrize("shape", [(90, 100), (24, 60, 100)])
@pytest.mark.parametrize("length", [8, 60])
@pytest.mark.parametrize("flipped", [(), -1, -2, (-1, -2)])
def test_a_header_in_any_corner(shape, length, flipped):
    image, truth = (np.flip(each, flipped) for each in stamped(shape, length))
    assert_finds(gpuseg.segment(image).mask, truth)


def test_with_the_slices_last():
    image, truth = (np.moveaxis(each, 0, -1) for each in stamped((24, 60, 100), 60))
    assert_finds(np.moveaxis(gpuseg.segment(image).mask, -1, 0), np.moveaxis(truth, -1, 0))


def test_in_blocks():
    image, truth = stamped((24, 60, 100), 32)
    assert_finds(
        gpuseg.segment(pytest.importorskip("dask.array").from_array(image, 20)).mask.compute(), truth
    )
