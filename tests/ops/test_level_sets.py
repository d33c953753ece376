import numpy as np
import pytest
from scipy import ndimage

from gpuseg import ops
from tests.support import distance_from


def test_heaviside_is_the_integral_of_delta(backend):
    phi, step = np.linspace(-3, 3, 1201, retstep=True)
    delta, heaviside = (op(phi, 2, backend=backend) for op in (ops.delta, ops.heaviside))
    np.testing.assert_allclose(delta, np.where(abs(phi) < 2, (1 + np.cos(np.pi * phi / 2)) / 4, 0), atol=1e-6)
    np.testing.assert_allclose(heaviside, (np.cumsum(delta) - delta / 2) * step, atol=1e-4)
    assert (heaviside[0], heaviside[-1]) == (0, 1)


@pytest.mark.parametrize("spacing", [(1, 1), (0.5, 1), (1, 1, 1), (1.5, 1, 1)])
def test_curvature_of_circles_and_spheres(backend, spacing):
    axes = np.ix_(*(np.arange(-16, 16, step) + 0.3 for step in spacing))
    radius = np.sqrt(sum(axis**2 for axis in axes))
    shell = (radius > 8) & (radius < 12)
    curvature = ops.curvature(radius - 10, spacing=spacing, backend=backend)
    np.testing.assert_allclose(curvature[shell], (len(spacing) - 1) / radius[shell], rtol=0.02)


def test_circle_shrinks_at_the_analytic_rate(backend):
    """The front moves at delta(0) / r, so r**2 falls by 2 t / epsilon."""
    phi, epsilon, dt, steps = distance_from((23.7, 24.2), (48, 48)) - 16, 3, 0.5, 240
    for step in range(steps):
        phi = ops.level_set_step(phi, np.zeros(phi.shape), dt=dt, epsilon=epsilon, backend=backend)
        if step % 5 == 4:
            phi = ops.reinitialise(phi, backend=backend)
    lost = 16**2 - (phi < 0).sum() / np.pi
    assert lost == pytest.approx(2 * dt * steps / epsilon, rel=0.08)


def test_step_moves_a_straight_front_by_the_speed(backend):
    phi = np.tile(np.arange(-4.0, 5), (3, 1))
    moved = ops.level_set_step(phi, np.full(phi.shape, -2), dt=0.1, epsilon=2, backend=backend)
    np.testing.assert_allclose((moved - phi)[1], [0, 0, 0, -0.05, -0.1, -0.05, 0, 0, 0], atol=1e-6)


def test_reinitialise_restores_distance_and_keeps_the_front(backend):
    distance = distance_from((20.3, 19.6), (40, 40)) - 11.4
    restored = ops.reinitialise(3 * distance + 0.05 * distance**2, backend=backend)
    near = abs(distance) < 3
    np.testing.assert_allclose(restored[near], distance[near], atol=0.15)
    np.testing.assert_array_equal(restored < 0, distance < 0)


@pytest.mark.parametrize("spacing", [(1, 1), (0.3, 0.7), (2.5, 1, 1)])
def test_signed_distance_matches_the_nearest_pixel_found_by_brute_force(backend, spacing):
    shape = (9, 14, 11)[-len(spacing) :]
    mask = ndimage.gaussian_filter(np.random.default_rng(0).standard_normal(shape), 1.5) > 0
    points = np.indices(shape).reshape(len(shape), -1).T * spacing
    across = mask.reshape(-1, 1) != mask.ravel()
    nearest = (
        np.where(across, np.linalg.norm(points[:, None] - points, axis=-1), np.inf).min(1).reshape(shape)
    )
    by_scipy = ndimage.distance_transform_edt(mask, spacing) + ndimage.distance_transform_edt(~mask, spacing)

    phi = ops.signed_distance(mask, spacing=spacing, backend=backend)

    for distance in nearest, by_scipy:
        np.testing.assert_allclose(phi, np.where(mask, -1, 1) * (distance - min(spacing) / 2), rtol=1e-5)


def test_distance_to_no_boundary_is_infinite(backend):
    assert (ops.signed_distance(np.zeros((3, 4), bool), backend=backend) == np.inf).all()
    assert (ops.signed_distance(np.ones((3, 4), bool), backend=backend) == -np.inf).all()


@pytest.mark.parametrize("shape", [(), (0,), (2, 0)])
def test_elementwise_operations_keep_any_shape(backend, shape):
    assert ops.heaviside(np.zeros(shape), backend=backend).shape == shape


def test_speed_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="speed has shape"):
        ops.level_set_step(np.zeros((4, 4)), np.zeros((4, 5)))
