"""Slanted fringes and a counting chamber's lines are taken off, unless they are the picture."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from gpuseg.image.slants import slid, slope_of
from tests.support import ball, dice, photographed, with_noise

SHAPE = 240, 300
ROWS, COLUMNS = np.indices(SHAPE)
CENTRES = (50, 60), (130, 200), (200, 110), (40, 250), (120, 40), (100, 120)
CELLS = np.any([ball(SHAPE, at, 9) for at in CENTRES], 0)


def across(degrees):
    return ROWS * np.sin(np.radians(degrees)) + COLUMNS * np.cos(np.radians(degrees))


def chamber(degrees, pitch=47):
    lines = (across(degrees) % pitch < 2) | (across(degrees + 90) % pitch < 2)
    return ndimage.gaussian_filter(1.0 * lines, 0.8)


def shot(signal):
    return with_noise(ndimage.gaussian_filter(1.0 * CELLS, 1) + signal, 0.04)


@pytest.mark.parametrize("period", [4.3, 19])
@pytest.mark.parametrize("degrees", [3, 30, 45, 75, 140])
def test_cells_are_found_under_fringes(degrees, period):
    image = shot(0.45 * np.sin(2 * np.pi * across(degrees) / period))
    assert dice(gpuseg.segment(image).mask, CELLS) > 0.96


@pytest.mark.parametrize("height", [0.5, -0.5])
@pytest.mark.parametrize("degrees", [0, 1.3, 20, 45])
def test_cells_in_a_chamber_are_counted(degrees, height):
    result = gpuseg.segment(-shot(height * chamber(degrees)))
    assert dice(result.mask, CELLS) > 0.95
    assert ndimage.label(result.mask)[1] == len(CENTRES)


def test_lines_that_cells_hide_and_a_lens_has_bent_leave_no_trace():
    bent = ndimage.map_coordinates(chamber(5), [ROWS, COLUMNS + np.cos(ROWS / 60)], mode="nearest")
    image = with_noise(np.maximum(ndimage.gaussian_filter(1.0 * CELLS, 1), 0.6 * bent), 0.02)
    assert ndimage.label(gpuseg.segment(image).mask)[1] == len(CENTRES)


def test_in_colour_under_a_vignette_and_beside_missing_pixels():
    light = 1 - ((ROWS - 120) ** 2 + (COLUMNS - 150) ** 2) / 300**2
    absorbed = CELLS[..., None] * [0.7, 0.6, 0.3] + 0.25 * chamber(8)[..., None]
    image = with_noise(200 * light[..., None] * np.exp(-ndimage.gaussian_filter(absorbed, (1, 1, 0))), 2)
    image[150:170, 250:280], image[10, 10] = np.nan, np.inf
    assert dice(gpuseg.segment(image).mask, CELLS) > 0.93


def test_by_every_route(backend):
    image = shot(0.5 * chamber(20))
    assert dice(gpuseg.segment(image, backend=backend).mask, CELLS) > 0.95
    assert dice(gpuseg.segment(image, gpuseg.fit(image), backend=backend).mask, CELLS) > 0.95


@pytest.mark.parametrize("chunks", [70, (100, 7)])
def test_blocks_agree_with_memory(chunks):
    image = shot(0.5 * chamber(20))
    blocks = pytest.importorskip("dask.array").from_array(image, chunks)
    assert dice(np.asarray(gpuseg.segment(blocks).mask), gpuseg.segment(image).mask) > 0.995


WANDERING = 4 * np.sin(ROWS / 25 + COLUMNS / 60)
PICTURES = {
    "lamellae": across(25) % 18 < 7,
    "lamellae that wander": (across(25) + WANDERING) % 18 < 7,
    "bars and discs": (across(25) % 40 < 10) | CELLS,
    "mesh": (across(10) % 40 < 6) | (across(100) % 40 < 6),
    "array": np.hypot(across(10) % 20 - 10, across(100) % 20 - 10) < 7,
}


@pytest.mark.parametrize("light", [1, np.exp(COLUMNS / 300)], ids=["even", "ramp"])
@pytest.mark.parametrize("name", PICTURES)
def test_lines_with_nothing_stronger_on_them_are_the_picture(name, light):
    image = (1 + photographed(PICTURES[name])) * light
    assert dice(gpuseg.segment(image, foreground="bright").mask, PICTURES[name]) > 0.9


@pytest.mark.parametrize("degrees", [0, 25])
def test_straight_tracks_outlast_brighter_dirt(degrees):
    tracks, dirt = across(degrees) % 24 < 6, ball(SHAPE, (70, 60), 10) | ball(SHAPE, (180, 210), 8)
    image = with_noise(ndimage.gaussian_filter(tracks + 4.0 * dirt, 1), 0.06)
    assert dice(gpuseg.segment(image).mask, tracks | dirt) > 0.9


@pytest.mark.parametrize("slope", [-0.93, 0, 0.017, 0.5])
def test_the_slope_is_right_to_half_a_pixel_over_all_rows(slope):
    lines = with_noise(np.cos((COLUMNS - slope * ROWS) / 2), 0.3)
    assert slope_of(lines[None], ROWS[:, 0]) == pytest.approx(slope, abs=0.5 / SHAPE[0])


def test_a_slid_wave_is_the_same_wave_later():
    starts, places = np.array([-2.3, 0, 4.5]), np.arange(40)
    moved = slid(np.tile(np.cos(places / 2), (1, 3, 1)), starts, 40)[0]
    there = starts[:, None] + places
    inner = (there > 3) & (there < 36)
    np.testing.assert_allclose(moved[inner], np.cos(there / 2)[inner], atol=0.01)
    assert np.isnan(moved[(there < -1) | (there > 40)]).all()
