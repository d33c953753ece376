import numpy as np
import pytest
from scipy import stats

from gpuseg import ops
from tests.support import ball

SHAPE = 40, 50


def test_density_matches_scipy(backend):
    image, mask = np.random.default_rng(0).gamma(3, size=SHAPE), ball(SHAPE, (20, 25), 15)
    edges = np.linspace(-5, 20, 257)
    width, centres = edges[1] - edges[0], (edges[1:] + edges[:-1]) / 2
    expected = stats.gaussian_kde(image[mask], 0.6 / image[mask].std(ddof=1))(centres) * width

    density = ops.kernel_density(image, mask, bandwidth=0.6 / width, value_range=(-5, 20), backend=backend)

    np.testing.assert_allclose(density, expected, atol=0.005 * expected.max())


def test_dirac_kernel_gives_the_histogram_of_256_levels(backend):
    image = np.random.default_rng(0).integers(0, 256, SHAPE, dtype=np.uint8)
    density = ops.kernel_density(image, bandwidth=0, value_range=(0, 256), backend=backend)
    np.testing.assert_allclose(density, np.bincount(image.ravel(), minlength=256) / image.size)


def test_density_leaves_out_nan():
    assert ops.kernel_density([[0, 1, np.nan, 1, 1]], bins=2, bandwidth=0).tolist() == [0.25, 0.75]


def test_coefficient_of_two_gaussians_matches_the_closed_form(backend):
    (mean_p, sd_p), (mean_q, sd_q) = (0, 1), (1.5, 2)
    levels = stats.norm.ppf((np.arange(10_000) + 0.5) / 10_000).reshape(100, 100)
    p, q = (
        ops.kernel_density(mean + sd * levels, bandwidth=1, value_range=(-10, 12), backend=backend)
        for mean, sd in [(mean_p, sd_p), (mean_q, sd_q)]
    )
    total = sd_p**2 + sd_q**2
    expected = np.sqrt(2 * sd_p * sd_q / total) * np.exp(-((mean_p - mean_q) ** 2) / (4 * total))
    assert ops.bhattacharyya_coefficient(p, q, backend=backend) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("bandwidth", [0, 1.5])
def test_speed_is_the_derivative_of_the_coefficient(backend, bandwidth):
    mask, rng = ball(SHAPE, (20, 25), 14), np.random.default_rng(0)
    image = np.where(mask, rng.binomial(7, 0.55, SHAPE), rng.integers(0, 8, SHAPE))
    image[20, 21:29] = np.arange(8)
    kernel = stats.norm.pdf(np.subtract.outer(np.arange(8), np.arange(8)), scale=bandwidth or 1e-3)
    kernel /= kernel.sum(0)

    def coefficient(membership):
        p, q = (
            kernel @ np.bincount(image.ravel(), w.ravel()) / w.sum() for w in (membership, 1 - membership)
        )
        return np.sqrt(p * q).sum()

    speed = ops.bhattacharyya_speed(
        image, mask, bins=8, bandwidth=bandwidth, value_range=(0, 8), backend=backend
    )

    for pixel in [(0, 0), (39, 7), *((20, column) for column in range(21, 29))]:
        nudge = np.zeros(SHAPE)
        nudge[pixel] = 1e-4
        derivative = (coefficient(mask + nudge) - coefficient(mask - nudge)) / 2e-4
        assert speed[pixel] == pytest.approx(derivative, rel=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ops.kernel_density(np.eye(4), np.zeros((4, 4), bool)), "mask is empty"),
        (lambda: ops.kernel_density(np.eye(4), np.eye(3, dtype=bool)), "mask has shape"),
        (lambda: ops.kernel_density(np.eye(4), bins=257), "bins"),
        (lambda: ops.kernel_density(np.eye(4), value_range=(1, 0)), "value_range"),
        (lambda: ops.kernel_density(np.zeros(4)), "dimensions"),
        (lambda: ops.bhattacharyya_speed(np.eye(4), np.ones((4, 4), bool)), "inside and outside"),
        (lambda: ops.bhattacharyya_coefficient([1], [0.5, 0.5]), "same shape"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
