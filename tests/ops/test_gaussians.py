import numpy as np
import pytest
from scipy import stats

from gpuseg import datasets, ops


@pytest.mark.parametrize("channels", [1, 2, 3, 8])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_log_likelihood_matches_scipy(backend, channels, offset):
    rng = np.random.default_rng(channels)
    image, mean = rng.standard_normal((9, 11, channels)) + offset, rng.standard_normal(channels) + offset
    root = rng.standard_normal((channels, channels))
    covariance = root @ root.T + np.eye(channels)
    found = ops.gaussian_log_likelihood(image, mean, covariance, channel_axis=-1, backend=backend)
    np.testing.assert_allclose(found, stats.multivariate_normal(mean, covariance).logpdf(image), rtol=1e-4)


def test_singular_covariance_gives_the_density_on_its_support(backend):
    image = np.dstack([np.random.default_rng(0).standard_normal((5, 6))] * 3)
    expected = stats.multivariate_normal(np.zeros(3), np.ones((3, 3)), allow_singular=True).logpdf(image)
    found = ops.gaussian_log_likelihood(image, np.zeros(3), np.ones((3, 3)), backend=backend)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize("eta", [0.3, 0.7, 0.95])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_ambiguous_region_follows_section_4_1(backend, eta, offset):
    image, mask = datasets.noisy_object((48, 48))
    image = image * np.where(mask, 1.5, 1) + offset
    sides = [stats.norm(image[side].mean(), image[side].std()) for side in (mask, ~mask)]
    zeta = min(side.pdf(side.interval(eta)[1]) for side in sides)
    margin = zeta - abs(sides[0].pdf(image) - sides[1].pdf(image))
    clear = abs(margin) > 1e-3

    region = ops.ambiguous_region(image, mask, eta, backend=backend)

    assert 0 < region.mean() < 1
    np.testing.assert_array_equal(region[clear], margin[clear] > 0)


def test_ambiguous_region_of_colour_uses_the_confidence_ellipsoid(backend):
    image, mask = datasets.correlated_colour((48, 48))
    sides = [
        stats.multivariate_normal(image[s].mean(0), np.cov(image[s].T, bias=True)) for s in (mask, ~mask)
    ]
    zeta = min(side.pdf(side.mean) for side in sides) * np.exp(-stats.chi2(3).ppf(0.7) / 2)
    margin = zeta - abs(sides[0].pdf(image) - sides[1].pdf(image))
    clear = abs(margin) > 0.03 * zeta
    np.testing.assert_array_equal(
        ops.ambiguous_region(image, mask, backend=backend)[clear], margin[clear] > 0
    )


@pytest.mark.parametrize(
    ("mean", "covariance", "message"),
    [([0, 0], 1, "mean"), (0, -1, "positive"), (0, 0, "not zero"), (0, np.nan, "finite")],
)
def test_bad_gaussians_are_named(mean, covariance, message):
    with pytest.raises(ValueError, match=message):
        ops.gaussian_log_likelihood(np.eye(3), mean, covariance)
