"""Objects of several colours are all found."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import gpuseg
from benchmarks.assorted import distance_to_points, light
from tests.support import ball, dice, distance_from, jpeg, with_noise

PALETTES = {
    "two dyes": [(0.08, 0.08, 0.08), (0.6, 0.08, 0.08), (0.08, 0.9, 0.08)],
    "three dyes": [(0.1, 0.1, 0.1), (0.9, 0.1, 0.1), (0.1, 0.5, 0.1), (0.1, 0.15, 0.7)],
    "two channels": [(0.2, 0.1), (0.9, 0.15), (0.2, 0.7)],
    "one darker and one brighter": [(0.8, 0.8, 0.35), (0.1, 0.25, 0.9), (0.5, 1, 0.65)],
}


def beads(palette, shape=(200, 240), spacing=30, radius=8, lighting="even"):
    rng = np.random.default_rng(0)
    distance, number = distance_to_points(shape, spacing, rng)
    truth = distance < radius
    colours = np.array(palette)[truth * (1 + number % (len(palette) - 1))]
    image = ndimage.gaussian_filter(colours, 0.8, axes=range(len(shape)))
    return with_noise(image * light(lighting, shape, rng)[..., None], 0.03), truth


@pytest.mark.parametrize("lighting", ["even", "spotlight"])
@pytest.mark.parametrize("palette", PALETTES)
def test_no_colour_is_left_out(palette, lighting):
    image, truth = beads(PALETTES[palette], lighting=lighting)
    assert dice(gpuseg.segment(image).mask, truth) > 0.93


@pytest.mark.parametrize("layout", [{"spacing": 21}, {"shape": (40, 60, 60), "spacing": 20, "radius": 6}])
def test_in_a_crowd_and_in_a_volume(layout):
    image, truth = beads(PALETTES["two dyes"], **layout)
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


def test_by_a_fit_and_by_blocks():
    image, truth = beads(PALETTES["two dyes"])
    chunked = pytest.importorskip("dask.array").from_array(image, 96)
    assert dice(gpuseg.segment(image[::-1], gpuseg.fit(image)).mask, truth[::-1]) > 0.93
    assert dice(gpuseg.segment(chunked).mask.compute(), truth) > 0.93


@pytest.mark.parametrize("colour", [(255, 0, 0), (0, 255, 80)])
def test_a_grain_of_coloured_dust_does_not_take_the_place_of_the_object(colour):
    image = with_noise(data.cell()[..., None] * [0.9, 1, 0.85], 1.5)
    image[100:105, 200:205] = colour
    assert dice(gpuseg.segment(image).mask, data.cell() > 110) > 0.93


def unequal_nuclei():
    distance, number = distance_to_points((300, 320), 40, rng := np.random.default_rng(1))
    truth, heights = distance < 10, 25 * 9 ** rng.random(number.max() + 1) ** 3
    return with_noise(10 + ndimage.gaussian_filter(truth * heights[number], 1.5), 2), truth


@pytest.mark.parametrize("tint", [(0, 0, 1), (1, 0, 0)])
def test_nor_does_the_tint_that_jpeg_leaves_in_a_picture_of_one_dye(tint):
    image, truth = unequal_nuclei()
    assert dice(gpuseg.segment(jpeg(image[..., None] * tint)).mask, truth) > 0.85


def test_nor_does_a_coloured_bar_beside_one_cell():
    image = np.dstack([data.cell()] * 3)
    image[40:50, 60:200] = 255, 0, 0
    assert gpuseg.segment(jpeg(image)).mask[data.cell() > 110].mean() > 0.9


def test_nor_does_a_ring_that_someone_drew():
    image, truth = unequal_nuclei()
    ring = ndimage.gaussian_filter(1.0 * (abs(distance_from((150, 160), truth.shape) - 30) < 1.5), 0.7)[
        ..., None
    ]
    mask = gpuseg.segment(image[..., None] * (1 - ring) + ring * [255, 0, 0]).mask
    assert mask[truth].mean() > 0.85


@pytest.mark.parametrize("seed", range(12))
def test_the_rounding_of_a_tinted_picture_is_no_colour_of_its_own(seed):
    rng, (rows, columns) = np.random.default_rng(seed), np.indices((240, 300))
    truth = np.hypot(rows % 60 - 30, columns % 60 - 30) < 4
    heights = 4 ** rng.random((4, 5))[rows // 60, columns // 60]
    noise = ndimage.gaussian_filter(rng.standard_normal(truth.shape), 1)
    grey = rng.uniform(5, 15) + ndimage.gaussian_filter(50 * heights * truth, 0.7) + 1.2 * noise
    image = np.multiply.outer(grey, rng.uniform(0.3, 1, 3)).round().astype("u1")
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


@pytest.mark.parametrize("seed", range(3))
def test_a_speck_of_another_hue_does_not_displace_the_nuclei_of_a_close_crop(seed):
    shape, rng = (90, 90), np.random.default_rng(seed)
    nuclei = np.any([ball(shape, centre, 16) for centre in ((20, 25), (35, 68), (68, 35), (78, 80))], 0)
    stain = ndimage.gaussian_filter(nuclei + 1.3 * rng.standard_normal(shape), 2.2)
    speck = ndimage.gaussian_filter(1.0 * ball(shape, (20, 25), 4), 1)
    image = 0.9 - stain[..., None] * [0.4, 0.6, 0.2] - speck[..., None] * [0, 0, 0.1]
    assert dice(gpuseg.segment(with_noise(image, 0.003, seed)).mask, nuclei) > 0.8
