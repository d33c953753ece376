import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import gpuseg
from gpuseg import datasets, ops
from tests.support import ball, dice

UNSEEN = ["invisible_object", "bimodal_object", "striped_object", "correlated_colour"]


@pytest.mark.parametrize("model", ["bhattacharyya", "log_likelihood", "auto"])
@pytest.mark.parametrize("scene", UNSEEN)
def test_finds_objects_that_differ_only_in_distribution(model, scene):
    image, truth = getattr(datasets, scene)((251, 277), seed=3)
    assert dice(gpuseg.segment(image, model).mask, truth) > 0.95


@pytest.mark.parametrize("scene", UNSEEN)
def test_backends_agree_on_them(backend, scene):
    image, truth = getattr(datasets, scene)((97, 90))
    found = gpuseg.segment(image, "bhattacharyya", backend=backend).mask
    assert dice(found, gpuseg.segment(image, "bhattacharyya", backend="numpy").mask) >= 0.99
    assert dice(found, truth) > 0.85


@pytest.mark.parametrize("model", ["auto", "bhattacharyya"])
def test_a_small_invisible_object_is_not_taken_for_uneven_light(model):
    truth = np.hypot(*(np.indices((256, 256)) - 100)) < 21
    for seed in range(15):
        values = np.random.default_rng(seed).rayleigh(size=truth.shape)
        image = np.where(truth, np.sqrt(2 * np.pi) - values, values)
        assert dice(gpuseg.segment(image, model).mask, truth) > 0.8


def test_finds_the_invisible_object_in_a_volume():
    image, truth = datasets.invisible_object((64, 64, 64))
    assert dice(gpuseg.segment(image, "bhattacharyya").mask, truth) > 0.9


@pytest.mark.parametrize("solver", ["convex", "level_set"])
@pytest.mark.parametrize("kernel", [{}, {"bins": 256, "bandwidth": 0}], ids=["Gaussian", "Dirac"])
def test_equation_5_as_printed_finds_the_stripes(solver, kernel):
    image, truth = datasets.striped_object()
    model = gpuseg.Bhattacharyya(area_weighted=False, **kernel)
    result = gpuseg.segment(image, model, init=ball(truth.shape, (160, 112), 50), solver=solver)
    assert dice(result.mask, truth) > 0.9


def test_equation_5_as_printed_is_the_papers_speed():
    rng, init = np.random.default_rng(0), ball((64, 64), (32, 32), 20)
    image = np.where(init, rng.binomial(7, 0.5, init.shape), rng.integers(0, 8, init.shape))
    image[32, 28:36] = np.arange(8)
    states = []
    model = gpuseg.Bhattacharyya(bins=256, bandwidth=0, area_weighted=False)
    gpuseg.segment(image, model, init=init, max_iter=1, callback=states.append)
    np.testing.assert_allclose(states[0].force, ops.bhattacharyya_speed(image, init, bandwidth=0), rtol=1e-3)


def test_texture_tells_apart_regions_with_one_histogram():
    truth = datasets.silhouette((384, 384))
    brick, grass = (
        texture[:384, :384].ravel().argsort().argsort().reshape(truth.shape)
        for texture in (data.brick(), data.grass())
    )
    light = np.linspace(0, truth.size / 2, 384)
    found = gpuseg.segment(
        np.where(truth, brick, grass) + light, gpuseg.Bhattacharyya(features="texture")
    ).mask
    assert dice(found, truth) > 0.9


@pytest.mark.parametrize("setting", [{"bins": 1}, {"bins": 300}, {"bandwidth": -1}, {"features": "colour"}])
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        gpuseg.Bhattacharyya(**setting)


@pytest.mark.parametrize("model", ["auto", "region_competition"])
@pytest.mark.parametrize(("shape", "radius"), [((400, 400), 25), ((56, 56, 56), 12)])
def test_long_tails_around_a_small_object_leave_little_dust(model, shape, radius):
    truth = ball(shape, (28,) * len(shape), radius)
    mask = gpuseg.segment(np.random.default_rng(0).normal(scale=1 + 0.6 * truth), model).mask
    assert dice(mask, truth) > 0.85
    sizes = np.bincount(ndimage.label(mask)[0].ravel())[1:]
    assert sizes.max() > 0.97 * sizes.sum()
