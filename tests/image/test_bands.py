"""An offset for every line is taken off. Layers, gratings and arrays of objects are no such offsets."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, photographed, with_noise

SHAPE = 240, 300
ROWS, COLUMNS = np.indices(SHAPE)
DISCS = ball(SHAPE, (50, 60), 9) | ball(SHAPE, (130, 200), 12) | ball(SHAPE, (200, 110), 10)
WHITE = np.random.default_rng(1).standard_normal(SHAPE[0])
OFFSETS = {
    "white": 0.6 * WHITE,
    "hum": 0.6 * np.sin(np.arange(SHAPE[0]) / 3),
    "curtains": ndimage.gaussian_filter1d(WHITE, 2),
    "drift": 0.2 * WHITE.cumsum(),
}


def banded(truth, kind="white", strength=1.0):
    return photographed(truth) + strength * OFFSETS[kind][:, None]


@pytest.mark.parametrize("kind", OFFSETS)
@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_objects_are_found_under_bands_as_strong_as_they_are(kind, turn):
    assert dice(gpuseg.segment(turn(banded(DISCS, kind))).mask, turn(DISCS)) > 0.97


@pytest.mark.parametrize("kind", ["white", "hum"])
def test_faint_objects_are_found_as_well_as_without_them(kind):
    image = with_noise(1.2 * DISCS, 1)
    plain, spoilt = (dice(gpuseg.segment(image + by * OFFSETS[kind][:, None]).mask, DISCS) for by in (0, 1))
    assert spoilt > plain - 0.03 > 0.8


@pytest.mark.parametrize("offsets", [3 * WHITE, OFFSETS["hum"], OFFSETS["drift"]])
def test_an_empty_field_stays_empty(offsets):
    assert not gpuseg.segment(with_noise(np.zeros(SHAPE), 1) + offsets[:, None]).mask.any()


def test_along_both_axes_and_in_each_channel():
    rng = np.random.default_rng(2)
    image = np.dstack([photographed(DISCS) * share for share in (1, 0.6, 0.3)])
    image += rng.normal(0, 0.4, (SHAPE[0], 1, 3)) + rng.normal(0, 0.4, (SHAPE[1], 3))
    assert dice(gpuseg.segment(image).mask, DISCS) > 0.97


def test_within_a_frame():
    assert dice(gpuseg.segment(np.pad(banded(DISCS) + 5, 12)).mask, np.pad(DISCS, 12)) > 0.97


def test_a_lamp_that_flickers_from_slice_to_slice():
    truth = ball((30, 70, 80), (14, 30, 40), 9)
    gains = np.random.default_rng(0).uniform(0.7, 1.3, (30, 1, 1))
    assert dice(gpuseg.segment((2 + photographed(truth)) * gains).mask, truth) > 0.95


@pytest.mark.parametrize("gain", [0.6, 0.85])
def test_interleaved_slices_of_two_gains(gain):
    truth = ball((30, 70, 80), (14, 30, 40), 6)
    image = 4 + photographed(truth)
    image[::2] *= gain
    assert dice(gpuseg.segment(image).mask, truth) > 0.9


def test_by_every_route(backend):
    image = banded(DISCS)
    assert dice(gpuseg.segment(image, backend=backend).mask, DISCS) > 0.97
    assert dice(gpuseg.segment(image, gpuseg.fit(image)).mask, DISCS) > 0.97
    assert (
        dice(gpuseg.segment(pytest.importorskip("dask.array").from_array(image, 130)).mask.compute(), DISCS)
        > 0.97
    )


def test_a_seed_that_agrees_changes_nothing():
    image, seeds = banded(DISCS), ball(SHAPE, (130, 200), 3).astype("u1")
    assert (gpuseg.segment(image, seeds=seeds, connected=False).mask == gpuseg.segment(image).mask).all()


@pytest.mark.parametrize(
    "truth",
    [abs(ROWS - 100) < 30, (abs(ROWS - 120) < 50) & (abs(COLUMNS - 150) < 110)],
    ids=["layer", "block"],
)
def test_a_straight_object_outlasts_them(truth):
    assert dice(gpuseg.segment(banded(truth, strength=0.3)).mask, truth) > 0.97


@pytest.mark.parametrize(
    "truth",
    [
        ROWS % 16 < 5,
        (ROWS % 40 < 10) | DISCS,
        (ROWS + 1.5 * np.sin(COLUMNS / 5 + ROWS // 12)) % 12 < 4,
        np.hypot(ROWS % 24 - 12, COLUMNS % 24 - 12) < 7,
        np.hypot(ROWS % 14 - 7, COLUMNS % 14 - 7) < 5.5,
    ],
    ids=["grating", "bars and discs", "rough lines", "array", "dense array"],
)
def test_a_regular_pattern_is_the_picture(truth):
    assert dice(gpuseg.segment(photographed(truth), foreground="bright").mask, truth) > 0.93
