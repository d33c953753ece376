"""A surround of more values than one is set aside, and the ground around a large object is kept."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

import gpuseg
from benchmarks.awkward import coarse_speckle
from tests.support import ball, dice, distance_from, jpeg, with_noise

SHAPE = 220, 280
ROWS, COLUMNS = np.indices(SHAPE)
DOTS = np.hypot(ROWS % 40 - 20, COLUMNS % 40 - 20) < 6
PICTURES = {"dark dots": 170 - 80 * DOTS, "bright dots": 90 + 80 * DOTS}
DISC = ball(SHAPE, (110, 140), 102)


def seen_through(field, picture, blur=2.0):
    return with_noise(10 + ndimage.gaussian_filter(1.0 * field, blur) * picture, 4), field


def turned(angle, border=0):
    inside = np.pad(np.ones(np.subtract(SHAPE, 2 * border)), border)
    return ndimage.rotate(inside, angle, reshape=False, order=0) > 0


def compressed(field, picture, value):
    return jpeg(np.where(field, with_noise(picture, 5), value)), field


def with_data_bar(picture, ground, border=0):
    pen = ImageDraw.Draw(bar := Image.new("L", SHAPE[::-1], ground))
    pen.text((4, 196), "HV 5.00 kV   WD 9.8 mm   mag 2500x   det ETD   spot 3.0", 255 - ground)
    pen.line([190, 214, 270, 214], 255 - ground, 2)
    pen.rectangle([0, 190, 279, 219], outline=255 - ground, width=border)
    return np.where(ROWS < 190, with_noise(picture, 5), bar).astype("u1"), ROWS < 190


SURROUNDS = {
    "field stop": lambda picture: seen_through(DISC, picture),
    "stop in the corners": lambda picture: seen_through(ball(SHAPE, (104, 143), 145), picture, 3),
    "scanner's border": lambda picture: seen_through(turned(2, 12), picture, 1),
    "JPEG of a thin frame": lambda picture: compressed(turned(0, 3), picture, 0),
    "JPEG of a letterbox": lambda picture: compressed(abs(ROWS - 110) < 83, picture, 255),
    "JPEG of a rotation": lambda picture: compressed(turned(17), picture, 0),
    "data bar": lambda picture: with_data_bar(picture, 0),
    "data bar with a border": lambda picture: with_data_bar(picture, 255, border=1),
    "JPEG of a white data bar": lambda picture: (jpeg(with_data_bar(picture, 255)[0]), ROWS < 190),
}


@pytest.mark.parametrize("picture", PICTURES)
@pytest.mark.parametrize("surround", SURROUNDS)
def test_a_surround_is_neither_object_nor_in_the_way(surround, picture):
    image, field = SURROUNDS[surround](PICTURES[picture])
    mask = gpuseg.segment(image).mask
    assert not (mask & ~field).any()
    assert dice(mask, DOTS & field) > 0.92


def test_a_white_margin_around_a_dim_picture_that_jpeg_has_flattened():
    field = turned(0, 21)
    assert (
        dice(gpuseg.segment(jpeg(np.where(field, with_noise(8 + 14 * DOTS, 1), 255))).mask, DOTS & field)
        > 0.8
    )


def test_every_route_sets_the_same_aside(backend):
    image = jpeg(SURROUNDS["field stop"](PICTURES["dark dots"])[0][..., None] * [1, 0.8, 0.7])
    masks = [
        gpuseg.segment(image, backend=backend).mask,
        gpuseg.segment(image, gpuseg.fit(image)).mask,
        gpuseg.segment(image, seeds=ball(SHAPE, (100, 140), 2)).mask,
        gpuseg.segment_series(np.stack([image] * 2)).mask[1],
        gpuseg.segment(pytest.importorskip("dask.array").from_array(image, 96)).mask.compute(),
    ]
    assert min(dice(mask, DOTS & DISC) for mask in masks) > 0.92


def test_missing_and_infinite_pixels_do_not_hide_it():
    image, field = SURROUNDS["field stop"](PICTURES["dark dots"])
    image[100:104], image[3::7, 4::9] = np.nan, np.inf
    assert dice(gpuseg.segment(image).mask, DOTS & field & np.isfinite(image)) > 0.92


WOBBLY = distance_from((110, 140), SHAPE) < 102 + 5 * np.cos(3 * np.arctan2(ROWS - 110, COLUMNS - 140))
BAND, CARD = ROWS > 130, (abs(ROWS - 110) < 70) & (abs(COLUMNS - 140) < 95)
WAVY = abs(COLUMNS - 140) < 70 + 8 * np.sin(ROWS / 9) ** 3 * np.sign(COLUMNS - 140) * (np.sin(ROWS / 31) > 0)
LARGE_OBJECTS = {
    "band with bays": (with_noise(ndimage.gaussian_filter(0.5 + WAVY, 1.2), 0.02), WAVY),
    "coin": (with_noise(1.0 * DISC, 0.1), DISC),
    "porous core": (with_noise(1.0 * (DISC & ~DOTS), 0.1), DISC & ~DOTS),
    "cell with organelles": (with_noise(WOBBLY * (1 + 0.4 * DOTS), 0.05), WOBBLY),
    "disc of speckle": (coarse_speckle(np.where(DISC, 30, 1), 1, np.random.default_rng(0)), DISC),
    "cut-out with a pattern": (CARD * with_noise(1 + 0.2 * DOTS, 0.02), CARD),
    "layer with inclusions": (with_noise(BAND * (1 + 0.3 * DOTS), 0.05), BAND),
}


@pytest.mark.parametrize("name", LARGE_OBJECTS)
def test_the_ground_around_a_large_object_stays(name):
    image, truth = LARGE_OBJECTS[name]
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


@pytest.mark.parametrize("as_array", ["numpy", "dask.array"])
def test_an_outline_of_the_whole_field_makes_it_the_object(as_array):
    image = pytest.importorskip(as_array).asarray(SURROUNDS["field stop"](PICTURES["bright dots"])[0])
    assert dice(np.asarray(gpuseg.segment(image, init=ball(SHAPE, (110, 140), 106)).mask), DISC) > 0.95


@pytest.mark.parametrize("as_array", ["numpy", "dask.array"])
def test_partition_leaves_out_a_data_bar_and_keeps_the_air_around_a_core(as_array):
    def labels(image):
        return np.asarray(gpuseg.partition(pytest.importorskip(as_array).asarray(image)).labels)

    image, field = with_data_bar(PICTURES["bright dots"], 0)
    assert np.mean(labels(image) == field * (1 + DOTS)) > 0.98
    assert np.mean(labels(with_noise(DISC * (1.0 + DOTS), 0.1)) == 1 + DISC * (1 + DOTS)) > 0.98


@pytest.mark.parametrize("as_array", ["numpy", "dask.array"])
@pytest.mark.parametrize("axis", [0, 2])
def test_the_air_around_a_core_that_fills_a_scan(axis, as_array):
    z, y, x = np.indices((36, 80, 80))
    core = np.hypot(y - 39, x - 40) < 38
    grains = ((z % 18 - 9) ** 2 + (y % 20 - 10) ** 2 + (x % 20 - 10) ** 2 < 30) & (
        np.hypot(y - 39, x - 40) < 34
    )
    scan = np.moveaxis(with_noise(ndimage.gaussian_filter(0.5 * core + 0.4 * grains, 0.7), 0.04), 0, axis)
    mask = np.asarray(gpuseg.segment(pytest.importorskip(as_array).asarray(scan)).mask)
    assert dice(mask, np.moveaxis(grains, 0, axis)) > 0.92


def test_a_ball_that_fills_a_scan_is_the_object():
    body = ball((64, 64, 64), (32, 32, 32), 30)
    scan = with_noise(body + 0.3 * ball(body.shape, (25, 25, 30), 9), 0.04)
    assert dice(gpuseg.segment(scan).mask, body) > 0.95


def test_a_volume_of_one_slice_is_a_picture():
    image = SURROUNDS["field stop"](PICTURES["dark dots"])[0]
    assert dice(gpuseg.segment(image[None], channel_axis=None).mask[0], DOTS & DISC) > 0.92


@pytest.mark.parametrize("shape", [(380, 440), (50, 68, 75)])
@pytest.mark.parametrize("least", [0.1, 0.2, 0.45])
def test_the_corners_of_a_vignette_are_no_surround(shape, least):
    places = np.indices(shape)
    radii = np.hypot(*(places[axis] / shape[axis] - 0.5 for axis in (-2, -1))) * 2**0.5
    truth = np.square(places % 22 - 8).sum(0) < 30
    image = with_noise(least ** (radii**2) * (1 - 0.6 * truth), 0.005)
    assert dice(gpuseg.segment(image).mask[radii > 0.8], truth[radii > 0.8]) > 0.9
