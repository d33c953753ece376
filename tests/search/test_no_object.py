"""Noise is no object, and faint or tiny objects are not noise."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import gpuseg
from tests.support import UNGUIDED_MODELS, ball, dice, distance_from, with_noise

NOISES = {
    "Gaussian": lambda rng, shape: rng.standard_normal(shape),
    "heavy-tailed": lambda rng, shape: rng.standard_cauchy(shape),
    "sparse photons": lambda rng, shape: rng.poisson(0.02, shape),
    "colour": lambda rng, shape: rng.random((*shape, 3)),
    "fine grain": lambda rng, shape: ndimage.gaussian_filter(rng.standard_normal(shape), 1, mode="wrap"),
    "coarse grain": lambda rng, shape: ndimage.gaussian_filter(rng.standard_normal(shape), 3, mode="wrap"),
}


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("shape", [(24, 30), (200, 180), (40, 40, 40)])
def test_noise_gives_an_empty_mask(noise, shape):
    for seed in range(6):
        result = gpuseg.segment(NOISES[noise](np.random.default_rng(seed), shape))
        assert not result.mask.any()
        assert (result.reason, result.converged) == ("no object", True)


@pytest.mark.parametrize("model", UNGUIDED_MODELS)
def test_so_do_constant_images_and_noise_for_every_model(model):
    for image in np.full((40, 40), 3), with_noise(np.zeros((64, 64)), 1), np.ones((1, 1)):
        assert not gpuseg.segment(image, model).mask.any()


@pytest.mark.parametrize(
    "light", [np.indices((200, 200))[1] / 200, np.cos(distance_from((90, 100), (200, 200)) / 200) ** 4]
)
def test_uneven_light_on_an_empty_field_is_no_object(light):
    assert not gpuseg.segment(with_noise(light, 0.05)).mask.any()


def test_nor_is_speckle_that_grows_with_the_light():
    image = np.random.default_rng(0).exponential(np.linspace(0.5, 2.5, 300), (240, 300))
    assert not gpuseg.segment(image).mask.any()


def test_noise_has_no_texture_to_find():
    assert not gpuseg.segment(
        with_noise(np.zeros((400, 400)), 1), gpuseg.Bhattacharyya(features="texture")
    ).mask.any()


def test_a_faint_half_is_not_taken_for_uneven_light():
    truth = np.indices((200, 200))[1] > 120
    assert dice(gpuseg.segment(with_noise(truth, 2)).mask, truth) > 0.97


def test_a_faint_object_is_kept_however_large_the_image():
    truth = ball((900, 900), (300, 400), 25)
    assert dice(gpuseg.segment(with_noise(truth, 1.5)).mask, truth) > 0.9


@pytest.mark.parametrize("contrast", [1, -1])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_speck_of_nine_pixels_is_kept(contrast, noise):
    truth = ball((700, 700), (300, 401), 2)
    np.testing.assert_array_equal(gpuseg.segment(with_noise(contrast * truth, noise)).mask, truth)


@pytest.mark.parametrize("shape", [(8, 8), (13, 16), (1, 90), (12, 5), (7, 8, 9)])
def test_tiny_and_thin_images_show_their_object(shape):
    truth = ball(
        shape, [(size - 1) / 2 for size in shape], max(shape) / 3 if 1 in shape else min(shape) / 2.6
    )
    np.testing.assert_array_equal(gpuseg.segment(with_noise(truth, 0.02)).mask, truth)


@pytest.mark.parametrize("seed", range(8))
def test_the_marks_of_a_sensor_or_of_jpeg_are_no_object(seed):
    rng, file = np.random.default_rng(seed), io.BytesIO()
    noise = rng.standard_normal((300, 400))
    Image.fromarray((30 + noise).astype("u1")).save(file, "jpeg", quality=75)
    steps = np.round(np.add.outer(np.linspace(0, 40, 300), np.linspace(0, 9, 400)))
    for image in np.array(Image.open(file)), noise + rng.normal(0, 0.3, (300, 1)), steps:
        assert not gpuseg.segment(image).mask.any()
