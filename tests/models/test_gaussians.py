import numpy as np
import pytest
from scipy import ndimage, stats
from skimage import data

import gpuseg
from gpuseg import datasets
from tests.support import dice, rough_outline, with_noise


def papers_iteration(image, mask, eta=0.7):
    """Steps b) to e) of Park, Lee and Hahn. Returns the ambiguous region and log P_in - log P_out."""

    def gaussian(values):
        return stats.norm(values.mean(), np.sqrt(values.var() + 1e-4 * image.var()))

    inside, outside = gaussian(image[mask]), gaussian(image[~mask])
    zeta = min(side.pdf(side.interval(eta)[1]) for side in (inside, outside))
    region = abs(inside.pdf(image) - outside.pdf(image)) < zeta
    speed = inside.logpdf(image) - outside.logpdf(image)
    components, count = ndimage.label(region, np.ones((3, 3)))
    for number in range(1, count + 1):
        part = components == number
        if min((part & mask).sum(), (part & ~mask).sum()) >= 5:
            local_in, local_out = gaussian(image[part & mask]), gaussian(image[part & ~mask])
            speed[part] = local_in.logpdf(image[part]) - local_out.logpdf(image[part])
    return region, speed


def test_one_iteration_is_the_papers(backend):
    image, truth = datasets.shaded_object((64, 64), noise=0.02)
    image, init = image.clip(-0.5, 1.3).astype(float), rough_outline(truth)
    region, speed = papers_iteration(image, init)
    states = []

    result = gpuseg.segment(
        image,
        "ambiguous_regions",
        init=init,
        smoothness=0,
        max_iter=1,
        callback=states.append,
        backend=backend,
    )

    assert 0.05 < region.mean() < 0.95
    np.testing.assert_array_equal(states[0].ambiguous_region, region)
    np.testing.assert_allclose(states[0].force, -speed, rtol=0.01, atol=0.01)
    np.testing.assert_array_equal(result.mask, speed > 0)


@pytest.mark.parametrize(
    "model", ["ambiguous_regions", "local_gaussian", gpuseg.ChanVese(radius=12), "auto"], ids=str
)
def test_local_statistics_survive_shading(model):
    image, truth = datasets.shaded_object()
    assert dice(gpuseg.segment(image, model, init=rough_outline(truth)).mask, truth) > 0.98


@pytest.mark.parametrize("model", ["region_competition", "chan_vese"])
def test_global_statistics_are_misled_by_shading(model):
    image, truth = datasets.shaded_object()
    assert dice(gpuseg.segment(image, model, init=rough_outline(truth), smoothness=0).mask, truth) < 0.9


@pytest.mark.parametrize("model", ["local_gaussian", "auto"])
def test_windows_follow_a_ramp_with_no_start(model):
    image, truth = datasets.shaded_object(ramp=True, noise=0.1)
    assert dice(gpuseg.segment(image, model).mask, truth) > 0.99


def test_region_competition_sees_correlation():
    image, truth = datasets.correlated_colour()
    assert dice(gpuseg.segment(image, "region_competition").mask, truth) > 0.97


def test_merging_channels_hides_a_faint_hue_and_can_be_turned_off():
    truth = datasets.silhouette((96, 96))
    light = with_noise(np.zeros(truth.shape), 1)
    image = np.dstack([light + 0.1 * truth, light - 0.1 * truth])
    merged, apart = (
        gpuseg.segment(
            image, gpuseg.AmbiguousRegions(merge_above=limit), init=np.roll(truth, 6), smoothness=0
        ).mask
        for limit in (0.98, 1)
    )
    assert dice(apart, truth) > 0.99
    assert dice(merged, truth) < 0.9


def test_the_papers_iteration_ends_even_when_it_cycles():
    runs = [
        gpuseg.segment(image, "ambiguous_regions", init=rough_outline(truth), smoothness=0)
        for image, truth in (datasets.shaded_object((64, 64), noise=0.2, seed=seed) for seed in range(12))
    ]
    assert {run.reason for run in runs} == {"rested", "cycle"}


def test_moments_of_float32_on_a_large_offset_match_float64(backend):
    image = with_noise(np.full((70, 90), 1e4), 1).astype(np.float32)
    mask = datasets.silhouette(image.shape)
    arrays = map(backend.asarray, (image[None], mask, np.zeros(image.shape, np.uint8)))
    (count, total), (_, squares) = backend.to_host(backend.moments(*arrays))[0]
    assert squares / count - (total / count) ** 2 == pytest.approx(image[mask].var(dtype=float), rel=1e-5)


def test_a_side_that_dwindles_to_a_few_pixels_is_no_answer():
    image, truth = datasets.invisible_object()
    mask = gpuseg.segment(image, "region_competition", init=ndimage.binary_erosion(truth, iterations=30)).mask
    assert mask.mean() < 0.9


@pytest.mark.parametrize("smoothness", [0, 1])
def test_ambiguous_regions_leave_the_lit_ground_above_the_coins(smoothness):
    assert gpuseg.segment(data.coins(), "ambiguous_regions", smoothness=smoothness).mask[:15].mean() < 0.03
