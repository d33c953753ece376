"""A hint picks its own object, though brightness alone would pick another."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import ball, dice, rough_outline, with_noise

SHAPE = 128, 160
BODY, HEAD = ball(SHAPE, (72, 64), 34), ball(SHAPE, (48, 104), 24)


def photographed(*parts):
    image = np.full((*SHAPE, 3), (0.3, 0.4, 0.3))
    for part, colour in parts:
        image[part] = colour
    return with_noise(ndimage.gaussian_filter(image, (0.8, 0.8, 0)), 0.02)


@pytest.mark.parametrize("outline", [np.copy, rough_outline])
def test_an_outline_keeps_a_part_that_differs_only_in_colour(outline):
    image = photographed((HEAD, (0.38, 0.32, 0.3)), (BODY, (0.9, 0.9, 0.9)))
    assert dice(gpuseg.segment(image).mask, BODY) > 0.95
    assert dice(gpuseg.segment(image, init=outline(BODY | HEAD)).mask, BODY | HEAD) > 0.97


def test_an_outline_picks_an_organ_from_its_body_and_a_mark_picks_the_body():
    body, organ = ball(SHAPE, (64, 80), 55), ball(SHAPE, (54, 95), 16)
    image = photographed((body, (0.8, 0.8, 0.8)), (organ, (0.95, 0.95, 0.95)))
    assert dice(gpuseg.segment(image, init=np.roll(organ, 1, 0)).mask, organ) > 0.95
    assert dice(gpuseg.segment(image, init=ball(SHAPE, (85, 60), 8)).mask, body) > 0.97


@pytest.mark.parametrize("hint", ["init", "seeds"])
def test_a_mark_in_a_smooth_gap_between_textured_cells_picks_the_gap(hint):
    gap = abs(np.indices(SHAPE)[1] - 90) < 50
    cells = ndimage.gaussian_filter(with_noise(np.zeros(SHAPE), 0.5), 1)
    image = with_noise(cells * ~gap, 0.01, seed=1)
    assert dice(gpuseg.segment(image, **{hint: ball(SHAPE, (60, 85), 4)}).mask, gap) > 0.97


def test_watching_changes_nothing():
    image, seen = photographed((HEAD, (0.45, 0.25, 0.3)), (BODY, (0.9, 0.9, 0.9))), []
    plain = gpuseg.segment(image, init=BODY | HEAD)
    watched = gpuseg.segment(image, init=BODY | HEAD, callback=seen.append)
    np.testing.assert_array_equal(watched.mask, plain.mask)
    assert len(seen) == plain.n_iter > 0


@pytest.mark.parametrize("model", ["chan_vese", "bhattacharyya", "region_competition"])
@pytest.mark.parametrize("smoothness", [0, 1])
def test_seeds_on_a_spot_that_blocks_cannot_show_pick_its_side(model, smoothness):
    spot = ball(SHAPE, (112, 136), 4)
    image = with_noise(BODY | spot, 0.05)

    def mask(**hints):
        return gpuseg.segment(image, model, smoothness=smoothness, **hints).mask

    assert dice(mask(seeds=spot, connected=True), spot) > 0.95
    assert dice(mask(seeds=ball(SHAPE, (112, 136), 1)), BODY | spot) > 0.99
    assert dice(mask(seeds=2 * spot), ~(BODY | spot)) > 0.99
