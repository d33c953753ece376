"""Images with edges all over: packed grains, lattices and lamellae, and the noise that resembles them."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from gpuseg.image.pixels import Pixels
from gpuseg.statistics.crowds import Crowd
from tests.support import dice, packed, with_noise


def seen(levels, noise=0.1, seed=0):
    return with_noise(ndimage.gaussian_filter(levels * 1.0, 1), noise, seed)


def coarse_noise(shape, width, seed):
    return ndimage.gaussian_filter(with_noise(np.zeros(shape), 1, seed), width, mode="wrap")


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("spread", [1, 3])
@pytest.mark.parametrize(("shape", "radius"), [((150, 200), 4), ((300, 280), 14), ((48, 56, 60), 5)])
def test_packed_grains_are_the_objects(shape, radius, spread, sign):
    for seed in range(3):
        levels = packed(shape, radius, seed, spread)
        assert dice(gpuseg.segment(sign * seen(levels, seed=seed)).mask, levels > 0) > 0.85


def test_every_backend_finds_them_and_is_sure(backend):
    levels = packed((96, 96), 4)
    result = gpuseg.segment(seen(levels), backend=backend)
    assert dice(result.mask, levels > 0) > 0.92
    assert result.confidence > 0.5


def test_the_gaps_between_them_can_be_asked_for():
    levels = packed((150, 200), 5)
    assert dice(gpuseg.segment(seen(levels), foreground="dark").mask, levels == 0) > 0.9


@pytest.mark.parametrize("radius", [4, 9])
def test_a_seed_on_one_of_them_changes_nothing_and_a_box_picks_a_part(radius):
    levels = packed((240, 260), radius)
    image, truth, window = seen(levels), levels > 0, np.s_[50:190, 60:200]
    seeds = np.zeros(truth.shape, "u1")
    seeds.flat[ndimage.distance_transform_edt(truth).argmax()] = 1
    np.testing.assert_array_equal(gpuseg.segment(image, seeds=seeds).mask, gpuseg.segment(image).mask)
    assert dice(gpuseg.segment(image, box=(50, 60, 190, 200)).mask[window], truth[window]) > 0.93


def test_a_fit_and_dask_find_the_same_crowd():
    dask = pytest.importorskip("dask.array")
    levels = packed((600, 500), 5, spread=3)
    image = seen(levels)
    blocks = gpuseg.segment(dask.from_array(image, chunks=256)).mask.compute()
    for mask in gpuseg.segment(image, gpuseg.fit(image)).mask, blocks:
        assert dice(mask, levels > 0) > 0.9


@pytest.mark.parametrize("period", [8, 11, 17])
def test_lattices_and_lamellae_are_not_one_region(period):
    rows, columns = np.tensordot([[0.96, 0.28], [-0.28, 0.96]], np.indices((240, 260)), 1) % period
    for truth in np.hypot(rows - period / 2, columns - period / 2) < 0.35 * period, rows < period / 3:
        # The thinnest are narrower than their blur.
        assert dice(gpuseg.segment(seen(truth)).mask, truth) > 0.8


@pytest.mark.parametrize("seed", range(4))
def test_nor_is_a_crowd_that_fills_a_part_of_the_image(seed):
    numbers, _ = ndimage.label(packed((200, 260), 4, seed, gap=2))
    truth = (numbers > 0) & ~np.isin(numbers, numbers[:, :80])
    assert dice(gpuseg.segment(seen(truth, 0.2, seed)).mask, truth) > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_a_labyrinth_shows_through_coarse_noise(seed):
    shape = 40, 70, 70
    truth, noise = coarse_noise(shape, 2.7, seed) > 0, coarse_noise(shape, 1, seed + 9)
    image = ndimage.gaussian_filter(truth * 1.0, 1.2) + 0.25 * noise / noise.std()
    assert dice(gpuseg.segment(image, foreground="bright").mask, truth) > 0.85


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("share", [0.33, 0.42])
def test_pores_show_through_coarse_noise(share, seed):
    field, noise = coarse_noise((300, 320), 3, seed), coarse_noise((300, 320), 1.3, seed + 9)
    truth = field > np.quantile(field, 1 - share)
    image = ndimage.gaussian_filter(truth * 1.0, 1) + 0.28 * noise / noise.std()
    assert dice(gpuseg.segment(image, foreground="bright").mask, truth) > 0.85


def test_a_net_is_the_object_although_its_meshes_are_round():
    truth = (np.indices((200, 240)) % 22 < 4).any(0)[8:-8, 8:-8]
    assert dice(gpuseg.segment(seen(truth)).mask, truth) > 0.9


@pytest.mark.parametrize("power", [0.1, 0.25, 1])
@pytest.mark.parametrize("shape", [(260, 300), (56, 60, 64)])
def test_speckle_is_no_crowd(shape, power):
    for seed in range(3):
        speckle = coarse_noise(shape, 1.8, seed) ** 2 + coarse_noise(shape, 1.8, seed + 9) ** 2
        assert not gpuseg.segment(speckle**power).mask.any()


def test_discs_are_a_crowd_and_gaussian_noise_is_not(backend):
    def crowd_of(values):
        grid = Pixels(backend, backend.xp.zeros(values.shape, "uint8"), (1.0, 1.0), True)
        above = values > np.median(values)
        faces = sum(np.diff(above, axis=axis).mean() for axis in range(2))
        return Crowd.of(grid, backend.asarray(values.astype("float32")), faces)

    discs, noise = seen(packed((128, 128), 5), 0.01), coarse_noise((128, 128), 2, 0)
    assert crowd_of(noise).significance(0) < 1 < crowd_of(discs).significance(0)


def test_the_rims_of_a_dense_crowd_are_no_noise():
    scores, places = [], np.indices((32, 60, 60))
    for seed, (period, noise) in enumerate(itertools.product((12, 14, 16), (0.02, 0.1))):
        rng, truth = (
            np.random.default_rng(seed),
            np.square(places % period - period / 2).sum(0) < period**2 / 6,
        )
        heights = rng.uniform(0.5, 1.5, (3, 5, 5))[tuple(places // period)]
        image = ndimage.gaussian_filter(truth * heights, 1.1) + rng.normal(0, noise, truth.shape)
        scores.append(dice(gpuseg.segment(image).mask, truth))
    assert min(scores) > 0.9
