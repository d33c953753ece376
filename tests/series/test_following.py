"""One model and one side through a series."""

import numpy as np
import pytest
from skimage import data

import gpuseg
from tests.series.scenes import SHAPE, colony, discs, filmed, invisible, wandering, worst, wound
from tests.support import UNGUIDED_MODELS, with_noise


def test_a_colony_grows_and_bleaches_on_every_backend(backend):
    truth = colony(5, (48, 48))
    series = gpuseg.segment_series(filmed(truth, np.linspace(1, 0.5, 5)), backend=backend)
    assert worst(series.mask, truth) > 0.93
    assert {result.model for result in series} == {gpuseg.LocalContrast()}
    assert series.objects().table["label"].tolist() == [1] * 4


@pytest.mark.parametrize("model", UNGUIDED_MODELS)
def test_a_dark_object_keeps_its_side_when_it_has_the_border(model):
    truth = colony()
    assert worst(gpuseg.segment_series(2 - filmed(truth, noise=0.15), model).mask, truth) > 0.88


def test_a_users_model_is_followed():
    class Midpoint:
        def force(self, image, mask, xp):
            return (image - image[mask].mean()) ** 2 - (image - image[~mask].mean()) ** 2

    truth, model = colony()[1:], Midpoint()
    series = gpuseg.segment_series(filmed(truth), model)
    assert worst(series.mask, truth) > 0.97
    assert series.model is model


def test_colour_and_volumes():
    truth = colony()
    colours = with_noise(np.where(truth[..., None], [0.6, 0.3, 0.5], [0.4, 0.55, 0.45]), 0.04)
    assert worst(gpuseg.segment_series(colours).mask, truth) > 0.95
    truth = colony(5, (28, 28, 28))
    assert worst(gpuseg.segment_series(filmed(truth, np.linspace(1, 0.5, 5))).mask, truth) > 0.9


@pytest.mark.parametrize("model", ["auto", "chan_vese", "bhattacharyya"])
def test_flashes_and_bleaching_change_nothing(model):
    truth = wandering(10)
    frames = filmed(truth, [1, 1, 4, 1, 0.3, 0.8, 0.6, 0.45, 0.3, 0.2], noise=0.02)
    frames[5] += 3
    assert worst(gpuseg.segment_series(frames, model).mask, truth) > 0.93


def test_the_light_may_become_uneven():
    truth = wandering()
    frames = filmed(truth) + np.linspace(0, 2, 8)[:, None, None] * np.linspace(0, 1, SHAPE[1])
    assert worst(gpuseg.segment_series(frames).mask, truth) > 0.93


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("at", [0, 3])
@pytest.mark.parametrize(
    "blank", [0, np.nan, with_noise(np.zeros(SHAPE), 0.01), with_noise(np.ones(SHAPE), 2)]
)
def test_a_blank_frame_is_empty_and_spoils_no_other(blank, at, sign):
    frames = 1 + sign * filmed(wandering(5))
    series = gpuseg.segment_series(np.insert(frames, at, blank, axis=0))
    assert series[at].reason == "no object"
    assert not series.mask[at].any()
    assert np.array_equal(np.delete(series.mask, at, 0), gpuseg.segment_series(frames).mask)


@pytest.mark.parametrize(("level", "noise"), [(0, 0.01), (5, 0.05), (1, 1)])
def test_noise_is_not_taken_for_an_object_that_has_filled_the_field(level, noise):
    for frames in filmed(colony()), 2 - filmed(colony()), wound()[0][:3], wound()[0][:7]:
        assert not gpuseg.segment_series([*frames, with_noise(np.full(SHAPE, level), noise)])[-1].mask.any()


def test_dirt_is_not_taken_for_objects_that_have_gone():
    truth = wandering(5)
    truth[2:4] = False
    frames = filmed(truth, noise=0.002) + 0.01 * discs([(85, 85, 5)])
    assert gpuseg.segment(frames[2]).mask.any()
    assert worst(gpuseg.segment_series(frames).mask, truth) > 0.93


def test_dimmer_objects_that_come_later_are_found():
    dim = discs(*[[]] * 2, *[[(85, 80, 8)]] * 6)
    masks = gpuseg.segment_series(filmed(wandering() + 0.25 * dim, noise=0.02)).mask
    assert masks[5:, 85, 80].all()


def test_a_doubtful_first_frame_does_not_settle_the_series():
    truth = np.concatenate([discs([], []), wandering(3)])
    series = gpuseg.segment_series(data.gravel()[:96, :96] + 600 * filmed(truth, noise=0.01))
    assert series.mask[0].any()
    assert series[0].confidence < 0.5
    assert worst(series.mask[2:], truth[2:]) > 0.9


@pytest.mark.parametrize("model", ["auto", gpuseg.Bhattacharyya(features="texture")])
def test_a_wound_closes_to_nothing_and_its_cells_to_everything(model):
    frames, gap = wound()
    frames[-1] *= 0.85
    cells = gpuseg.segment_series(frames, model).mask
    assert cells.mean((1, 2)) == pytest.approx(1 - gap.mean((1, 2)), abs=0.06)
    assert cells[-2:].mean() > 0.99
    for hint in "init", "seeds":
        series = gpuseg.segment_series(frames, model, **{hint: gap[-3] * 1})
        assert worst(series.mask[:-2], gap[:-2]) > 0.85
        assert series.mask[-2:].mean() < 0.01


def test_an_invisible_object_returns_elsewhere():
    truth = discs(*[[(45, 45, 30)]] * 2, [], *[[(100, 95, 30)]] * 2, shape=(144, 144))
    assert worst(gpuseg.segment_series(invisible(truth)).mask, truth) > 0.93


def test_one_frame_is_one_image():
    frames = filmed(wandering(1))
    series, alone = gpuseg.segment_series(frames), gpuseg.segment(frames[0])
    assert np.array_equal(series.mask[0], alone.mask)
    assert (series[0].model, series[0].confidence) == (alone.model, alone.confidence)


def test_a_followed_frame_takes_fewer_iterations():
    frames = invisible(discs(*([(60, 45 + 5 * t, 32)] for t in range(5)), shape=(128, 128)))
    followed, fresh = gpuseg.segment_series(frames)[1:], gpuseg.segment_many(frames[1:])
    assert sum(result.n_iter for result in followed) < sum(result.n_iter for result in fresh)


def test_a_fit_is_never_refitted():
    frames = 1.5 - filmed(wandering(4), [1, 1, 0.2, 1])
    fit = gpuseg.fit(frames[0])
    frames[1] = 0
    masks = gpuseg.segment_series(frames, fit).mask
    assert not masks[1].any()
    assert np.array_equal(masks[[0, 2, 3]], gpuseg.segment_many(frames[[0, 2, 3]], fit).mask)


def test_roi_holds_for_every_frame():
    truth, roi = colony(), discs([(48, 48, 44)])[0]
    frames = np.where(roi, filmed(truth), 5)
    frames[3, roi], truth[3] = np.nan, False
    assert worst(gpuseg.segment_series(frames, roi=roi).mask, truth & roi) > 0.95
