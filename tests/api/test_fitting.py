"""A `Fit` judges other images by one criterion."""

import pickle

import numpy as np
import pytest

import gpuseg
from gpuseg import datasets

BOUNDED_MODELS = [
    "auto",
    "local_gaussian",
    gpuseg.ChanVese(radius=8),
    "bhattacharyya",
    "log_likelihood",
    "region_competition",
    "chan_vese",
]
IMAGE, TRUTH = datasets.noisy_object((96, 96), noise=0.3)


@pytest.fixture(scope="module")
def fit():
    return gpuseg.fit(IMAGE)


@pytest.mark.parametrize("model", BOUNDED_MODELS, ids=str)
def test_a_fit_applies_to_another_image(model):
    other, truth = datasets.noisy_object((80, 120), noise=0.3, seed=1)
    fit = gpuseg.fit(IMAGE, model)
    result = gpuseg.segment(other, fit)
    assert (result.mask == truth).mean() > 0.99
    assert result.model is fit


@pytest.mark.parametrize(
    ("scene", "model"),
    [
        (datasets.invisible_object, "auto"),
        (datasets.correlated_colour, "auto"),
        (datasets.striped_object, gpuseg.Bhattacharyya(features="texture")),
    ],
)
def test_a_fit_gives_its_own_image_the_mask_it_came_from(scene, model):
    image, _ = scene((160, 160))
    fit = gpuseg.fit(image, model)
    assert (gpuseg.segment(image, fit).mask == gpuseg.segment(image, fit.model).mask).mean() > 0.99


@pytest.mark.parametrize("level", [0, 1])
@pytest.mark.parametrize("deviation", [0, 0.3])
def test_an_image_of_one_region_is_all_on_that_side(fit, level, deviation):
    image = np.random.default_rng(0).normal(level, deviation, (64, 64))
    assert gpuseg.segment(image, fit).mask.mean() == pytest.approx(level, abs=0.002)


def test_the_fitted_side_holds_whatever_touches_the_border(fit):
    assert (gpuseg.segment(1 - IMAGE, fit).mask == ~TRUTH).mean() > 0.99


def test_hints_choose_the_side_that_is_fitted():
    assert (gpuseg.segment(IMAGE, gpuseg.fit(IMAGE, foreground="dark")).mask == ~TRUTH).mean() > 0.99


def test_a_fit_is_small_and_survives_pickling(fit):
    stored = pickle.dumps(fit)
    assert len(stored) < 10_000
    np.testing.assert_array_equal(
        gpuseg.segment(IMAGE, pickle.loads(stored)).mask, gpuseg.segment(IMAGE, fit).mask
    )


def test_a_fit_holds_on_every_backend(fit, backend):
    part = IMAGE[:48, :48]
    assert (gpuseg.segment(part, fit, backend=backend).mask == TRUTH[:48, :48]).mean() > 0.98


def test_other_channels_are_refused(fit):
    with pytest.raises(ValueError, match="3 channels, but model was fitted on 1"):
        gpuseg.segment(np.dstack([IMAGE] * 3), fit)


@pytest.mark.parametrize("model", ["ambiguous_regions", "guided"])
def test_models_of_unbounded_reach_cannot_be_fitted(model):
    with pytest.raises(ValueError, match="any distance away"):
        gpuseg.fit(IMAGE, model)


def test_an_image_with_no_object_cannot_be_fitted():
    with pytest.raises(ValueError, match="no object"):
        gpuseg.fit(np.random.default_rng(0).random((96, 96)))


def test_a_fit_gives_the_level_set_solver_its_start():
    image, truth = gpuseg.datasets.invisible_object()
    mask = gpuseg.segment(image, gpuseg.fit(image), solver="level_set").mask
    assert (mask == truth).mean() > 0.97
