"""The global fit sees only a sample, and still answers for the whole array."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from gpuseg import datasets
from tests.chunked.scenes import balls, by_blocks, dice, noise

da = pytest.importorskip("dask.array")
pytestmark = pytest.mark.usefixtures("small_sample")

SHAPE = (768, 768)
BEADS = balls(SHAPE, 3, (70, 600), (447, 190), (640, 384))


def in_one_block(image, **options):
    """The mask that the sample's fit gives, without the cost of halos."""
    return by_blocks(image, chunks=-1, **options)


def test_a_sample_gives_the_fit_of_the_whole():
    image, _ = datasets.invisible_object((512, 512))
    fit = gpuseg.fit(da.from_array(image, 128))
    assert dice(gpuseg.segment(image, fit).mask, gpuseg.segment(image).mask) > 0.99


@pytest.mark.parametrize("contrast", [8, -8])
def test_a_few_beads_are_found(contrast):
    image = noise(SHAPE) + contrast * BEADS
    image.flat[::9001] = 1e4
    assert dice(by_blocks(image, chunks=384), BEADS) > 0.9


def test_a_bead_in_a_stack_is_found():
    bead = balls((48, 128, 128), 3, (30, 61, 100))
    assert dice(in_one_block(noise(bead.shape) + 8 * bead), bead) > 0.9


def test_a_rare_object_that_differs_only_in_distribution_is_found():
    truth, values = balls(SHAPE, 36, (200, 580)), np.random.default_rng(0).rayleigh(size=SHAPE)
    assert dice(in_one_block(np.where(truth, np.sqrt(2 * np.pi) - values, values)), truth) > 0.95


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.full(SHAPE, 7),
        lambda: noise(SHAPE),
        lambda: noise((48, 128, 128)),
        lambda: np.exp(noise(SHAPE)),
        lambda: np.random.default_rng(0).poisson(0.05, SHAPE),
        lambda: ndimage.gaussian_filter(noise(SHAPE), 4),
    ],
    ids=["constant", "white", "volume", "long tail", "shot noise", "correlated"],
)
def test_noise_is_no_object(make):
    image = da.from_array(make(), 256)
    result = gpuseg.segment(image)
    assert result.reason == "no object"
    assert not result.mask.any().compute()


def test_fit_refuses_an_array_with_no_object():
    with pytest.raises(ValueError, match="no object"):
        gpuseg.fit(da.from_array(noise((300, 300)), 128))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_border_decides_the_side_however_large_the_object(sign):
    truth = np.pad(np.ones((500, 500), bool), 6)
    assert dice(in_one_block(noise(truth.shape) + 4 * sign * truth), truth) > 0.99


def test_the_border_of_a_small_roi_decides_the_side():
    roi, truth = balls(SHAPE, 50, (200, 580)), balls(SHAPE, 40, (200, 580))
    assert dice(in_one_block(noise(SHAPE) + 4 * (roi & ~truth), roi=roi), truth) > 0.98


@pytest.mark.parametrize("bright", [balls(SHAPE, 200, (300, 400)), BEADS], ids=["common", "rare"])
def test_foreground_decides_the_side(bright):
    mask = in_one_block(noise(SHAPE) + 8 * bright, foreground="dark")
    assert dice(~mask, bright) > 0.9


@pytest.mark.parametrize("hint", ["init", "seeds"])
def test_a_small_hint_decides_the_side(hint):
    disc = balls(SHAPE, 200, (300, 400))
    mask = in_one_block(noise(SHAPE) + 4 * disc, **{hint: balls(SHAPE, 4, (660, 100))})
    assert dice(mask, ~disc) > 0.99


@pytest.mark.parametrize("hint", ["init", "seeds"])
def test_a_hint_leads_to_a_rare_object(hint):
    truth = balls(SHAPE, 12, (447, 190))
    assert dice(in_one_block(noise(SHAPE) + 2.5 * truth, **{hint: balls(SHAPE, 5, (447, 190))}), truth) > 0.9
