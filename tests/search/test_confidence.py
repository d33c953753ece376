"""The confidence is high for a right mask, and low for a wrong one or a guess."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import gpuseg
from benchmarks import assorted
from gpuseg import datasets
from tests.support import UNGUIDED_MODELS, ball, dice, with_noise

NOISE = with_noise(np.zeros((128, 128)), 1)


@pytest.mark.parametrize("model", UNGUIDED_MODELS)
def test_every_model_is_sure_of_a_plain_object(model):
    result = gpuseg.segment(datasets.noisy_object((128, 128), noise=0.15)[0], model)
    assert 0.5 < result.confidence <= 1
    assert f"confidence={result.confidence}" in repr(result)


def test_it_is_sure_of_an_object_that_has_no_edge():
    assert gpuseg.segment(datasets.invisible_object()[0]).confidence > 0.5


@pytest.mark.parametrize("seed", range(4))
def test_and_of_a_small_one_whose_noise_only_leans_the_other_way(seed):
    truth = ball((160, 160), (80, 70), 26)
    noise = np.random.default_rng(seed).rayleigh(1, truth.shape) - np.sqrt(np.pi / 2)
    result = gpuseg.segment(np.where(truth, noise, -noise))
    assert dice(result.mask, truth) > 0.9
    assert result.confidence > 0.5


def test_masks_that_noise_has_ruined_say_so():
    rows = []
    for seed in range(80):
        image, truth, _ = assorted.scene(seed, most_side=250)
        result = gpuseg.segment(with_noise(image, image.std() * (0, 3, 6, 12)[seed % 4], seed))
        if result.mask.any():
            rows.append((dice(result.mask, truth), result.confidence))
    scores, confidences = np.transpose(rows)
    assert (scores < 0.7).sum() >= 3, "some must fail for this to mean anything"
    assert (confidences[scores < 0.5] < 0.5).all()
    assert (confidences[scores > 0.9] >= 0.5).mean() > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_outline_is_sure_though_its_edge_is_faint(seed):
    truth = ball((256, 256), (128, 120), 70)
    result = gpuseg.segment(with_noise(1.0 * truth, 2.6, seed))
    assert dice(result.mask, truth) > 0.95
    assert result.confidence > 0.5


def test_an_empty_mask_is_sure_only_of_plain_noise():
    assert gpuseg.segment(NOISE).confidence > 0.5
    assert gpuseg.segment(NOISE + np.linspace(0, 5, 128)).confidence < 0.5


def test_a_bare_hint_has_none():
    result = gpuseg.segment(np.ones((40, 40)), box=(10, 10, 30, 30))
    assert (result.reason, result.confidence) == ("hint only", 0)


def test_a_fit_is_unsure_of_an_image_that_it_does_not_suit():
    image = datasets.invisible_object()[0]
    fit = gpuseg.fit(image)
    assert gpuseg.segment(image, fit).confidence > 0.5
    assert gpuseg.segment(with_noise(np.full(image.shape, image.mean()), image.std()), fit).confidence < 0.5


@pytest.mark.parametrize("name", ["page", "coins", "cell"])
@pytest.mark.parametrize("hint", ["object seed", "background seed", "init"])
def test_a_hint_that_a_sure_answer_obeys_changes_nothing(name, hint):
    image = getattr(data, name)()
    plain = gpuseg.segment(image).mask
    side, seeds = ~plain if hint == "background seed" else plain, np.zeros(image.shape, "u1")
    seeds.flat[ndimage.distance_transform_edt(side).argmax()] = 2 if hint == "background seed" else 1
    options = {"init": plain} if hint == "init" else {"seeds": seeds}
    np.testing.assert_array_equal(gpuseg.segment(image, **options).mask, plain)


SPOT = ball((96, 128), (78, 108), 6)
TWINS = ball(SPOT.shape, (40, 40), 24) | ball(SPOT.shape, (24, 96), 14) | SPOT
TWIN_IMAGE = with_noise(TWINS, 0.1)


@pytest.mark.parametrize("model", ["chan_vese", "bhattacharyya", "guided"])
@pytest.mark.parametrize("solver", ["convex", "level_set"])
def test_structures_that_connected_leaves_out_cast_no_doubt(model, solver):
    result = gpuseg.segment(
        TWIN_IMAGE, model, init=ball(SPOT.shape, (78, 108), 5), connected=True, solver=solver
    )
    assert dice(result.mask, SPOT) > 0.9
    assert result.confidence > 0.5


@pytest.mark.parametrize("model", ["auto", "chan_vese", "bhattacharyya", "guided"])
def test_seeds_that_cover_their_object_are_judged_like_any_mask(model):
    for seeds in TWINS, 2 - TWINS:
        result = gpuseg.segment(TWIN_IMAGE, model, seeds=seeds)
        np.testing.assert_array_equal(result.mask, TWINS)
        assert (result.reason, result.confidence > 0.5) == ("rested", True)


@pytest.mark.parametrize("model", ["auto", "chan_vese", "bhattacharyya", "guided"])
@pytest.mark.parametrize("radius", [1, 4, 20])
def test_seeds_on_noise_are_not_borne_out(model, radius):
    assert (
        gpuseg.segment(NOISE, model, seeds=ball(NOISE.shape, (60, 70), radius), connected=True).confidence
        < 0.5
    )


@pytest.mark.parametrize("seed", range(3))
def test_an_empty_mask_is_doubtful_where_fine_mottle_could_hide_objects(seed):
    noise = np.random.default_rng(seed).standard_normal((70, 60))
    of_mottle, of_white = gpuseg.segment(ndimage.gaussian_filter(noise, 0.8)), gpuseg.segment(noise)
    assert not of_mottle.mask.any()
    assert of_mottle.confidence < 0.5 < of_white.confidence
