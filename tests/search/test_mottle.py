"""Noise that spans several pixels is noise still, and a region of it is found whole."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage import data

import gpuseg
from benchmarks.awkward import coarse_speckle
from gpuseg.backends import select_backend
from gpuseg.backends.sampling import scattered
from gpuseg.image.inputs import check_inputs
from gpuseg.image.loading import load
from gpuseg.search.proposals import _make_up
from tests.support import ball, dice, mottle, with_noise

CAT = gpuseg.datasets.silhouette((220, 240))
ROWS, COLUMNS = np.indices(CAT.shape)
DISPLAYS = {"intensity": np.asarray, "amplitude": np.sqrt, "decibels": np.log, "inverted": np.negative}


def speckle(power, blur=1.2, seed=0):
    return coarse_speckle(power, blur, np.random.default_rng(seed))


@pytest.mark.parametrize("display", DISPLAYS)
@pytest.mark.parametrize("power", [0.01, 0.2, 5, 30])
@pytest.mark.parametrize("blur", [0.6, 1.2, (0.8, 2)])
def test_a_region_of_speckle_is_found_however_it_is_shown(display, power, blur):
    image = DISPLAYS[display](speckle(np.where(CAT, power, 1), blur))
    assert dice(gpuseg.segment(image).mask, CAT) > 0.92


@pytest.mark.parametrize("display", ["intensity", "amplitude", "decibels"])
@pytest.mark.parametrize("shape", [(200, 260), (48, 56, 56)])
def test_speckle_alone_is_empty_even_as_it_fades_with_depth(display, shape):
    depth = np.indices(shape)[0] / shape[0]
    for seed, power in enumerate([np.ones(shape), np.exp(-depth)]):
        assert not gpuseg.segment(DISPLAYS[display](speckle(power, seed=seed))).mask.any()


def test_every_route_finds_the_same_region():
    image = speckle(np.where(CAT, 6, 1), 1.6)
    seeds = ndimage.distance_transform_edt(CAT) > 30
    masks = [
        gpuseg.segment(image, "bhattacharyya").mask,
        gpuseg.segment(image, seeds=seeds).mask,
        gpuseg.segment(image, roi=ball(CAT.shape, (110, 120), 135)).mask,
        gpuseg.segment(speckle(np.where(CAT, 6, 1), 1.6, seed=1), gpuseg.fit(image)).mask,
        gpuseg.segment(pytest.importorskip("dask.array").from_array(image, 128)).mask.compute(),
    ]
    assert min(dice(mask, CAT) for mask in masks) > 0.93


def test_so_does_every_backend(backend):
    truth = ball((96, 100), (50, 46), 28)
    assert dice(gpuseg.segment(speckle(np.where(truth, 0.1, 1), 0.9), backend=backend).mask, truth) > 0.93


@pytest.mark.parametrize("depth", [1, 5])
def test_a_stack_too_thin_to_show_the_speckle_along_its_depth(depth):
    truth = np.broadcast_to(CAT, (depth, *CAT.shape))
    assert dice(gpuseg.segment(speckle(np.where(truth, 6, 1)), channel_axis=None).mask, truth) > 0.93


@pytest.mark.parametrize("seed", range(3, 6))
def test_a_cyst_in_a_volume(seed):
    truth = ball((56, 60, 64), (28, 30, 30), 18)
    assert dice(gpuseg.segment(np.sqrt(speckle(np.where(truth, 0.1, 1), seed=seed))).mask, truth) > 0.88


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("blur", "noise"), [(1.5, 0.45), (2.5, 0.3)])
def test_an_object_in_the_mottle_of_a_scanner(blur, noise, seed):
    image = ndimage.gaussian_filter(1.0 * CAT, blur) + noise * mottle(CAT.shape, blur, seed)
    assert dice(gpuseg.segment(image).mask, CAT) > 0.85


@pytest.mark.parametrize("order", [0, 3])
@pytest.mark.parametrize("scene", [gpuseg.datasets.noisy_object, gpuseg.datasets.invisible_object])
def test_enlarging_an_image_changes_little(scene, order):
    image, truth = (ndimage.zoom(1.0 * each, 3, order=order) for each in scene((160, 160)))
    assert dice(gpuseg.segment(image).mask, truth > 0.5) > 0.88


@pytest.mark.parametrize("part", [np.s_[:], np.s_[60:160, 70:170]])
def test_small_objects_in_mottle_are_not_taken_for_it(part):
    truth = np.zeros(CAT.shape, bool)
    truth[part] = (np.hypot(ROWS % 14 - 6, COLUMNS % 14 - 6) < 3.3)[part]
    image = ndimage.gaussian_filter(1.0 * truth, 1) + 0.12 * mottle(CAT.shape, 1)
    assert dice(gpuseg.segment(image).mask, truth) > 0.85


@pytest.mark.parametrize("step", [1, 2])
def test_faint_mottle_does_not_make_a_cell_and_its_halo_one_pattern(step):
    image = data.cell()[::step, ::step]
    hot = np.random.default_rng(0).random(image.shape) < 0.01
    for each in image, np.where(hot, 255, image):
        assert dice(gpuseg.segment(each).mask, image > 110) > 0.93


def test_a_faint_region_in_a_small_image_is_not_taken_for_light():
    truth = gpuseg.datasets.silhouette((90, 150))
    for seed in range(4):
        dark = np.random.default_rng(seed).exponential(np.where(truth, 0.15, 1))
        assert dice(gpuseg.segment(dark).mask, truth) > 0.93


@pytest.mark.parametrize("strength", [0.15, 0.5, 1.5])
def test_nor_is_a_haze_or_a_wave_taken_for_one(strength):
    for light in mottle(CAT.shape, 25), np.sin(COLUMNS / 38):
        assert not gpuseg.segment(with_noise(strength * light, 1, seed=3)).mask.any()


@pytest.mark.parametrize("shape", [(606, 1041), (581, 292), (1225, 339), (512, 512), (70, 60)])
def test_a_sample_reaches_every_part_of_an_image(shape):
    positions = scattered(shape)
    assert len(np.unique(positions)) == 4096
    counts = np.histogram2d(*np.unravel_index(positions, shape), 8, [(0, size) for size in shape])[0]
    assert counts.min() > 64 / 2


@pytest.mark.parametrize("seed", [3, 4, 9])
def test_a_broad_band_in_mottle_is_not_taken_for_the_trend_of_the_light(seed):
    truth = np.broadcast_to(abs(np.arange(64) - 30) < 12, (42, 56, 64))
    noise = 0.3 * mottle(truth.shape, 1, seed) + 0.15 * mottle(truth.shape, 7, seed + 1)
    assert dice(gpuseg.segment(noise - ndimage.gaussian_filter(1.0 * truth, 1.2)).mask, truth) > 0.9


@pytest.mark.parametrize("seed", [10, 15, 21])
def test_fibres_on_a_clean_haze_are_no_pattern(seed):
    rows, columns = np.indices((380, 380))
    truth = (abs((rows + 20 * np.sin(columns / 40)) % 50 - 20) < 2.5) & (rows > 120)
    image = with_noise(0.15 * mottle(truth.shape, 63, seed) - truth * np.where(rows > 330, 3, 1), 0.02)
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


def test_packed_grains_are_not_taken_for_speckle():
    assert gpuseg.segment(ndimage.zoom(1.0 * data.gravel()[:256, :256], 2)).mask.mean() > 0.1


@pytest.mark.parametrize("blur", [0.9, 1.5])
@pytest.mark.parametrize("power", [1, 0.5])
def test_speckle_on_black_with_a_cameras_noise_is_one_region(power, blur):
    light = speckle(1.0 * CAT, blur)
    image = (light / light[CAT].mean()) ** power + np.random.default_rng(1).normal(0, 0.06, CAT.shape)
    assert dice(gpuseg.segment(image).mask, CAT) > 0.93


def test_a_few_lines_are_not_the_specks_of_the_noisier_region_around_them():
    walls = (abs(ROWS - 0.3 * COLUMNS - 40) < 2) | (abs(COLUMNS + 0.2 * ROWS - 170) < 2)
    around = ndimage.binary_dilation(walls, iterations=7)
    specks = around & (ROWS % 6 < 3) & (COLUMNS % 6 < 4)
    picture = load(
        check_inputs(mottle(CAT.shape, 1), select_backend("numpy")), select_backend("numpy")
    ).picture
    for region in around, ~around:
        assert not _make_up(picture, walls, region)
        assert _make_up(picture, specks, region)
        assert _make_up(picture, ndimage.binary_erosion(around), region)


@pytest.mark.parametrize("seed", range(3))
def test_small_print_on_clean_paper_is_no_region_of_noise(seed):
    rng, page = np.random.default_rng(seed), Image.new("L", (300, 240))
    lines = ("".join(rng.choice(list("aemnorsuth "), rng.integers(30, 60))) for _ in range(20))
    ImageDraw.Draw(page).text((0, 20), "\n".join(lines), 255, ImageFont.load_default(11))
    ink = ndimage.rotate(np.array(page) / 255, 10, reshape=False, order=1)
    assert dice(gpuseg.segment(np.round(255 - 255 * ink)).mask, ink > 0.4) > 0.65


@pytest.mark.parametrize("seed", [5, 13, 30, 38])
def test_a_haze_far_above_its_noise_is_no_region(seed):
    image = mottle((130, 130), 20, seed) + 0.3 * mottle((130, 130), 1, seed + 1)
    assert not gpuseg.segment(image).mask.any()


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_a_small_crop_of_fibres_is_told_from_its_mottle(seed):
    rows, columns = np.indices((70, 60))
    fibres = (abs(rows - 0.6 * columns - 10) < 1.5) | (abs(rows + 0.9 * columns - 85) < 1.5)
    fibres |= (abs(columns - 0.1 * rows - 8) < 1.5) & (rows > 35)
    noise = 0.2 * mottle(fibres.shape, 1, seed)
    assert dice(gpuseg.segment(ndimage.gaussian_filter(1.0 * fibres, 0.8) + noise).mask, fibres) > 0.75
    assert not gpuseg.segment(noise).mask.any()
