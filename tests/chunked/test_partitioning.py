"""Regions by blocks, against those in memory."""

import numpy as np
import pytest

import gpuseg
from tests.regions.scenes import blurred, dabs, mosaic, noise, renumbered, specimen, worst_dice

da = pytest.importorskip("dask.array")
pytestmark = pytest.mark.usefixtures("small_sample")

TRUTH = mosaic((420, 400), 3, 20)
LIT = blurred(TRUTH) + 0.2 * noise(TRUTH.shape) + np.linspace(0, 1.5, 400)


def test_uneven_light_leaves_no_seams():
    parts, expected = gpuseg.partition(da.from_array(LIT, 150)), gpuseg.partition(LIT)
    assert isinstance(parts.labels, da.Array)
    assert worst_dice(parts.labels.compute(), expected.labels) > 0.99
    np.testing.assert_allclose(parts.fractions, expected.fractions, atol=0.005)


def test_a_fit_an_roi_and_a_regions_objects():
    roi, fit = np.indices(TRUTH.shape)[0] > 170, gpuseg.partition(LIT).fit
    parts = gpuseg.partition(da.from_array(LIT, 150), fit, roi=roi)
    assert worst_dice(parts.labels.compute(), TRUTH * roi) > 0.98
    areas = parts.region(3).objects(split=False, min_size=0).table["area"]
    assert areas.sum() == pytest.approx((roi & (TRUTH == 3)).sum(), rel=0.02)


def test_dabs_that_the_overview_would_miss():
    truth = 4 - TRUTH
    assert (
        worst_dice(gpuseg.partition(da.from_array(LIT, 150), seeds=dabs(truth)).labels.compute(), truth)
        > 0.98
    )


def test_a_blurred_outline_is_judged_as_in_memory():
    image, truth = specimen((300, 300), 12, 2)
    expected, roi = gpuseg.partition(image, 3, roi=truth > 0), truth > 0
    for regions, least in (expected.fit, 0.998), (3, 0.98):
        labels = gpuseg.partition(da.from_array(image, 150), regions, roi=roi).labels.compute()
        assert worst_dice(labels, expected.labels) > least


def test_equal_means():
    skewed = np.random.default_rng(0).exponential(size=TRUTH.shape) - 1
    image = np.choose(TRUTH - 1, [skewed, -skewed, 2 * noise(TRUTH.shape)])
    assert (
        worst_dice(renumbered(gpuseg.partition(da.from_array(image, 150), 3).labels.compute(), TRUTH), TRUTH)
        > 0.96
    )


def test_a_count_that_is_not_borne_out_fails_at_once():
    with pytest.raises(ValueError, match="it shows 3"):
        gpuseg.partition(da.from_array(LIT, 150), 5)
