import numpy as np
import pytest

import gpuseg
from tests.support import SOLVERS, ball, dice, with_noise

TRUTH = ball((40, 48), (18, 22), 12)


class NearestMean:
    def __init__(self, scale=1.0):
        self.scale = scale

    def force(self, image, mask, xp):
        inside, outside = ((image * side).sum() / side.sum() for side in (mask, ~mask))
        return self.scale * (xp.abs(image - inside) - xp.abs(image - outside))


class Returning:
    def __init__(self, force):
        self.force = force


@pytest.mark.parametrize("solver", SOLVERS)
def test_one_method_runs_on_every_backend_and_solver(backend, solver):
    model = NearestMean()
    result = gpuseg.segment(with_noise(TRUTH, 0.3), model, solver=solver, backend=backend)
    assert dice(result.mask, TRUTH) > 0.97
    assert result.model is model


def test_the_scale_of_the_force_does_not_matter():
    first, second = (
        gpuseg.segment(with_noise(TRUTH, 0.5), NearestMean(scale)).mask for scale in (2**-20, 2**20)
    )
    assert dice(first, TRUTH) > 0.95
    np.testing.assert_array_equal(first, second)


def test_it_gets_the_callers_values_with_channels_last():
    image = with_noise(np.stack([TRUTH * 50.0, TRUTH * 0.0]) + 1000, 5)
    model = Returning(lambda image, mask, xp: 1025 - image[..., 0])
    assert dice(gpuseg.segment(image, model, channel_axis=0).mask, TRUTH) > 0.99


def test_its_force_says_which_side_is_the_object():
    model = Returning(lambda image, mask, xp: image - 0.5)
    assert dice(gpuseg.segment(with_noise(TRUTH, 0.1), model).mask, ~TRUTH) > 0.99


def test_nan_pixels_do_not_reach_it():
    image = with_noise(TRUTH, 0.3)
    image[0, :5] = np.nan
    assert dice(gpuseg.segment(image, NearestMean()).mask, TRUTH) > 0.97


def test_it_cannot_harm_the_callers_image():
    def in_place(image, mask, xp):
        image -= 0.5
        return -image

    image = with_noise(TRUTH, 0.3).astype(np.float32)
    before = image.copy()
    assert dice(gpuseg.segment(image, Returning(in_place)).mask, TRUTH) > 0.97
    np.testing.assert_array_equal(image, before)


def test_a_force_may_come_from_the_host(backend):
    model = Returning(lambda image, mask, xp: 0.5 - TRUTH)
    assert dice(gpuseg.segment(with_noise(TRUTH, 0.3), model, backend=backend).mask, TRUTH) > 0.97


@pytest.mark.parametrize(
    ("force", "message"), [(np.zeros(3), "shape"), (None, "shape"), (TRUTH * np.nan, "NaN")]
)
def test_a_bad_force_is_named(force, message):
    with pytest.raises(ValueError, match=f"model.force.*{message}"):
        gpuseg.segment(with_noise(TRUTH, 0.3), Returning(lambda image, mask, xp: force))
