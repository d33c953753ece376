"""Noise is no object, and faint or tiny objects are not noise."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.support import UNGUIDED_MODELS, ball, dice, distance_from, jpeg, with_noise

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


BLANKS = {
    "banded rows": lambda rng: rng.normal(size=(128, 128)) + rng.normal(0, 3, (128, 1)),
    "banded columns": lambda rng: rng.normal(size=(200, 260)) + rng.normal(0, 1, 260),
    "faintly banded rows": lambda rng: rng.normal(size=(512, 512)) + rng.normal(0, 0.3, (512, 1)),
    "faintly banded columns": lambda rng: rng.normal(size=(1200, 900)) + rng.normal(0, 0.2, 900),
    "banded slices": lambda rng: rng.normal(size=(48, 32, 32)) + rng.normal(0, 1, (48, 1, 1)),
    "rare photons under a ramp": lambda rng: rng.poisson(np.linspace(0.004, 0.036, 300), (256, 300)),
    "photons under a ramp": lambda rng: rng.poisson(np.linspace(0.02, 0.18, 300), (256, 300)),
    "small JPEG": lambda rng: jpeg(rng.normal(30, 1, (64, 64))),
    "noisier JPEG": lambda rng: jpeg(rng.normal(30, 2, (128, 128))),
}


@pytest.mark.parametrize("name", BLANKS)
def test_a_blank_field_is_empty(name):
    assert not any(gpuseg.segment(BLANKS[name](np.random.default_rng(seed))).mask.any() for seed in range(8))


def test_every_backend_sees_through_banding_and_sparse_photons(backend):
    rng = np.random.default_rng(1)
    banded = rng.normal(size=(64, 64)) + rng.normal(0, 2, (64, 1))
    for image in banded, rng.poisson(np.linspace(0.0, 0.3, 96), (96, 96)):
        assert not gpuseg.segment(image, backend=backend).mask.any()


DOTS = np.hypot(*(np.indices((192, 192)) % 64 - 31)) < 8
DISC = ball(DOTS.shape, (90, 100), 45)
SQUARES = np.kron(np.random.default_rng(0).random((24, 24)) < 0.3, np.ones((8, 8))) > 0
NEARLY_BLANKS = {
    "disc in banding": (with_noise(DISC * 1.5, 1) + with_noise(np.zeros((192, 1)), 1, seed=1), DISC),
    "band in banding": (
        with_noise(6 * DISC.any(1, keepdims=True), 1) + with_noise(0 * DISC, 1),
        DISC.any(1)[:, None] | DISC,
    ),
    "disc of photons": (np.random.default_rng(0).poisson((0.1 + DISC) * np.linspace(0.5, 1.5, 192)), DISC),
    "dots in a JPEG": (jpeg(with_noise(60 + 6 * DOTS, 2)), DOTS),
    "squares on JPEG's grid": (SQUARES * np.uint8(255), SQUARES),
    "one level on a high ground": (DISC + 1000, DISC),
}


@pytest.mark.parametrize("name", NEARLY_BLANKS)
def test_what_excuses_a_blank_field_hides_no_object(name):
    image, truth = NEARLY_BLANKS[name]
    assert dice(gpuseg.segment(image).mask, truth) > 0.93


@pytest.mark.parametrize("radius", [20, 28])
def test_a_small_image_has_blocks_enough_to_show_a_texture(radius):
    truth, (rows, columns) = ball((96, 96), (48, 48), radius), np.indices((96, 96))
    image = with_noise(np.sin(1.6 * np.where(truth, rows, columns)), 0.2)
    assert dice(gpuseg.segment(image, gpuseg.Bhattacharyya(features="texture")).mask, truth) > 0.9


@pytest.mark.parametrize("seed", range(8))
def test_the_marks_of_a_sensor_or_of_jpeg_are_no_object(seed):
    rng = np.random.default_rng(seed)
    noise = rng.standard_normal((300, 400))
    steps = np.round(np.add.outer(np.linspace(0, 40, 300), np.linspace(0, 9, 400)))
    for image in jpeg(30 + noise), noise + rng.normal(0, 0.3, (300, 1)), steps:
        assert not gpuseg.segment(image).mask.any()
