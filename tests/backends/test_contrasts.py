"""The reference's contrast operations against SciPy and plain sums."""

import numpy as np
import pytest
from scipy import interpolate, ndimage

from gpuseg.backends import numpy as reference
from gpuseg.backends.protocol import PROFILE_UNIT
from gpuseg.image.summaries import BIN_EDGES


@pytest.fixture(params=[(12, 15), (6, 7, 8)], ids=["2D", "3D"])
def values(request):
    return np.random.default_rng(0).standard_normal(request.param, np.float32)


def free(values):
    return np.zeros(values.shape, np.uint8)


def within(values):
    return values[(slice(1, -1),) * values.ndim]


def test_despike_clips_to_ranks_of_the_box(values):
    others = np.ones((3,) * values.ndim, bool)
    others[(1,) * values.ndim] = False
    low, high = (ndimage.rank_filter(values, rank, footprint=others) for rank in (1, -2))
    np.testing.assert_array_equal(
        within(reference.despike(values, free(values))), within(values.clip(low, high))
    )


def test_blur_is_separable(values):
    expected, beside = values, (0.1, 0.3, 0.2)[: values.ndim]
    for axis, side in enumerate(beside):
        expected = ndimage.correlate1d(expected, [side, 1 - 2 * side, side], axis)
    np.testing.assert_allclose(
        within(reference.blur(values, free(values), beside)), within(expected), atol=1e-6
    )


def test_flatten_interpolates_and_extrapolates(values):
    lattice = np.random.default_rng(1).standard_normal((3,) * values.ndim)
    places = [np.linspace(-0.4, 2.3, size) for size in values.shape]
    light = interpolate.interpn(
        [range(3)] * values.ndim,
        lattice,
        tuple(np.meshgrid(*places, indexing="ij")),
        bounds_error=False,
        fill_value=None,
    )
    np.testing.assert_allclose(reference.flatten(values, -1, lattice, places), -values - light, atol=1e-5)


@pytest.mark.parametrize("threshold", [-0.5, 0.25, 1.0])
def test_a_profile_describes_the_mask_of_each_threshold(values, threshold):
    edges = np.random.default_rng(1).standard_normal((values.ndim, *values.shape), np.float32)
    weights, mask = (1.0, 0.5, 0.25)[: values.ndim], (values >= threshold) * 1
    inflow = boundary = 0
    for axis, weight in enumerate(weights):
        across = np.lib.stride_tricks.sliding_window_view(edges[axis], 2, axis).mean(-1)
        inflow += weight * (np.diff(mask, axis=axis) * across).sum()
        boundary += weight * abs(np.diff(mask, axis=axis)).sum()
    profile = reference.edge_profile(values, None, edges, free(values), weights) / PROFILE_UNIT
    np.testing.assert_allclose(
        profile[:, BIN_EDGES[:-1] >= threshold].sum(1), [inflow, boundary, mask.sum()], atol=1e-3
    )
