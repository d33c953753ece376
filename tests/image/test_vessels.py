"""A dish is set aside with its wall, and a large round object is kept."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, distance_from, jpeg, with_noise

SHAPE, CENTRE, RADIUS = (260, 340), (126, 176), 108
FILLED = np.s_[12:240, 62:290]
RADII = distance_from(CENTRE, SHAPE)
ROWS, COLUMNS = np.indices(SHAPE)
PLACES = np.random.default_rng(1).uniform(0, SHAPE, (90, 2))
DOTS = np.any([ball(SHAPE, place, 4) for place in PLACES], 0)
COLONIES = np.any([ball(SHAPE, at, 4) for at in PLACES if np.hypot(*(at - CENTRE)) < 0.85 * RADIUS], 0)


def ring(radius):
    return np.exp(-(((RADII - radius) / 1.5) ** 2))


def photographed(picture):
    return with_noise(ndimage.gaussian_filter(1.0 * picture, 0.8), 3)


def dish(table=20, agar=90, colonies=80, wall=70, grown=COLONIES):
    glinting = (ring(RADIUS) + ring(RADIUS - 6)) * (1 + 0.5 * (COLUMNS - CENTRE[1]) / RADIUS)
    return photographed(np.where(RADII < RADIUS, agar + colonies * grown, table) + wall * glinting)


DISHES = {
    "on a dark table": {},
    "on a light box": {"table": 240, "agar": 170, "colonies": -80, "wall": -60},
    "as pale as the table": {"table": 180},
    "known only by its wall": {"table": 90},
    "on an uneven table": {"table": 10 + 0.5 * COLUMNS},
}


@pytest.mark.parametrize("stored", [np.asarray, jpeg])
@pytest.mark.parametrize("name", DISHES)
def test_only_the_colonies_are_found(name, stored):
    mask = gpuseg.segment(stored(dish(**DISHES[name]))).mask
    assert not mask[RADII > RADIUS - 10].any()
    assert dice(mask, COLONIES) > 0.9


def test_a_well_that_fills_the_image_needs_no_wall():
    lit = np.where(RADII < RADIUS, 200 * (1 - 0.5 * (RADII / RADIUS) ** 4) * (1 - 0.4 * COLONIES), 50)
    assert dice(gpuseg.segment(photographed(lit)[FILLED]).mask, COLONIES[FILLED]) > 0.9


def test_every_route_sets_the_same_aside(backend):
    image = dish()[..., None] * [1, 0.8, 0.6]
    masks = [
        gpuseg.segment(image, backend=backend).mask,
        gpuseg.segment(image, gpuseg.fit(image)).mask,
        gpuseg.segment(image[None], channel_axis=-1).mask[0],
        gpuseg.segment_series(np.stack([image] * 2)).mask[1],
        gpuseg.segment(pytest.importorskip("dask.array").from_array(image, 128)).mask.compute(),
    ]
    assert min(dice(mask, COLONIES) for mask in masks) > 0.9


def test_missing_and_infinite_pixels_do_not_hide_it():
    image = dish()
    image[100:104], image[3::17, 4::19] = np.nan, np.inf
    assert dice(gpuseg.segment(image).mask, COLONIES & np.isfinite(image)) > 0.9


def test_a_bubble_among_the_objects_costs_none_of_them():
    mask = gpuseg.segment(photographed(190 - 90 * np.maximum(DOTS, ring(RADIUS)))).mask
    assert mask[DOTS & (RADII > RADIUS)].mean() > 0.9


DISC = RADII < RADIUS
OVAL = np.hypot((ROWS - CENTRE[0]) / 1.03, (COLUMNS - CENTRE[1]) * 1.03) < RADIUS
LARGE_OBJECTS = {
    "porous core": (20 + 120 * (DISC & ~COLONIES), DISC & ~COLONIES),
    "nucleus with foci": (20 + 100 * OVAL + 60 * COLONIES, OVAL),
    "disc with many parts": (20 + 100 * DISC + 40 * COLONIES, DISC),
    "disc with one part": (20 + 100 * DISC + 40 * (RADII < 40), DISC),
    "tube": (20 + 120 * (DISC & (RADII > 40)), DISC & (RADII > 40)),
    "ring": (20 + 120 * (DISC & (RADII > 100)), DISC & (RADII > 100)),
}


@pytest.mark.parametrize("name", LARGE_OBJECTS)
def test_a_large_round_object_stays(name):
    picture, truth = LARGE_OBJECTS[name]
    assert dice(gpuseg.segment(photographed(picture)).mask, truth) > 0.9


def test_a_seed_on_the_wall_keeps_it():
    seeds = ball(SHAPE, (CENTRE[0], CENTRE[1] + RADIUS), 1)
    assert gpuseg.segment(dish(table=90), seeds=seeds).mask[abs(RADII - RADIUS) < 1].mean() > 0.5


SPHEROID = ball(SHAPE, (133, 168), 28) | ball(SHAPE, (127, 181), 20)


@pytest.mark.parametrize("grown", [SPHEROID, ball(SHAPE, (90, 150), 15) | ball(SHAPE, (150, 210), 20)])
def test_spheroids_in_a_well(grown):
    image = dish(table=150, agar=200, colonies=-160, wall=-90, grown=grown)
    assert dice(gpuseg.segment(image).mask, grown) > 0.97


def test_a_spheroid_as_dark_as_what_surrounds_its_well():
    image = photographed(np.where(DISC & ~SPHEROID, 220 - 60 * (RADII / RADIUS) ** 2, 15))
    assert dice(gpuseg.segment(image[FILLED]).mask, SPHEROID[FILLED]) > 0.97


def test_a_tube_that_fills_the_image_is_the_object():
    picture, truth = LARGE_OBJECTS["tube"]
    assert dice(gpuseg.segment(photographed(picture)[FILLED]).mask, truth[FILLED]) > 0.97
