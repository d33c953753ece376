"""What JPEG adds to a picture, its blocks and their tints, is not taken for objects."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, jpeg, packed, with_noise

SHAPE = 200, 240


def grained_nuclei(seed):
    """Their own texture agrees with no outline, where flat blocks agree with theirs perfectly."""
    nuclei = packed(SHAPE, 14, seed, spread=3, gap=1.2 * 14)
    chromatin = ndimage.gaussian_filter(with_noise(np.zeros(SHAPE), 2.5, seed), 1.5)
    return ndimage.gaussian_filter(nuclei / nuclei.max() * (1 + chromatin), 1.5).clip(0), nuclei > 0


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("colour", [(0, 1, 0), (0, 1, 1), (1, 0, 0)])
def test_one_dye_in_a_colour(colour, seed):
    image, truth = grained_nuclei(seed)
    assert dice(gpuseg.segment(jpeg(np.multiply.outer(200 * image + 3, colour))).mask, truth) > 0.85


def cast(width, strength):
    """A colour for each column."""
    return np.multiply.outer(np.linspace(-1, 1, width), [strength, -strength, 0]) + np.array([0.9, 0.9, 0.95])


@pytest.mark.parametrize("noise", [3, 8])
@pytest.mark.parametrize("strength", [0.01, 0.02, 0.04])
def test_the_steps_of_a_colour_cast_are_no_object(strength, noise):
    field = with_noise(np.full(SHAPE, 150), noise)[..., None] * cast(SHAPE[1], strength)
    assert not gpuseg.segment(jpeg(field)).mask.any()


@pytest.mark.parametrize("strength", [0.02, 0.03])
def test_nor_are_they_a_pattern_on_a_crowd(strength):
    grains = packed((130, 130), 3.5, 6, spread=1.5, gap=1.5)
    image = (80 + 100 * ndimage.gaussian_filter(grains, 1.5))[..., None] * cast(130, strength)
    assert dice(gpuseg.segment(jpeg(image)).mask, grains > 0) > 0.85


@pytest.mark.parametrize(("save", "levels"), [(np.round, 2), (jpeg, 9)])
def test_objects_of_a_faint_hue_are_kept(save, levels):
    cells = packed(SHAPE, 14, gap=20) > 0
    image = with_noise(150 + np.multiply.outer(cells, [levels, -levels, 0]), 1.5)
    assert dice(gpuseg.segment(save(image)).mask, cells) > 0.85


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("colour", [1, (1, 0, 0), (0, 1, 0), (0, 1, 1)])
def test_a_few_cells_are_no_debris_on_the_blocks_of_an_empty_ground(colour, seed):
    cells = ball(SHAPE, (50, 60), 6) | ball(SHAPE, (140, 190), 7)
    image = with_noise(6.5 + 240 * ndimage.gaussian_filter(1.0 * cells, 1.5), 1.2, seed)
    image += ndimage.gaussian_filter(with_noise(np.zeros(SHAPE), 8, seed + 9), 4)
    assert dice(gpuseg.segment(jpeg(np.multiply.outer(image, colour))).mask, cells) > 0.85


@pytest.mark.parametrize("seed", range(4))
def test_nor_does_the_noise_of_an_enlarged_picture_join_them(seed):
    spots = ball((120, 120), (30, 40), 2) | ball((120, 120), (90, 80), 2)
    image = jpeg(with_noise(20 + 230 * ndimage.gaussian_filter(1.0 * spots, 1), 2, seed))
    mask = gpuseg.segment(ndimage.zoom(image, 3)).mask
    assert mask.mean() < 0.005
    assert mask[[90, 270], [120, 240]].all()
