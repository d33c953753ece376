"""A hint on frame 0 is followed."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.series.scenes import discs, filmed, invisible, worst
from tests.support import with_noise


def hinted(kind, mask):
    rows, columns = ndimage.find_objects(mask * 1)[0]
    return {
        "init": {"init": mask, "connected": True},
        "seeds": {"seeds": ndimage.binary_erosion(mask, iterations=3) * 1, "connected": True},
        "box": {"box": (rows.start - 4, columns.start - 4, rows.stop + 4, columns.stop + 4)},
    }[kind]


@pytest.mark.parametrize("kind", ["init", "seeds", "box"])
def test_an_invisible_object_and_not_its_twin(kind):
    truth = discs(*([(40, 38 + 12 * t, 28)] * (t != 3) for t in range(7)), shape=(150, 150))
    frames = invisible(truth | discs([(115, 75, 28)], shape=(150, 150)))
    assert worst(gpuseg.segment_series(frames, **hinted(kind, truth[0])).mask, truth) > 0.9


@pytest.mark.parametrize("kind", ["init", "box"])
def test_it_touches_another_and_parts_from_it(kind):
    truth = discs(*([(38, 16 + 6 * t, 10)] for t in range(12)))
    frames = filmed(truth | discs([(55, 48, 10)]))
    assert worst(gpuseg.segment_series(frames, **hinted(kind, truth[0])).mask, truth) > 0.88


def test_it_moves_by_more_than_its_width(backend):
    truth = discs(*([(12, 9 + 12 * t, 5)] for t in range(3)), shape=(48, 48))
    frames = filmed(truth | discs([(38, 20, 5)], shape=(48, 48)))
    series = gpuseg.segment_series(frames, backend=backend, **hinted("init", truth[0]))
    assert worst(series.mask, truth) > 0.88


def test_the_stage_is_knocked_so_that_another_takes_its_place():
    field = [(30, 20, 7), (30, 44, 7), (60, 25, 9), (75, 55, 6)]
    knocked = [(row, column + 24, radius) for row, column, radius in field]
    truth = discs([field[1]], [knocked[1]])
    series = gpuseg.segment_series(filmed(discs(field, knocked)), **hinted("init", truth[0]))
    assert worst(series.mask, truth) > 0.9


@pytest.mark.parametrize("kind", ["init", "box"])
def test_a_hint_waits_for_the_first_frame_that_shows_anything(kind):
    truth = discs([], [], [(40, 40, 14)], [(42, 46, 14)])
    frames = filmed(truth)
    frames[0] = np.nan
    assert worst(gpuseg.segment_series(frames, **hinted(kind, truth[2])).mask, truth) > 0.93


def cluttered(truth):
    ground = ndimage.gaussian_filter(with_noise(np.zeros((*truth.shape[1:], 3)), 3, seed=2), (3, 3, 0))
    return with_noise(np.where(truth[..., None], [0.35, -0.3, 0.1] + 0.3 * ground[::-1], ground), 0.01)


@pytest.mark.parametrize("kind", ["init", "box"])
def test_an_object_amid_clutter_through_a_flash_and_a_blank(kind):
    truth = discs(*([(45, 24 + 4 * t, 16)] * (t != 5) for t in range(14)))
    frames = cluttered(truth)
    frames[3], frames[5] = 2 * frames[3] + 1, with_noise(0 * frames[5], 0.3)
    assert worst(gpuseg.segment_series(frames, "guided", **hinted(kind, truth[0])).mask, truth) > 0.9


def test_guided_on_every_backend(backend):
    truth = discs([(20, 18, 9)], [(20, 22, 9)], shape=(40, 40))
    series = gpuseg.segment_series(cluttered(truth), "guided", backend=backend, **hinted("box", truth[0]))
    assert worst(series.mask, truth) > 0.88
