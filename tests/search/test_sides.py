"""Which side is the object when the caller does not say, and the doubt when either could be."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from gpuseg.cli.runs import advice
from gpuseg.image.inputs import check_inputs
from gpuseg.image.loading import load
from gpuseg.statistics.choice import best_view
from gpuseg.statistics.figures import ROUND, _bends, convexity
from tests.support import ball, dice, photographed, with_noise

SHAPE = 120, 150
# They have about half of the crop, and most of its border.
CROPPED_CELLS = np.any([ball(SHAPE, at, 41) for at in ((5, 10), (115, 20), (0, 120), (110, 135))], 0)


def labyrinth(seed):
    field = ndimage.gaussian_filter(with_noise(np.zeros((300, 300)), 1, seed), 4, mode="wrap")
    return field > np.median(field)


def test_a_sphere_bends_by_two_over_its_radius_at_any_spacing():
    spacing = 2.5, 1, 1
    radii = np.sqrt(
        sum(
            np.square((at - at.mean()) * by) for at, by in zip(np.indices((30, 70, 70)), spacing, strict=True)
        )
    )
    assert _bends(-radii, spacing, -25) == pytest.approx(2 / 25, rel=0.15)


def test_discs_are_convex_and_neither_side_of_a_labyrinth_is(backend):
    def convexity_of(image):
        return convexity(best_view(load(check_inputs(image, backend), backend).picture))

    discs = photographed(ball(SHAPE, (40, 40), 14) | ball(SHAPE, (80, 100), 14))
    assert convexity_of(discs) > 0.5
    assert convexity_of(-discs) < -0.5
    assert abs(convexity_of(photographed(labyrinth(0)))) < ROUND / 2


@pytest.mark.parametrize("sign", [1, -1])
def test_convex_cells_are_the_object_though_they_hold_the_border(sign, backend):
    ends = np.r_[CROPPED_CELLS[[0, -1]].ravel(), CROPPED_CELLS[:, [0, -1]].ravel()]
    assert ends.mean() > 0.6
    result = gpuseg.segment(sign * photographed(CROPPED_CELLS), backend=backend)
    assert dice(result.mask, CROPPED_CELLS) > 0.97
    assert result.confidence > 0.5


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("seed", range(3))
def test_of_two_like_sides_the_textured_one_is(seed, sign):
    truth = labyrinth(seed)
    texture = ndimage.gaussian_filter(with_noise(np.zeros(truth.shape), 0.6, seed + 9), 1)
    image = with_noise(ndimage.gaussian_filter(truth * (1 + texture), 0.5), 0.01)
    assert dice(gpuseg.segment(sign * image).mask, truth) > 0.95


@pytest.mark.parametrize("sign", [1, -1])
def test_a_porous_sample_is_the_object_though_its_pores_are_convex(sign):
    pores = np.square(np.indices((240, 240)) % 20 - 10).sum(0) < 25
    truth = ball(pores.shape, (120, 120), 112) & ~pores
    assert dice(gpuseg.segment(sign * photographed(truth)).mask, truth) > 0.95


@pytest.mark.parametrize("seed", range(4))
def test_a_straight_edge_leaves_it_to_the_border(seed):
    truth = np.indices((200, 200))[1] > 120
    assert dice(gpuseg.segment(with_noise(truth, 0.5, seed)).mask, truth) > 0.97


EITHER = {
    "two like phases": 1.0 * labyrinth(0),
    "a bright and a dark object": 1.0 * ball(SHAPE, (60, 40), 18) - ball(SHAPE, (50, 110), 18),
}


@pytest.mark.parametrize("name", EITHER)
def test_the_confidence_is_low_until_the_side_is_named(name):
    image = photographed(EITHER[name])
    result = gpuseg.segment(image)
    assert 0.25 < result.confidence < 0.5
    assert "--foreground" in advice(result)
    assert gpuseg.segment(image, foreground="bright").confidence > 0.5
    assert gpuseg.segment(image, init=EITHER[name] > 0).confidence > 0.5


def test_a_series_keeps_to_its_side_and_to_its_doubt():
    frames = [with_noise(photographed(labyrinth(0)), 0.05, seed) for seed in range(5)]
    series = gpuseg.segment_series(frames)
    assert all(dice(series[0].mask, result.mask) > 0.98 for result in series)
    assert (series.confidence < 0.5).all()


def test_blocks_have_the_same_doubt():
    blocks = pytest.importorskip("dask.array").from_array(photographed(labyrinth(0)), 128)
    assert gpuseg.segment(blocks).confidence < 0.5


def test_bold_strokes_are_the_object_though_the_crop_runs_along_them():
    rows, columns = np.indices((150, 150))
    strokes = (columns % 55 < 10) | ((rows < 9) & (columns < 115)) | (abs(rows - 80) < 6)
    assert dice(gpuseg.segment(-photographed(strokes)).mask, strokes) > 0.95
