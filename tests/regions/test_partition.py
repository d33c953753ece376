import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.regions.scenes import blurred, dabs, mosaic, noise, renumbered, worst_dice
from tests.support import ball, packed

SHAPE = (200, 220)
FOUR, THREE = mosaic(SHAPE, 4), mosaic(SHAPE, 3, 24)
ROWS, COLUMNS = np.indices(SHAPE)
NOISE, IMAGE = noise(SHAPE), blurred(FOUR) + 0.2 * noise(SHAPE)
COLOURS = np.array([(0, 0, 0), (150, 40, 40), (50, 180, 50), (70, 70, 210), (140, 140, 130)])

BY_LEVEL = {
    "clean": FOUR,
    "noisy": blurred(FOUR) + 0.5 * NOISE,
    "unequal gaps": blurred(np.take([0, 0, 1, 5, 10], FOUR)) + 0.2 * NOISE,
    "ramp": IMAGE + COLUMNS / 120,
    "vignette": blurred(FOUR) * np.exp(-(np.hypot(ROWS - 100, COLUMNS - 90) ** 2) / 30000) + 0.1 * NOISE,
    "photons": np.random.default_rng(0).poisson(blurred(np.take([0, 2, 12, 30, 60], FOUR))),
    "hot pixels": np.where(noise(SHAPE, 2) > 2.5, 1000, IMAGE),
    "colour": blurred(COLOURS[FOUR], (0.8, 0.8, 0)) + 20 * noise((*SHAPE, 3)),
}
SKEWED = np.random.default_rng(0).exponential(size=SHAPE) - 1
OTHERWISE = {
    "equal means": np.choose(THREE - 1, [SKEWED, -SKEWED, 2 * NOISE]),
    "one differs in mean": np.choose(THREE - 1, [NOISE, 2.5 * NOISE, 4 + NOISE]),
    "equal histograms": np.sin(np.choose(THREE - 1, [1.1 * ROWS, 1.1 * COLUMNS, 0.8 * (ROWS + COLUMNS)]))
    + NOISE / 5,
}


@pytest.mark.parametrize("name", BY_LEVEL)
def test_regions_are_counted_and_numbered_from_dark_to_bright(name):
    parts = gpuseg.partition(BY_LEVEL[name])
    assert len(parts) == 4
    assert worst_dice(parts.labels, FOUR) > 0.95
    assert parts.confidence > 0.5


@pytest.mark.parametrize("name", OTHERWISE)
@pytest.mark.parametrize("count", [3, None])
def test_regions_that_no_threshold_parts(name, count):
    assert worst_dice(renumbered(gpuseg.partition(OTHERWISE[name], count).labels, THREE), THREE) > 0.94


def test_the_blocks_along_an_edge_between_textures_are_no_region_wherever_they_fall():
    image = OTHERWISE["equal histograms"]
    assert [len(gpuseg.partition(image[shift:, shift:])) for shift in range(1, 4)] == [3, 3, 3]


@pytest.mark.parametrize("name", ["ramp", "colour", *OTHERWISE])
def test_dabs_define_the_regions_and_their_numbers(name):
    image, truth = (OTHERWISE[name], THREE) if name in OTHERWISE else (BY_LEVEL[name], FOUR)
    truth = truth % truth.max() + 1
    assert worst_dice(gpuseg.partition(image, seeds=dabs(truth)).labels, truth) > 0.93


def test_seeds_are_binding_even_against_the_image():
    seeds = dabs(FOUR)
    seeds[tuple(np.argwhere(ndimage.minimum_filter(FOUR == 1, 9))[::300].T)] = 4
    np.testing.assert_array_equal(gpuseg.partition(IMAGE, seeds=seeds).labels[seeds > 0], seeds[seeds > 0])


@pytest.mark.parametrize("sigma", [0.8, 2])
def test_no_rim_of_the_middle_region_lies_between_dark_and_bright(sigma):
    labels = gpuseg.partition(blurred(THREE, sigma) + 0.05 * NOISE, 3).labels
    far_from_middle = ndimage.distance_transform_edt(THREE != 2) > 8
    edge = (ndimage.minimum_filter(THREE, 3) == 1) & (ndimage.maximum_filter(THREE, 3) == 3) & far_from_middle
    assert edge.sum() > 100
    assert (labels[edge] == 2).mean() < 0.02


def test_many_regions_are_counted():
    truth = mosaic(SHAPE, 11, 10)
    assert worst_dice(gpuseg.partition(truth + NOISE / 10).labels, truth) > 0.95


def test_a_rare_region():
    truth = THREE.copy()
    truth[100:112, 100:112] = 4
    assert worst_dice(gpuseg.partition(blurred(truth) + 0.2 * NOISE).labels, truth) > 0.85


def test_a_rare_region_stays_rare_where_regions_shade_into_each_other():
    truth = np.where(mosaic(SHAPE, 12) == 1, 1, 1 + mosaic(SHAPE, 2))
    variation = blurred(noise(SHAPE, 3), 3)
    parts = gpuseg.partition(blurred(truth) + 0.35 * variation / variation.std() + NOISE / 20, 3)
    assert parts.fractions[0] == pytest.approx((truth == 1).mean(), abs=0.03)


@pytest.mark.parametrize("image", [BY_LEVEL["ramp"][:96, :96], OTHERWISE["equal means"][::2, ::2]])
def test_every_backend_gives_numpys_regions(compiled_backend, image):
    expected, found = (gpuseg.partition(image, 3, backend=each) for each in ("numpy", compiled_backend))
    assert (found.labels == expected.labels).mean() > 0.995


def test_thick_slices_and_each_regions_surface():
    truth = mosaic((64, 64, 64), 3, 8)[::2]
    parts = gpuseg.partition(blurred(truth, 0.6) + 0.3 * noise(truth.shape), 3, spacing=(2, 1, 1))
    assert worst_dice(parts.labels, truth) > 0.94
    np.testing.assert_allclose(parts.fractions, np.bincount(truth.ravel())[1:] / truth.size, atol=0.02)
    middle = parts.region(2)
    np.testing.assert_array_equal(middle.phi < 0, parts.labels == 2)
    assert middle.surface()[0][:, 0].max() == pytest.approx(62)
    assert middle.objects(min_size=0).table["area"].sum() == 2 * middle.mask.sum()


def test_what_is_not_the_picture_has_no_region():
    image, roi = np.pad(IMAGE, 5), np.pad(ROWS > 30, 5)
    image[100:110, 50:90] = np.nan
    parts = gpuseg.partition(image, 4, roi=roi | ~np.pad(ROWS >= 0, 5))
    np.testing.assert_array_equal(parts.labels > 0, roi & np.isfinite(image))
    assert parts.fractions.sum() == pytest.approx(1)


def test_a_fit_keeps_its_numbers_where_regions_are_missing(tmp_path):
    gpuseg.partition(IMAGE, 4).fit.save(tmp_path / "fit.json")
    fit = pickle.loads(pickle.dumps(gpuseg.RegionFit.load(tmp_path / "fit.json")))
    parts = gpuseg.partition(blurred(THREE + 1) + 0.2 * noise(SHAPE, 5), fit)
    assert worst_dice(parts.labels - 1, THREE) > 0.97
    assert parts.fractions[0] == 0
    with pytest.raises(ValueError, match="region fit"):
        gpuseg.Fit.load(tmp_path / "fit.json")


def test_a_fit_measures_the_light_anew():
    fit, other = gpuseg.partition(BY_LEVEL["ramp"], 4).fit, mosaic(SHAPE, 4, seed=3)
    assert worst_dice(gpuseg.partition(blurred(other) + ROWS / 120 + 0.2 * NOISE, fit).labels, other) > 0.96


@pytest.mark.parametrize("name", ["levels", "densities"])
def test_stored_fits_open(name):
    fit = gpuseg.RegionFit.load(Path(__file__).with_name("stored") / f"1-{name}.json")
    image, truth = (BY_LEVEL["ramp"], FOUR) if name == "levels" else (OTHERWISE["equal means"], THREE)
    assert worst_dice(renumbered(gpuseg.partition(image, fit).labels, truth), truth) > 0.94


@pytest.mark.parametrize(
    ("image", "count", "shown"),
    [(IMAGE, 6, 4), (FOUR, 5, 4), (blurred(THREE == 1) + NOISE / 10, 3, 2), (NOISE, 2, 1), (0 * NOISE, 3, 1)],
)
def test_a_count_that_is_not_borne_out(image, count, shown):
    with pytest.raises(ValueError, match=f"it shows {shown}"):
        gpuseg.partition(image, count)


def test_confidence_is_low_where_regions_shade_into_each_other():
    smooth = blurred(NOISE, 10) * 30 + noise(SHAPE, 3) / 20
    assert gpuseg.partition(smooth, 3).confidence < 0.5
    assert gpuseg.partition(smooth).confidence < 0.5 < gpuseg.partition(NOISE).confidence


@pytest.mark.parametrize("shape", [(1, 1), (1, 60), (60, 1), (2, 3), (1, 9, 60), (5, 5, 6)])
def test_tiny_images(shape):
    truth = 1 + np.arange(np.prod(shape)).reshape(shape) * 3 // np.prod(shape)
    assert gpuseg.partition(truth, channel_axis=None).labels.shape == shape
    if truth.size > 1:
        np.testing.assert_array_equal(gpuseg.partition(truth, seeds=truth, channel_axis=None).labels, truth)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"regions": 17}, "at most 16"),
        ({"regions": 2.5}, "integer"),
        ({"features": "edges"}, "features"),
        ({"seeds": FOUR * 60}, "holds the value"),
        ({"seeds": FOUR / 2}, "holds the value"),
        ({"seeds": FOUR, "regions": 3}, "1 to 3"),
        ({"seeds": FOUR == 1}, "at least two"),
        ({"seeds": FOUR * (FOUR != 2)}, "region 2"),
        ({"seeds": FOUR[1:]}, "shape"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        gpuseg.partition(IMAGE, **options)


@pytest.mark.parametrize("period", [11, 14])
def test_thin_lamellae_are_two_regions(period):
    truth = 1 + ((0.9 * COLUMNS + 0.4 * ROWS) % period < 0.45 * period)
    parts = gpuseg.partition(ndimage.gaussian_filter(truth * 1.0, 1) + 0.14 * NOISE)
    assert len(parts) == 2
    assert worst_dice(parts.labels, truth) > 0.9


def test_those_too_thin_to_count_cast_doubt():
    parts = gpuseg.partition(blurred((0.9 * COLUMNS + 0.4 * ROWS) % 9 < 4, 1) + 0.14 * NOISE)
    assert len(parts) == 2 or parts.confidence < 0.5


def test_small_packed_grains_are_two_regions():
    assert len(gpuseg.partition(blurred(packed(SHAPE, 3.5), 1) + 0.08 * NOISE)) == 2


@pytest.mark.parametrize("seed", range(4))
def test_the_necks_between_grains_are_no_region(seed):
    image = blurred(packed((340, 380), 5, seed, gap=0), 1.1) + 0.03 * noise((340, 380), seed)
    assert len(gpuseg.partition(image)) == 2


def test_a_rare_region_of_their_level_is_one():
    levels = np.where(ball(SHAPE, (90, 100), 8), 0.5, ndimage.gaussian_filter(noise(SHAPE, 3), 5) > 0)
    assert len(gpuseg.partition(blurred(levels) + 0.03 * NOISE)) == 3
