"""Every model, crossed with every solver, dimension and backend, on images that all must get right."""

import dataclasses

import numpy as np
import pytest

import gpuseg
from gpuseg.models import MODELS
from tests.support import SOLVERS, UNGUIDED_MODELS, ball, dice, with_noise


def scene(shape, channels):
    truth = ball(shape, [size * 0.45 for size in shape], min(shape) / 3)
    return with_noise(truth if channels == 1 else truth[..., None] * np.array([1, -0.5, 0.2]), 0.25), truth


@pytest.mark.parametrize("model", UNGUIDED_MODELS)
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("shape", [(61, 75), (26, 31, 29)])
@pytest.mark.parametrize("channels", [1, 3])
def test_finds_a_ball_with_no_start(model, solver, shape, channels):
    image, truth = scene(shape, channels)
    result = gpuseg.segment(image, model, solver=solver)
    assert dice(result.mask, truth) > 0.96
    assert result.converged


@pytest.mark.parametrize(
    "model", [*MODELS, gpuseg.ChanVese(radius=6), gpuseg.Bhattacharyya(features="texture")], ids=str
)
@pytest.mark.parametrize(
    ("solver", "shape", "channels"), [("convex", (14, 17, 15), 3), ("level_set", (33, 39), 1)]
)
def test_cuda_agrees_with_numpy(cuda_backend, model, solver, shape, channels):
    image, truth = scene(shape, channels)
    options = {"solver": solver, "box": (1,) * len(shape) + tuple(size - 2 for size in shape)}
    on_cuda, on_numpy = (
        gpuseg.segment(image, model, **options, backend=b).mask for b in (cuda_backend, "numpy")
    )
    assert dice(on_cuda, on_numpy) >= 0.99
    assert dice(on_cuda, truth) > 0.5


@pytest.mark.parametrize("model", UNGUIDED_MODELS)
@pytest.mark.parametrize("form", ["grey as RGB", "constant channel", "opposite channels", "no noise"])
def test_singular_covariances(model, form):
    image, truth = scene((48, 56), 1)
    image = {
        "grey as RGB": np.dstack([image] * 3),
        "constant channel": np.dstack([image, np.full_like(image, 5), with_noise(truth, 0.25, seed=1)]),
        "opposite channels": np.dstack([image, -2 * image]),
        "no noise": truth * 1.0,
    }[form]
    assert dice(gpuseg.segment(image, model).mask, truth) > 0.98


@pytest.mark.parametrize("model", [name for name in UNGUIDED_MODELS if name != "local_contrast"])
def test_a_region_of_one_pixel(model):
    truth = ball((24, 24), (9, 12), 1)
    np.testing.assert_array_equal(gpuseg.segment(truth * 1.0, model, init=truth, smoothness=0).mask, truth)


@pytest.mark.parametrize("model", UNGUIDED_MODELS)
def test_many_channels(model):
    truth = ball((48, 56), (20, 30), 15)
    image = with_noise(truth[..., None] * np.cos(np.arange(30)), 0.7)
    assert dice(gpuseg.segment(image, model, channel_axis=-1).mask, truth) > 0.97


@pytest.mark.parametrize("model", MODELS.values(), ids=str)
def test_models_hold_settings_and_no_state(model):
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.anything = 1
    assert model == type(model)()
