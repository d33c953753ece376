"""Marks, their history, and the arguments of `Editor`."""

import tracemalloc

import numpy as np
import pytest

import gpuseg
from gpuseg import Editor
from tests.editing.scenes import LEFT, RIGHT, SHAPE, photographed
from tests.support import ball, dice

IMAGE = photographed(LEFT | RIGHT)


@pytest.mark.parametrize("options", [{}, {"box": (15, 5, 57, 50)}, {"model": "chan_vese", "roi": ~RIGHT}])
def test_it_starts_from_what_segment_finds(options):
    result, expected = Editor(IMAGE, **options).result, gpuseg.segment(IMAGE, **options)
    assert np.array_equal(result.mask, expected.mask)
    assert (result.model, result.confidence, result.reason) == (expected.model, expected.confidence, "rested")


@pytest.mark.parametrize("seed", range(3))
def test_marks_bind_and_every_step_can_be_retraced(seed):
    rng = np.random.default_rng(seed)
    editor, wanted = Editor(photographed(LEFT | RIGHT, 0.3, seed)), np.full(SHAPE, -1)
    masks = [editor.result.mask]
    for _ in range(8):
        where, adds = ball(SHAPE, rng.integers((20, 10), (50, 100)), rng.uniform(0.5, 6)), rng.random() < 0.5
        (editor.add if adds else editor.remove)(where)
        wanted[where] = adds
        masks.append(editor.result.mask)
        assert np.array_equal(masks[-1][wanted >= 0], wanted[wanted >= 0])
        assert (masks[-1][masks[-1] != masks[-2]] == adds).all()
    for step, expected in (editor.undo, masks[-2::-1]), (editor.redo, masks[1:]):
        for mask in expected:
            assert step()
            assert np.array_equal(editor.result.mask, mask)
        assert not step()


def test_a_mark_that_agrees_changes_nothing_but_holds():
    editor = Editor(IMAGE)
    first = editor.result.mask
    editor.add((36, 90))
    assert np.array_equal(editor.result.mask, first)
    editor.remove((36, 80))
    assert editor.result.mask[36, 90]

    editor.undo(), editor.undo()
    editor.remove((36, 80))
    assert not editor.result.mask[RIGHT].any()
    assert not editor.redo()


def test_seeds_are_marks_that_a_later_one_can_cover():
    seeds = np.zeros(SHAPE, int)
    seeds[36, 90], seeds[2, 2] = 1, 2
    editor = Editor(IMAGE, "chan_vese", seeds=seeds)
    editor.remove((36, 80))
    assert editor.result.mask[36, 90]
    editor.remove((36, 90))
    assert not editor.result.mask[36, 90]


def test_a_mark_reaches_beyond_the_box_but_not_beyond_the_roi():
    roi = np.indices(SHAPE)[1] < 90
    editor = Editor(IMAGE, box=(15, 5, 57, 50), roi=roi, spacing=(2, 2))
    editor.add((36, 80))
    assert dice(editor.result.mask, (LEFT | RIGHT) & roi) > 0.98
    assert editor.result.objects().table["area"].sum() == 4 * editor.result.mask.sum()
    with pytest.raises(ValueError, match="never object"):
        editor.add((36, 93))


def test_an_exact_mark_is_a_plain_brush():
    editor, stroke = Editor(IMAGE, mask=LEFT), ball(SHAPE, (36, 28), 3)
    editor.remove(stroke, exact=True)
    assert np.array_equal(editor.result.mask, LEFT & ~stroke)


@pytest.mark.parametrize(
    "where",
    [[(36, 28), (36, 82)], np.array([[35.6, 28.2], [36, 82.4]]), 255 * (ball(SHAPE, (36, 28), 1) | RIGHT)],
)
def test_several_clicks_are_one_step(where):
    editor = Editor(IMAGE)
    editor.remove(where)
    assert not editor.result.mask.any()
    assert editor.result.reason == "no object"
    assert editor.undo()
    assert not editor.undo()


def test_smoothness_segments_again_and_keeps_the_marks():
    image = photographed(LEFT | RIGHT, 0.4)
    editor, rough = Editor(image, smoothness=0), gpuseg.segment(image, smoothness=0).mask
    smooth = gpuseg.segment(image, smoothness=2).mask
    assert np.array_equal(editor.result.mask, rough)
    editor.remove((36, 82))
    editor.smoothness = 2
    assert np.array_equal(editor.result.mask[:, :56], smooth[:, :56])
    assert editor.result.mask[RIGHT].mean() < 0.05
    editor.undo()
    assert np.array_equal(editor.result.mask, smooth)


def test_an_interrupted_edit_leaves_no_trace(monkeypatch):
    def interrupted(canvas, mark, adds):
        if mark.window[1].start > 56:
            raise KeyboardInterrupt
        return mark

    editor = Editor(IMAGE)
    first = editor.result.mask
    monkeypatch.setattr("gpuseg.editing.edits.structure_at", interrupted)
    with pytest.raises(KeyboardInterrupt):
        editor.remove([(36, 28), (36, 82)])
    assert not editor.undo()
    editor.add([])
    assert np.array_equal(editor.result.mask, first)


def test_results_and_the_callers_arrays_are_not_shared():
    image, mask = IMAGE.astype("float32"), LEFT.copy()
    editor = Editor(image, mask=mask)
    editor.result.mask[:] = True
    image[:] = 0
    editor.add((36, 82))
    assert dice(editor.result.mask, LEFT | RIGHT) > 0.98
    assert np.array_equal(mask, LEFT)


def test_arrays_on_a_device_stay_there(cuda_backend):
    small, on_device = np.s_[16:56:4, ::4], cuda_backend.asarray
    editor = Editor(
        on_device(IMAGE[small]), "chan_vese", mask=on_device((LEFT | RIGHT)[small]), backend=cuda_backend
    )
    editor.remove(on_device(RIGHT[small]), exact=True)
    assert np.array_equal(editor.result.mask.get(), LEFT[small])
    editor.undo()
    assert np.array_equal(editor.result.mask.get(), (LEFT | RIGHT)[small])


def test_the_history_holds_changes_and_not_copies():
    editor = Editor(np.tile(IMAGE, (8, 8)), backend="numpy")
    tracemalloc.start()
    for row in range(20):
        editor.add((row, row), exact=True)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < editor.result.mask.nbytes


@pytest.mark.parametrize(
    ("where", "error", "message"),
    [
        ((72, 0), ValueError, r"point \(72, 0\), which is not within"),
        ((-1, 5), ValueError, "not within"),
        ((np.nan, 5), ValueError, "not within"),
        ((1, 2, 3), ValueError, r"\(n, 2\) coordinates"),
        (LEFT.T, ValueError, "spatial shape"),
        (IMAGE, ValueError, "graded"),
        ("here", TypeError, "real numbers"),
    ],
)
def test_a_bad_mark_is_refused(where, error, message):
    editor = Editor(IMAGE)
    with pytest.raises(error, match=message):
        editor.add(where)
    assert not editor.undo()


@pytest.mark.parametrize(
    ("image", "options", "error", "message"),
    [
        (IMAGE, {"smooth": 1}, TypeError, "unexpected keyword argument 'smooth'"),
        (IMAGE, {"mask": LEFT.T}, ValueError, "mask has shape"),
    ],
)
def test_bad_arguments_are_refused(image, options, error, message):
    with pytest.raises(error, match=message):
        Editor(image, **options)


def test_an_image_beyond_memory_is_refused():
    with pytest.raises(TypeError, match="in memory"):
        Editor(pytest.importorskip("dask.array").from_array(IMAGE))
