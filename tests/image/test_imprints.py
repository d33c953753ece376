"""What lies at one place in every slice of a stack is no object, unless a lens has seen it."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, photographed, with_noise

SHAPE = 20, 96, 110
BALLS = ball(SHAPE, (10, 50, 30), 7) | ball(SHAPE, (9, 45, 80), 6)


def stack():
    return 60 + 40 * photographed(BALLS)


def with_hot_pixels():
    image = stack()
    image[:, [10, 30, 30, 80], [20, 60, 61, 100]] += 150
    return image


def with_dead_pixels():
    image = 255 - stack()
    image[:, [10, 30, 80], [20, 60, 100]] = 0
    return image


def with_scale_bar():
    image = stack()
    image[:, 84:88, 55:100] = 255
    return image


def with_depth_label():
    image = stack()
    for depth, each in enumerate(image):
        pen = ImageDraw.Draw(layer := Image.new("L", each.shape[::-1]))
        pen.text((4, 2), f"{depth / 2:.1f} um", 255, ImageFont.load_default(18))
        each += np.array(layer) / 255 * (255 - each)
    return image


def assert_only_balls(mask):
    assert dice(mask, BALLS) > 0.93
    assert ndimage.label(mask)[1] == 2


IMPRINTED = [with_hot_pixels, with_dead_pixels, with_scale_bar, with_depth_label]


@pytest.mark.parametrize("imprinted", IMPRINTED)
@pytest.mark.parametrize("axis", [0, 2])
def test_it_is_no_object(imprinted, axis):
    image = np.moveaxis(imprinted().astype("u1"), 0, axis)
    assert_only_balls(np.moveaxis(gpuseg.segment(image).mask, axis, 0))


@pytest.mark.parametrize("imprinted", IMPRINTED)
def test_nor_in_blocks(imprinted):
    blocks = pytest.importorskip("dask.array").from_array(imprinted(), (8, 50, 60))
    assert_only_balls(gpuseg.segment(blocks).mask.compute())


def test_nor_on_any_backend(backend):
    assert_only_balls(gpuseg.segment(with_hot_pixels(), backend=backend).mask)


def test_nor_in_colour():
    assert_only_balls(gpuseg.segment(with_scale_bar()[..., None] * [1, 0.8, 0.3]).mask)


def test_a_fibre_through_all_slices_stays():
    truth = BALLS | ball(SHAPE[1:], (20, 55), 2.1)
    mask = gpuseg.segment(with_noise(ndimage.gaussian_filter(1.0 * truth, 0.7), 0.01)).mask
    assert mask[:, 20, 55].all()
    assert dice(mask, truth) > 0.93


def test_a_seed_keeps_it():
    seeds = np.zeros(SHAPE, "u1")
    seeds[10, 86, 60:90] = 1
    assert gpuseg.segment(with_scale_bar(), seeds=seeds).mask[:, 85, 60:90].all()
