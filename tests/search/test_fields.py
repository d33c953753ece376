"""A click on one of many things, or a box over some, gives the things and not a blob around the hint."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, mottle, packed

SHAPE = 200, 240


def fibres(seed):
    (rows, columns), truth = np.indices(SHAPE), np.zeros(SHAPE, bool)
    for row, column, angle in np.random.default_rng(seed).random((25, 3)) * [*SHAPE, np.pi]:
        across = (rows - row) * np.cos(angle) - (columns - column) * np.sin(angle)
        truth |= (abs(across) < 1.8) & ball(SHAPE, (row, column), 20)
    return ndimage.gaussian_filter(1.0 * truth, 1) + 0.12 * mottle(SHAPE, 2, seed), truth


def nuclei(seed):
    heights = packed(SHAPE, 9, seed, spread=3, gap=6)
    grained = ndimage.gaussian_filter(heights * (1 + 0.25 * mottle(SHAPE, 1.5, seed)), 1.5)
    return grained + 0.2 * mottle(SHAPE, 6, seed), heights > 0


@pytest.mark.parametrize("seed", [0, 1, 3])
@pytest.mark.parametrize("scene", [fibres, nuclei])
def test_a_click_changes_nothing(scene, seed):
    image, truth = scene(seed)
    depths = ndimage.distance_transform_edt(truth)
    assert dice(gpuseg.segment(image, seeds=depths == depths.max()).mask, truth) > 0.9


@pytest.mark.parametrize("seed", [0, 1, 3])
@pytest.mark.parametrize("scene", [fibres, nuclei])
def test_a_box_gives_those_in_it(scene, seed):
    (image, truth), inside = scene(seed), np.zeros(SHAPE, bool)
    inside[40:160, 50:200] = True
    assert dice(gpuseg.segment(image, box=(40, 50, 160, 200)).mask, truth & inside) > 0.9


def test_by_every_backend(backend):
    image, truth = (each[:110, :120] for each in nuclei(0))
    mask = gpuseg.segment(image, box=(15, 15, 95, 105), backend=backend).mask
    assert dice(mask[15:95, 15:105], truth[15:95, 15:105]) > 0.9


def test_a_box_around_one_spotted_body_still_gives_the_body():
    body = ball(SHAPE, (100, 120), 55)
    image = nuclei(0)[0] + 3 * body
    assert dice(gpuseg.segment(image, box=(38, 58, 162, 182)).mask, body) > 0.9
