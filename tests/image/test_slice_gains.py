"""Slices that fade with depth, or that were each scaled to their own range, give what even ones would."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, photographed, with_noise

SHAPE = 24, 80, 90
DEPTHS, ROWS, COLUMNS = np.indices(SHAPE)
BALLS = ball(SHAPE, (8, 25, 30), 5) | ball(SHAPE, (15, 55, 60), 5)
PLANE = 1, 2


def faded(contrast):
    light = 300 * np.exp(-DEPTHS / 10) * (1 + contrast * ndimage.gaussian_filter(1.0 * BALLS, 0.7))
    return (100 + np.random.default_rng(0).poisson(light)).astype("u2")


def stretched(image, tail=0.0):
    low, high = np.quantile(image, [tail, 1 - tail], PLANE, keepdims=True)
    return (255 * ((image - low) / (high - low)).clip(0, 1)).round().astype("u1")


def by_maximum(image):
    return image / image.max(PLANE, keepdims=True)


def by_percentiles(image):
    low, high = np.quantile(image, [0.01, 0.998], PLANE, keepdims=True)
    return (image - low) / (high - low)


def standardised(image):
    return (image - image.mean(PLANE, keepdims=True)) / image.std(PLANE, keepdims=True)


STACKS = {
    "fading": lambda: faded(0.8),
    "fading, dark objects": lambda: faded(-0.6),
    "brightening": lambda: faded(0.8)[::-1, ::-1, ::-1],
    "own range": lambda: stretched(photographed(BALLS)),
    "own range, dark objects": lambda: stretched(-photographed(BALLS)),
    "own percentiles": lambda: stretched(photographed(BALLS), 0.002),
    "own percentiles, not clipped": lambda: by_percentiles(photographed(BALLS)),
    "own deviation": lambda: standardised(photographed(BALLS)),
    "own deviation, dark objects": lambda: standardised(-photographed(BALLS)),
    "own maximum": lambda: by_maximum(1 + photographed(BALLS)),
}


def assert_only_balls(mask, name):
    assert dice(np.flip(mask) if name == "brightening" else mask, BALLS) > 0.88
    assert ndimage.label(mask)[1] == 2


@pytest.mark.parametrize("name", STACKS)
@pytest.mark.parametrize("axis", [0, 2])
def test_both_balls_are_found(name, axis):
    mask = gpuseg.segment(np.moveaxis(STACKS[name](), 0, axis)).mask
    assert_only_balls(np.moveaxis(mask, axis, 0), name)


@pytest.mark.parametrize("name", ["fading", "own range", "own deviation"])
def test_by_every_route(name, backend):
    assert_only_balls(gpuseg.segment(STACKS[name](), backend=backend).mask, name)
    blocks = pytest.importorskip("dask.array").from_array(STACKS[name](), (10, 50, 50))
    assert_only_balls(gpuseg.segment(blocks).mask.compute(), name)


def test_the_table_has_the_values_as_they_were_given():
    image = faded(0.8)
    objects = gpuseg.segment(image).objects()
    expected = ndimage.mean(image, objects.labels, [1, 2])
    np.testing.assert_allclose(objects.table["intensity_mean"], expected, rtol=1e-5)


@pytest.mark.parametrize("tilt", [0, 0.1, 0.2])
def test_a_surface_across_the_depth_is_no_fading(tilt):
    truth = DEPTHS + tilt * (COLUMNS - 30) < 12
    assert dice(gpuseg.segment(photographed(truth), foreground="bright").mask, truth) > 0.97


def test_a_window_that_clips_every_slice_is_no_stretch():
    radii = np.hypot(ROWS - 40, COLUMNS - 45)
    body = radii < 12 + DEPTHS
    image = with_noise(ndimage.gaussian_filter(-60 + 200.0 * body + 300 * (radii < 3), 0.7), 10)
    assert dice(gpuseg.segment(image.clip(0, 255).astype("u1"), foreground="bright").mask, body) > 0.95


def test_graded_layers_are_regions_and_no_fading():
    layers = np.indices((48, 40, 40))[0] // 8
    image = with_noise(ndimage.gaussian_filter(1.0 * layers, 1.5), 0.3)
    np.testing.assert_allclose(gpuseg.partition(image, 6).fractions, 1 / 6, atol=0.02)


@pytest.mark.parametrize("scaled", [stretched, standardised])
def test_each_colour_scaled_on_its_own(scaled, backend):
    soft = ndimage.gaussian_filter(1.0 * BALLS, 0.7)
    image = scaled(with_noise(np.multiply.outer(soft, [1, 0.6, 0.3]), 0.03))
    assert_only_balls(gpuseg.segment(image, backend=backend).mask, "")
    blocks = pytest.importorskip("dask.array").from_array(image, (10, 50, 50, 3))
    assert_only_balls(gpuseg.segment(blocks).mask.compute(), "")


def test_a_stack_that_was_standardised_whole_keeps_its_louder_layer():
    layer = abs(DEPTHS - 12) < 4
    image = np.random.default_rng(0).poisson(10 + 90 * ndimage.gaussian_filter(1.0 * layer, 0.7))
    assert dice(gpuseg.segment((image - image.mean()) / image.std(), foreground="bright").mask, layer) > 0.97


@pytest.mark.parametrize("sign", [1, -1])
def test_a_standardised_ball_keeps_its_volume(sign):
    image = standardised(with_noise(sign * ndimage.gaussian_filter(1.0 * BALLS, 1), 0.01))
    assert gpuseg.segment(image).mask.sum() == pytest.approx(BALLS.sum(), rel=0.08)
