"""Accuracy that must hold, and planted faults to show that these floors would notice."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data, filters, transform

import gpuseg
from benchmarks import assorted, awkward, blemished, scenes
from tests.support import ball, dice, distance_from, rough_outline, with_noise

SHAPE = 200, 240
ROWS, COLUMNS = np.indices(SHAPE)
DISCS = np.hypot(ROWS % 40 - 20, COLUMNS % 40 - 20) < 10
CAT = gpuseg.datasets.silhouette(SHAPE)


def dim_beside_bright():
    heights = np.where((ROWS // 40 + COLUMNS // 40) % 2, 6, 1)
    few = DISCS & (ROWS < 80)  # A crowd would get a second look.
    return with_noise(ndimage.gaussian_filter(few * heights * 1.0, 1.2), 0.08), few, {}


def third_phase():
    grains = np.hypot(ROWS % 40, COLUMNS % 80) < 7
    return with_noise(ndimage.gaussian_filter(2.0 * grains - DISCS, 1), 0.05), DISCS, {"foreground": "dark"}


def fibres_under_a_lamp():
    fibres = abs((ROWS + 12 * np.sin(COLUMNS / 25)) % 45 - 20) < 1.5
    return (
        with_noise((1 - 0.35 * fibres) * np.exp(-((distance_from((60, 90), SHAPE) / 170) ** 2)), 0.015),
        fibres,
        {},
    )


def ink_on_a_stain():
    ink = (abs(ROWS % 30 - 15) < 2) & (COLUMNS % 40 > 8) | (abs(COLUMNS % 30 - 15) < 2) & (ROWS % 30 > 14)
    stain = ndimage.gaussian_filter(ball(SHAPE, (100, 90), 70) * 1.0, 4)
    return with_noise(1 - 0.45 * stain - 0.4 * ink, 0.02), ink, {}


def hue_under_a_ramp():
    colours = (0.3 + 0.6 * COLUMNS / 240)[..., None] + DISCS[..., None] * [0.06, -0.06, 0]
    return with_noise(colours, 0.01), DISCS, {}


def one_telling_channel():
    loud = with_noise(np.zeros((*SHAPE, 11)), 4, seed=1)
    return np.dstack([loud, with_noise(CAT, 0.3)]), CAT, {"channel_axis": -1}


def crowded_volume():
    offsets = np.indices((30, 60, 60)) % 15 - 7
    balls = np.square(offsets).sum(0) < 36
    return with_noise(ndimage.gaussian_filter(balls * 1.0, 1), 0.1), balls, {}


def thick_pixels():
    truth = ball((240, 240, 240), (120, 120, 120), 80)[:, ::8, ::8]
    return with_noise(truth, 0.4), truth, {"spacing": (1, 8, 8)}


def faint_under_a_ramp():
    return with_noise(CAT + 2 * COLUMNS / 240, 0.9), CAT, {}


def glow_in_a_corner():
    return with_noise(CAT + 1.5 * np.exp(-((distance_from((0, 0), SHAPE) / 90) ** 2)), 0.1), CAT, {}


def speckle():
    return np.random.default_rng(0).exponential(1 + 9 * DISCS), DISCS, {}


def ring_in_a_box():
    ring = abs(distance_from((100, 120), SHAPE) - 60) < 4
    return with_noise(ring, 0.1), ring, {"box": (30, 50, 170, 190)}


def generous_outline():
    disc = ball(SHAPE, (100, 120), 42)
    return with_noise(disc, 0.1), disc, {"init": ball(SHAPE, (100, 120), 92)}


def washed_out_edge():
    glare = np.exp(-((distance_from((25, 120), SHAPE) / 45) ** 8))
    disc = ball(SHAPE, (100, 120), 70)
    image = np.where(disc, 0.2, 0.85) * (1 - glare) + np.where(disc, 0.58, 0.7) * glare
    return with_noise(image, 0.003), disc, {"init": rough_outline(disc)}


def cut_out_on_a_photograph():
    case = scenes.collage((160, 160))
    return case.image, case.truth, {"box": case.box}


def loose_box():
    """The two photographs share colours, so it takes the box's prior to part them."""
    truth = np.pad(gpuseg.datasets.silhouette((120, 120)), 40)
    figure, ground = (transform.resize(photo, truth.shape) for photo in (data.rocket(), data.coffee()))
    return np.where(truth[..., None], figure, ground), truth, {"box": (30, 35, 170, 165)}


def coins():
    """Each coin is what a watershed from sure pixels gives."""
    from skimage.segmentation import watershed

    image = data.coins()
    flooded = watershed(filters.sobel(image), np.select([image < 30, image > 150], [1, 2]))
    return image, ndimage.binary_fill_holes(flooded == 2), {}


FLOORS = {
    dim_beside_bright: 0.96,
    third_phase: 0.97,
    fibres_under_a_lamp: 0.97,
    ink_on_a_stain: 0.95,
    hue_under_a_ramp: 0.97,
    one_telling_channel: 0.98,
    crowded_volume: 0.92,
    thick_pixels: 0.96,
    faint_under_a_ramp: 0.95,
    glow_in_a_corner: 0.98,
    speckle: 0.92,
    ring_in_a_box: 0.98,
    generous_outline: 0.99,
    washed_out_edge: 0.98,
    cut_out_on_a_photograph: 0.97,
    loose_box: 0.9,
    coins: 0.97,
}


def score(scene):
    image, truth, options = scene()
    return dice(gpuseg.segment(image, **options).mask, truth)


@pytest.mark.parametrize("scene", FLOORS)
def test_the_default_reaches_its_floor(scene):
    assert score(scene) > FLOORS[scene]


@pytest.mark.parametrize(
    ("constant", "fault", "scene"),
    [
        ("models.priors.BOX_STRENGTH", 0, loose_box),
        ("search.obedience.LEAST_FILL", 9, ring_in_a_box),
        ("models.contrast_drafts.EDGE_SHARES", {2: 0.9}, dim_beside_bright),
        ("statistics.contrast.FEWEST_CELLS", 999, faint_under_a_ramp),
        ("statistics.light.EVEN", 99, glow_in_a_corner),
        ("statistics.mixtures.ALIKE", 0, hue_under_a_ramp),
    ],
)
def test_a_planted_fault_falls_under_it(constant, fault, scene, monkeypatch):
    monkeypatch.setattr(f"gpuseg.{constant}", fault)
    assert score(scene) < FLOORS[scene]


def test_noise_leaves_no_pits_in_thick_slices():
    """One pit in a slice's face would take a whole slice off the depth."""
    spacing, truth = (2, 0.5, 0.5), ball((64, 64, 64), (30, 32, 31), 17.3)[::4]
    results = [gpuseg.segment(with_noise(truth, 1 / 3, seed), spacing=spacing) for seed in range(12)]
    shortfalls = [ndimage.distance_transform_edt(truth, spacing).max() + each.phi.min() for each in results]
    assert max(shortfalls) < min(spacing)


def test_assorted_scenes():
    scores = []
    for seed in range(60):
        image, truth, _ = assorted.scene(seed, most_side=400)
        scores.append(dice(gpuseg.segment(image).mask, truth))
    assert min(scores) > 0.6
    assert np.quantile(scores, 0.1) > 0.88


@pytest.mark.parametrize("kind", [kind for kind in dict.fromkeys(awkward.KINDS) if kind is not awkward.faint])
def test_awkward_images_come_out_right(kind):
    cases = [kind(np.random.default_rng(seed)) for seed in range(6)]
    assert min(case.dice(gpuseg.segment(case.image).mask) for case in cases) > 0.8


@pytest.mark.parametrize("kind", blemished.KINDS)
def test_so_do_blemished_ones(kind):
    cases = [kind(np.random.default_rng(seed)) for seed in range(4)]
    assert min(case.dice(gpuseg.segment(case.image).mask) for case in cases) > 0.85


@pytest.mark.parametrize(("looks", "gain"), [(2, 4.5), (1, 2.7)])
def test_an_object_of_brighter_speckle_is_whole(looks, gain):
    truth = gpuseg.datasets.silhouette((150, 160))
    for seed in range(3):
        image = np.random.default_rng(seed).gamma(looks, np.where(truth, gain, 1))
        assert dice(gpuseg.segment(image).mask, truth) > 0.95


@pytest.mark.parametrize("light", ["added", "multiplied"])
@pytest.mark.parametrize("dataset", [gpuseg.datasets.invisible_object, gpuseg.datasets.correlated_colour])
def test_an_invisible_object_is_found_under_uneven_light(dataset, light):
    image, truth = dataset(SHAPE)
    lamp = np.exp(-((distance_from((40, 50), truth.shape) / 220) ** 2))
    image, lamp = (image - image.mean()) / image.std(), lamp.reshape(truth.shape + (1,) * (image.ndim - 2))
    lit = image + 5 * lamp if light == "added" else (image + 6) * lamp
    assert dice(gpuseg.segment(lit).mask, truth) > 0.95


def test_the_detail_is_the_same_on_every_backend(backend):
    image, truth = gpuseg.datasets.correlated_colour((64, 64))
    lit = image + 3 * image.std() * np.linspace(0, 1, 64)[:, None]
    assert (
        dice(gpuseg.segment(lit, gpuseg.Bhattacharyya(features="standardised"), backend=backend).mask, truth)
        > 0.85
    )


@pytest.mark.parametrize("photons", [1, 2, 5, 12, 100])
def test_noise_that_grows_with_the_light_is_no_object(photons):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        assert not gpuseg.segment(rng.poisson(photons * assorted.light("depth", SHAPE, rng))).mask.any()


def test_an_object_of_more_variance_is_found_under_uneven_light():
    image = np.random.default_rng(0).normal(COLUMNS / 40, np.where(CAT, 2, 1))
    assert dice(gpuseg.segment(image).mask, CAT) > 0.95


@pytest.mark.parametrize("pattern", ["stripes", "variance", "cells"])
@pytest.mark.parametrize("ramp", [1.5, 5])
def test_a_pattern_under_a_ramp_is_one_region(pattern, ramp):
    noise = np.random.default_rng(1).standard_normal(SHAPE)
    inside = {
        "stripes": np.sign(np.sin(0.5 * ROWS + 0.3 * COLUMNS)),
        "variance": noise,
        "cells": 5 * ndimage.gaussian_filter(noise, 1.5),
    }[pattern]
    assert dice(gpuseg.segment(with_noise(CAT * inside + ramp * COLUMNS / 240, 0.15)).mask, CAT) > 0.95
