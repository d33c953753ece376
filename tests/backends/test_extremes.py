"""Inputs that random scenes do not reach."""

import numpy as np
import pytest

from gpuseg.backends import numpy as reference
from tests.backends.cases import Scene


def on(backend, operation, *arguments):
    placed = (backend.asarray(value) if isinstance(value, np.ndarray) else value for value in arguments)
    return backend.to_host(getattr(backend, operation)(*placed))


def test_winding_component_is_followed_to_its_end(compiled_backend):
    snake = np.zeros((65, 130), bool)
    snake[::2] = snake[1::4, -1] = snake[3::4, 0] = True
    anchor = np.zeros_like(snake)
    anchor[-1, -1] = True
    np.testing.assert_array_equal(on(compiled_backend, "keep_touched", snake, anchor), snake)
    snake[31] = False
    kept = on(compiled_backend, "keep_touched", snake, anchor)
    np.testing.assert_array_equal(kept, snake & (np.arange(65) > 31)[:, None])


@pytest.mark.parametrize("min_pixels", [0, 1])
def test_densest_packing_of_components_fits(compiled_backend, min_pixels):
    scene = Scene((1, 602))
    region, mask = np.arange(602)[None] % 3 <= min_pixels, np.arange(602)[None] % 3 == 0
    arguments = scene.noise(1), mask, region, scene.force, 0.1, min_pixels
    expected = reference.component_log_ratio(*arguments)
    np.testing.assert_allclose(
        on(compiled_backend, "component_log_ratio", *arguments), expected, rtol=1e-4, atol=1e-4
    )


@pytest.mark.parametrize("inside", [False, True])
def test_distance_with_no_other_side_is_infinite(compiled_backend, inside):
    distance = on(compiled_backend, "signed_distance", np.full((3, 4, 5), inside), (1.0, 1.0, 1.0))
    assert np.all(distance == (-np.inf if inside else np.inf))


@pytest.mark.parametrize("unit", [1e-25, 1e25])
def test_distance_scales_with_any_unit(compiled_backend, unit):
    mask = Scene((31, 33)).mask
    distance = on(compiled_backend, "signed_distance", mask, (unit, 3 * unit))
    np.testing.assert_allclose(distance / unit, reference.signed_distance(mask, (1, 3)), rtol=1e-5)


def test_singular_covariance_gives_no_nan(compiled_backend):
    moments = np.full((2, 3, 3), 5.0)
    assert np.isfinite(on(compiled_backend, "fit_gaussians", moments, 0.0, False)).all()


def test_more_bins_than_a_byte_holds_are_refused(compiled_backend):
    scene = Scene((3, 4))
    with pytest.raises(ValueError, match="1 to 256 bins"):
        on(compiled_backend, "histograms", scene.bins(256), scene.mask, scene.labels, 257)
