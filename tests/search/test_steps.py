"""A step in the ground, of any shape, is light. A broad object with a few parts stays an object."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, jpeg, with_noise

SHAPE = 240, 320
ROWS, COLUMNS = np.indices(SHAPE)
DOTS = np.hypot(ROWS % 34 - 17, COLUMNS % 34 - 17) < 7
SLANT = COLUMNS + 0.4 * ROWS > 210
OVAL = np.hypot(ROWS / 120 - 1, COLUMNS / 160 - 1) < 1.05
TISSUE = 30 * np.sin(ROWS / 35) + COLUMNS < 200


def blurred(mask, sigma=0.8):
    return ndimage.gaussian_filter(1.0 * mask, sigma)


PICTURE = blurred(DOTS)
GROUNDS = {
    "a slanted seam": (PICTURE + 2 * SLANT, DOTS),
    "dark objects": (2 * SLANT - PICTURE, DOTS),
    "a seam as high as the objects": (PICTURE + SLANT, DOTS),
    "a change of gain": ((1 + PICTURE) * (1 + 1.5 * SLANT), DOTS),
    "a blended seam": (PICTURE + 2 * blurred(COLUMNS > 170, 4), DOTS),
    "three levels": (PICTURE + 2 * SLANT + 1.5 * (ROWS > 100 + 0.2 * COLUMNS), DOTS),
    "colour": (PICTURE[..., None] + SLANT[..., None] * [2.5, 1, 2], DOTS),
    "an oval stop": (blurred(OVAL, 2) * (2 + PICTURE), DOTS & OVAL),
    "dark objects in an oval stop": (blurred(OVAL, 2) * (3 - PICTURE), DOTS & OVAL),
    "a tissue beside bare glass": (-blurred(TISSUE, 1.5) * (2 + PICTURE), DOTS & TISSUE),
}


@pytest.mark.parametrize("name", GROUNDS)
def test_objects_are_found_on_every_terrace(name):
    image, truth = GROUNDS[name]
    result = gpuseg.segment(with_noise(image, 0.06))
    assert dice(result.mask, truth) > 0.93
    assert result.confidence > 0.5


def test_after_jpeg():
    assert dice(gpuseg.segment(jpeg(with_noise(30 + 60 * (PICTURE + 2 * SLANT), 3))).mask, DOTS) > 0.93


def test_in_a_frame():
    image = np.pad(with_noise(1 + PICTURE + 2 * (COLUMNS > 170), 0.06), 5)
    assert dice(gpuseg.segment(image).mask, np.pad(DOTS, 5)) > 0.93


def test_in_a_volume():
    places = np.indices((60, 80, 100))
    balls = np.linalg.norm(places % 20 - 10, axis=0) < 5
    image = blurred(balls) + 2 * (places[2] + 0.2 * places[1] > 48)
    assert dice(gpuseg.segment(with_noise(image, 0.06)).mask, balls) > 0.88


def test_on_every_backend(backend):
    part = np.s_[50:190, 80:240]
    image = with_noise(PICTURE + 2 * SLANT, 0.06)[part]
    assert dice(gpuseg.segment(image, backend=backend).mask, DOTS[part]) > 0.9


def test_blocks_agree_with_memory():
    image = with_noise(PICTURE + 2 * SLANT, 0.06)
    blocks = pytest.importorskip("dask.array").from_array(image, (100, 90))
    assert dice(np.asarray(gpuseg.segment(blocks).mask), gpuseg.segment(image).mask) > 0.99


def test_a_sample_of_a_large_array_shows_the_step():
    rows, columns = np.ogrid[:3000, :3000]
    dots = np.hypot(rows % 50 - 25, columns % 50 - 25) < 8
    image = with_noise(dots + 2 * (columns + 0.3 * rows > 2100), 0.08).astype("f4")
    fit = gpuseg.fit(pytest.importorskip("dask.array").from_array(image, 1024))
    assert dice(gpuseg.segment(image, fit).mask, dots) > 0.95


def test_a_saved_fit_finds_the_steps_of_each_image(tmp_path):
    gpuseg.fit(with_noise(PICTURE + 2 * SLANT, 0.06)).save(tmp_path / "fit.json")
    other = with_noise(PICTURE + 2 * (ROWS > 60 + 0.3 * COLUMNS), 0.06, seed=1)
    assert dice(gpuseg.segment(other, gpuseg.Fit.load(tmp_path / "fit.json")).mask, DOTS) > 0.93


CELL = ball(SHAPE, (120, 250), 100)
NUCLEOLI = ball(SHAPE, (90, 230), 8) | ball(SHAPE, (150, 270), 8) | ball(SHAPE, (140, 200), 6)
ISLAND = ball(SHAPE, (120, 160), 90)
OBJECTS = {
    "a few parts": (CELL * (1 + 0.6 * NUCLEOLI), CELL),
    "faint dust all over": (CELL - 0.1 * DOTS, CELL),
    "a texture": (CELL * (1 + ndimage.gaussian_filter(with_noise(0.0 * CELL, 1, seed=1), 1.5)), CELL),
    "small ones beside it": (CELL | DOTS, CELL | DOTS),
    "many parts, amid its ground": (ISLAND * (1 + 0.4 * DOTS), ISLAND),
}


@pytest.mark.parametrize("name", OBJECTS)
def test_a_broad_object_stays_one(name):
    image, truth = OBJECTS[name]
    assert dice(gpuseg.segment(with_noise(blurred(image), 0.02)).mask, truth) > 0.97


def test_an_outline_makes_the_terrace_the_object():
    image = with_noise(GROUNDS["a tissue beside bare glass"][0], 0.06)
    assert dice(gpuseg.segment(image, init=TISSUE).mask, TISSUE) > 0.97
