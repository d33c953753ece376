"""The boundary between the pixels, against shapes whose distances are known."""

import numpy as np
import pytest
from scipy.special import ndtr
from skimage import measure

import gpuseg
from tests.support import distance_from, with_noise

CIRCLE = distance_from((41.3, 55.6), (90, 100)) - 25


def seen(distance, blur=0.7, noise=0.02):
    return with_noise(ndtr(-distance / blur), noise)


def error_near(result, distance):
    np.testing.assert_array_equal(result.phi < 0, result.mask)
    return np.abs(result.phi - distance)[abs(distance) < 2].mean()


def test_a_circle(backend):
    assert error_near(gpuseg.segment(seen(CIRCLE), backend=backend), CIRCLE) < 0.08


@pytest.mark.parametrize("offset", [0.2, 0.5, 0.7])
def test_a_straight_edge_lies_where_the_image_puts_it(offset):
    distance = np.tile(abs(np.arange(80) - 40) - 15 - offset, (50, 1))
    assert error_near(gpuseg.segment(seen(distance), foreground="bright"), distance) < 0.1


def test_a_dim_object_beside_a_bright_one_under_uneven_light():
    dim, bright = (distance_from((40.4, column), (80, 160)) - 18 for column in (40.2, 120.3))
    image = seen(dim, noise=0.01) + 5 * seen(bright, noise=0) + np.linspace(0, 1, 160)
    result, distance = gpuseg.segment(image), np.minimum(dim, bright)
    staircase = abs(gpuseg.ops.signed_distance(result.mask) - distance)[abs(distance) < 2].mean()
    assert error_near(result, distance) < staircase / 2


def test_objects_of_one_colour_on_another():
    image = np.stack([seen(CIRCLE), 1 - seen(CIRCLE), with_noise(0 * CIRCLE, 0.02, seed=1)], -1)
    assert error_near(gpuseg.segment(image), CIRCLE) < 0.08


@pytest.mark.parametrize(("blur", "noise"), [(3, 0.01), (0.7, 0.4)])
def test_a_wide_or_noisy_edge_gives_no_staircase(blur, noise):
    (curve,) = gpuseg.segment(seen(CIRCLE, blur, noise)).contours()
    radius = np.linalg.norm(curve - (41.3, 55.6), axis=1).mean()
    assert np.linalg.norm(np.diff(curve, axis=0), axis=1).sum() == pytest.approx(
        2 * np.pi * radius, rel=0.025
    )


@pytest.mark.parametrize("spacing", [(1, 1, 1), (2e-6, 1e-6, 1e-6)])
def test_a_spheres_mesh(spacing):
    unit = min(spacing)
    places = np.ogrid[tuple(slice(0, 40, step / unit) for step in spacing)]
    distance = np.sqrt(sum(np.square(place - 19.6) for place in places)) - 13.2
    result = gpuseg.segment(seen(distance, 1), spacing=spacing)
    vertices, faces = result.surface()
    np.testing.assert_allclose(np.linalg.norm(vertices / unit - 19.6, axis=1), 13.2, atol=0.5)
    assert measure.mesh_surface_area(vertices / unit, faces) == pytest.approx(4 * np.pi * 13.2**2, rel=0.02)
    # The signed volume is positive only if the faces look outward.
    assert np.linalg.det(vertices[faces] / unit).sum() / 6 == pytest.approx(4 / 3 * np.pi * 13.2**3, rel=0.03)
    assert np.abs(result.phi / unit - distance)[abs(distance) < 2].mean() < 0.15


def test_phi_keeps_the_sign_of_any_mask():
    image = np.random.default_rng(0).normal(size=(40, 50))
    image[:5] = np.nan
    seeds = np.where(np.random.default_rng(1).random(image.shape) < 0.3, 1, 2)
    result = gpuseg.segment(image, seeds=seeds, roi=np.isfinite(image) | (seeds == 1))
    np.testing.assert_array_equal(result.phi < 0, result.mask)
    assert np.isfinite(result.phi).all()


def test_no_surface():
    vertices, faces = gpuseg.segment(np.zeros((9, 9, 9))).surface()
    assert vertices.shape == faces.shape == (0, 3)
    with pytest.raises(ValueError, match="contours"):
        gpuseg.segment(np.zeros((9, 9))).surface()
