"""A mark changes the structure that was meant, and nothing else."""

import tracemalloc

import numpy as np
import pytest

import gpuseg
from gpuseg import Editor
from tests.editing.scenes import LEFT, RIGHT, SHAPE, changed_beyond, photographed
from tests.support import ball, dice

ROWS, COLUMNS = np.indices(SHAPE)
VESSEL = abs(ROWS - 36 - 14 * np.sin(COLUMNS / 16)) < 2.5
HOLE = ball(SHAPE, (33, 52), 8)
BODY = ball(SHAPE, (36, 56), 30)
NEIGHBOUR = ball(SHAPE, (36, 53), 14) & ~LEFT


def test_a_click_removes_an_object_and_another_brings_it_back(backend):
    small = np.s_[16:56:4, ::4]
    editor = Editor(photographed(LEFT | RIGHT)[small], "chan_vese", backend=backend)
    first = editor.result.mask
    editor.remove((5, 20))
    assert np.array_equal(editor.result.mask, first & (COLUMNS[small] < 56))
    editor.add((5, 20))
    assert dice(editor.result.mask, first) > 0.97


@pytest.mark.parametrize(
    ("scene", "mask", "click", "meant"),
    [
        pytest.param(LEFT + 0.15 * RIGHT, LEFT, (40, 86), RIGHT, id="a dim object"),
        pytest.param(LEFT - 0.3 * RIGHT, LEFT, (33, 80), RIGHT, id="a dark one among bright"),
        pytest.param(LEFT + 0.25 * NEIGHBOUR, LEFT, (36, 56), NEIGHBOUR, id="a dim neighbour"),
        pytest.param(LEFT | RIGHT, LEFT & RIGHT, (30, 24), LEFT, id="into an empty mask"),
        pytest.param(LEFT | RIGHT, LEFT | RIGHT, (28, 86), RIGHT, id="off centre"),
        pytest.param(LEFT | NEIGHBOUR, LEFT | NEIGHBOUR, (38, 56), NEIGHBOUR, id="one of two that touch"),
        pytest.param(BODY & ~HOLE, BODY & ~HOLE, (35, 53), HOLE, id="filling a hole"),
        pytest.param(BODY - 0.3 * HOLE, BODY, (35, 53), HOLE, id="opening a hole"),
        pytest.param(LEFT, LEFT & (ROWS > 34), (28, 28), LEFT & (ROWS <= 34), id="the rest of an object"),
        pytest.param(LEFT, LEFT | NEIGHBOUR, (36, 54), NEIGHBOUR, id="a leak"),
        pytest.param(0.5 * VESSEL, LEFT & RIGHT, (36, 50), VESSEL, id="a missed vessel"),
        pytest.param(VESSEL, VESSEL, (36, 50), VESSEL, id="a false vessel"),
    ],
)
def test_one_click_mends(scene, mask, click, meant):
    editor = Editor(photographed(scene), mask=mask)
    (editor.remove if mask[click] else editor.add)(click)
    assert dice(editor.result.mask != mask, meant) > 0.9
    assert changed_beyond(mask, editor.result.mask, meant) <= 0.02 * meant.sum()


@pytest.mark.parametrize("click", [(36, 55), (5, 5), (66, 56)])
def test_a_click_on_bare_ground_does_not_flood_it(click):
    editor = Editor(photographed(LEFT | RIGHT))
    first = editor.result.mask
    editor.add(click)
    assert editor.result.mask[click]
    assert (editor.result.mask != first).sum() < LEFT.sum() / 4


@pytest.mark.parametrize("click", [(36, 82), (30, 86), (42, 77)])
def test_heavy_noise_is_not_taken_for_structure(click):
    editor = Editor(photographed(LEFT | RIGHT, noise=0.6), mask=LEFT | RIGHT)
    editor.remove(click)
    assert np.array_equal(editor.result.mask, LEFT)


def test_a_stroke_takes_in_every_object_that_it_crosses():
    editor = Editor(photographed(LEFT | RIGHT | (ROWS > 66)))
    editor.remove((ROWS == 36) & (COLUMNS > 24) & (COLUMNS < 86))
    assert not editor.result.mask[:60].any()
    assert editor.result.mask[68:].all()


def test_a_stroke_between_objects_does_not_fill_the_lane():
    editor = Editor(photographed(np.hypot(ROWS % 36 - 18, COLUMNS % 36 - 18) < 11, noise=0.2))
    first, stroke = editor.result.mask, (abs(ROWS - 36) < 2) & (abs(COLUMNS - 56) < 40)
    editor.add(stroke)
    assert (editor.result.mask != first).sum() < 1.5 * stroke.sum()


def test_an_object_that_differs_only_in_hue():
    hue = 0.15 * RIGHT
    image = np.stack([photographed(LEFT + sign * hue, seed=sign + 1) for sign in (1, 0, -1)], axis=-1)
    editor = Editor(image, mask=LEFT)
    editor.add((36, 80))
    assert dice(editor.result.mask, LEFT | RIGHT) > 0.97


def test_an_invisible_object_has_edges_in_the_fit():
    image, truth = gpuseg.datasets.invisible_object()
    editor = Editor(image, mask=np.zeros_like(truth))
    editor.add((160, 110))
    assert editor.result.mask[truth].mean() > 0.5
    assert truth[editor.result.mask].mean() > 0.9


@pytest.mark.parametrize("seed", [1, 21, 31])
def test_a_ball_in_noise_leaves_no_shell(seed):
    balls = sum((axis % 32 - 16) ** 2 for axis in np.ogrid[:96, :96, :96]) < 100
    editor = Editor((balls + np.random.default_rng(seed).normal(0, 0.2, balls.shape)).astype("f4"))
    editor.remove((48, 48, 48))
    assert not editor.result.mask[32:64, 32:64, 32:64].any()


def test_a_volume_with_thick_slices():
    depths, rows, columns = np.indices((14, 40, 72))
    bright, dim = (
        np.sqrt((3 * depths - 21) ** 2 + (rows - 20) ** 2 + (columns - at) ** 2) < 13 for at in (18, 52)
    )
    editor = Editor(photographed(bright + 0.2 * dim), mask=bright, spacing=(3, 1, 1))
    editor.add((7, 22, 54))
    editor.remove((6, 18, 20))
    assert dice(editor.result.mask, dim) > 0.9
    assert not editor.result.mask[bright].any()


@pytest.mark.parametrize("seed", range(3))
def test_a_bright_object_among_dim_ones_is_removed_with_its_rim(seed):
    depths, rows, columns = np.indices((14, 40, 106))
    bright, *dim = (np.hypot(np.hypot(3 * depths - 21, rows - 20), columns - at) < 13 for at in (18, 52, 86))
    editor = Editor(photographed(bright + 0.2 * sum(dim), seed=seed), spacing=(3, 1, 1))
    editor.remove((6, 18, 20))
    assert not editor.result.mask[bright].any()


def test_missing_pixels_stay_background():
    image = photographed(LEFT + 0.3 * RIGHT)
    image[(ROWS % 7 == 0) & (COLUMNS % 5 == 0)] = image[:, 92:] = np.nan
    editor = Editor(image, mask=LEFT)
    editor.add((36, 82))
    assert not editor.result.mask[np.isnan(image)].any()
    assert dice(editor.result.mask, (LEFT | RIGHT) & ~np.isnan(image)) > 0.97


@pytest.mark.parametrize("image", [np.zeros(SHAPE), np.zeros((1, 1)), np.ones((5, 1, 9))], ids=np.shape)
def test_a_blank_image_takes_the_mark_alone(image):
    editor = Editor(image)
    editor.add((0,) * image.ndim)
    assert np.flatnonzero(editor.result.mask).tolist() == [0]


def test_the_work_does_not_grow_with_the_image():
    peaks = []
    for copies in 2, 5:
        editor = Editor(np.tile(photographed(LEFT | RIGHT), (copies, copies)), backend="numpy")
        tracemalloc.start()
        editor.remove((108, 82))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]
