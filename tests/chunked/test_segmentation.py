"""A Dask array gives the in-memory answer, however it is chunked."""

import subprocess
import sys

import numpy as np
import pytest
from skimage import data

import gpuseg
from gpuseg import datasets
from tests.chunked.scenes import balls, by_blocks, dice, noise

da = pytest.importorskip("dask.array")

IMAGE, TRUTH = datasets.noisy_object((200, 300))
LAZY = da.from_array(IMAGE, 128)


@pytest.fixture(scope="module")
def fit():
    return gpuseg.fit(IMAGE)


def test_the_result_is_lazy_and_its_model_reproduces_it():
    result = gpuseg.segment(LAZY)
    assert isinstance(result.mask, da.Array)
    assert (result.mask.dtype, result.mask.chunks, result.converged) == (bool, LAZY.chunks, True)
    assert dice(result.mask.compute(), gpuseg.segment(IMAGE).mask) > 0.99
    np.testing.assert_array_equal(gpuseg.segment(LAZY, result.model).mask, result.mask)


@pytest.mark.parametrize("model", ["bhattacharyya", "log_likelihood", "region_competition", "chan_vese"])
def test_each_global_model_agrees_with_memory(model):
    assert dice(by_blocks(IMAGE, model), gpuseg.segment(IMAGE, model).mask) > 0.99


def test_the_level_set_solver_moves_the_boundary_in_each_block(fit):
    mask = by_blocks(IMAGE, fit, solver="level_set")
    assert dice(mask, TRUTH) > 0.98
    assert (mask != by_blocks(IMAGE, fit)).any()


@pytest.mark.parametrize(("shape", "side"), [((512, 512), 128), ((24, 128, 128), 64)])
def test_no_seam_shows(shape, side):
    # Many boundaries, and a faint object, so that smoothing decides where they lie.
    truth = np.prod(np.sin(np.indices(shape) / 7 + 1), axis=0) > 0
    image = noise(shape) + 1.2 * truth
    fit = gpuseg.fit(image, "chan_vese", init=truth)
    differs = by_blocks(image, fit, chunks=side) != gpuseg.segment(image, fit).mask
    at_faces = np.any((np.indices(shape) + 2) % side < 4, axis=0)
    assert differs.mean() < 0.005
    # The allowance is for a few dozen pixels by chance. Without halos, both cases exceed it.
    assert differs[at_faces].mean() < 1.25 * differs[~at_faces].mean() + 0.001


@pytest.mark.parametrize("chunks", [-1, (1, -1), 13, ((3, 190, 7), (299, 1))])
def test_any_chunks_will_do(chunks):
    assert dice(by_blocks(IMAGE, chunks=chunks), TRUTH) > 0.99


def test_slices_of_an_anisotropic_volume():
    volume, _ = datasets.noisy_object((20, 80, 80))
    whole = gpuseg.segment(volume, "chan_vese", spacing=(4, 1, 1)).mask
    assert dice(by_blocks(volume, "chan_vese", chunks=(1, -1, -1), spacing=(4, 1, 1)), whole) > 0.995


def test_a_giant_chunk_is_solved_in_smaller_blocks(fit):
    mask = gpuseg.segment(da.zeros((6000, 6000), chunks=-1), fit).mask
    assert mask.chunksize == (1500, 1500)


@pytest.mark.parametrize("axis", [0, 2])
def test_a_chunked_channel_axis(axis):
    image, truth = datasets.correlated_colour((200, 200))
    chunks = tuple(np.roll([1, 128, 128], axis).tolist())
    assert dice(by_blocks(np.moveaxis(image, 2, axis), chunks=chunks, channel_axis=axis), truth) > 0.97


def test_blocks_that_are_constant_all_object_or_all_nan():
    truth = np.zeros((640, 640), bool)
    truth[70:330, 70:330] = True
    image = truth.astype(np.float32)
    image[330:, 330:] = np.nan
    np.testing.assert_array_equal(by_blocks(image), gpuseg.segment(image, "chan_vese").mask)
    assert by_blocks(image)[128:256, 128:256].all()


def test_masked_pixels_are_outside():
    hidden = np.zeros(IMAGE.shape, bool)
    hidden[:, 150:] = True
    assert dice(by_blocks(np.ma.masked_array(IMAGE, hidden)), TRUTH & ~hidden) > 0.99


@pytest.mark.parametrize("wrap", [np.asarray, lambda layer: da.from_array(layer, 77)])
def test_roi_and_seeds_bind(wrap):
    roi, seeds = np.zeros(IMAGE.shape, bool), np.zeros(IMAGE.shape, np.int32)
    roi[:, :200] = True
    row, column = np.argwhere(TRUTH[:, :190])[5000]
    seeds[2:6, 126:130], seeds[row, column] = 1, 2
    seeds[TRUTH & roi & (np.arange(200)[:, None] == 150)], seeds[-4:] = 1, 2
    mask = by_blocks(IMAGE, roi=wrap(roi), seeds=wrap(seeds))
    assert mask[seeds == 1].all()
    assert not mask[~roi | (seeds == 2)].any()
    assert dice(mask, TRUTH & roi) > 0.98


def test_a_box_keeps_one_of_two_objects():
    shape, centre = (600, 500), (400, 250)
    image = noise(shape) + 3 * balls(shape, 60, (100, 100), centre)
    result = gpuseg.segment(da.from_array(image, 128), box=(320, 170, 480, 330))
    assert result.mask.chunks == da.from_array(image, 128).chunks
    assert dice(result.mask.compute(), balls(shape, 60, centre)) > 0.99


def test_a_small_box_in_a_vast_image_takes_few_tasks(fit):
    mask = gpuseg.segment(da.ones((40_000, 40_000), chunks=2000), fit, box=(0, 1990, 20, 2010)).mask
    assert mask.chunks == ((2000,) * 20,) * 2
    assert len(mask.dask) < 20 * mask.npartitions
    assert mask[:100, :4000].sum().compute() == 400


@pytest.mark.parametrize("dtype", [bool, "u1", ">i2", "f2"])
def test_any_real_dtype_will_do(dtype):
    assert dice(by_blocks(TRUTH.astype(dtype), chunks=-1), TRUTH) > 0.99


def test_seeds_that_nothing_supports_are_the_whole_mask():
    seeds = balls((200, 200), 5, (128, 128))
    result = gpuseg.segment(da.ones((200, 200), chunks=128), seeds=seeds)
    assert result.reason == "hint only"
    np.testing.assert_array_equal(result.mask, seeds)


def test_phi_within_a_band_is_that_in_memory(fit):
    result = gpuseg.segment(LAZY, fit, spacing=(2, 0.5))
    whole = gpuseg.segment(LAZY.compute(), fit, spacing=(2, 0.5)).phi
    assert np.quantile(abs(result.phi_within(9).compute() - whole.clip(-9, 9)), 0.99) < 0.01


def test_what_needs_the_whole_mask_is_refused(fit):
    result = gpuseg.segment(LAZY, fit)
    with pytest.raises(ValueError, match="phi_within"):
        _ = result.phi
    with pytest.raises(ValueError, match="by blocks"):
        result.contours()


def unreadable(block):
    raise AssertionError("the image was read")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"connected": True, "init": TRUTH}, "connected=True needs the whole image"),
        ({"callback": print}, "callback needs the whole image"),
        ({"model": "ambiguous_regions"}, "any distance away"),
        ({"model": "guided"}, "any distance away"),
        ({"roi": TRUTH[1:]}, "roi has shape"),
        ({"box": (0, 0, 900, 9)}, "box is"),
        ({"spacing": (1, 1, 1)}, "spacing must be 2"),
        ({"seeds": 3 * TRUTH}, "seeds holds the value 3"),
        ({"seeds": TRUTH, "box": (0, 0, 9, 9)}, "outside box or roi"),
    ],
)
def test_bad_arguments_are_refused_before_the_image_is_read(options, message):
    with pytest.raises(ValueError, match=message):
        gpuseg.segment(LAZY.map_blocks(unreadable, meta=IMAGE), **options)


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (LAZY * np.nan, {}, "no finite pixel"),
        (LAZY, {"roi": TRUTH & False}, "inside roi"),
        (LAZY, {"roi": TRUTH, "box": (0, 0, 2, 2)}, "inside roi"),
        (LAZY, {"seeds": np.full(IMAGE.shape, 2)}, "no finite pixel that can be object"),
        (LAZY, {"init": TRUTH & False}, "init marks no pixel"),
        (LAZY, {"init": TRUTH | True}, "init marks every pixel"),
        (LAZY, {"init": IMAGE}, "graded"),
        (LAZY[LAZY[:, 0] > 0], {}, "compute_chunk_sizes"),
    ],
)
def test_bad_contents_are_refused(image, options, message):
    with pytest.raises(ValueError, match=message):
        gpuseg.segment(image, **options)


def test_a_fit_of_other_channels_is_refused_at_once(fit):
    with pytest.raises(ValueError, match="3 channels"):
        gpuseg.segment(da.zeros((64, 64, 3)), fit)


def test_segment_many_stays_lazy():
    results = gpuseg.segment_many(da.stack([LAZY, -LAZY]), roi=[None, TRUTH | True])
    assert isinstance(results.mask, da.Array)
    assert (results.mask.compute() == TRUTH).mean() > 0.99


def test_importing_gpuseg_leaves_dask_alone():
    check = "import sys, gpuseg; sys.exit('dask' in sys.modules or 'zarr' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def blemished_dots():
    rows, columns = np.indices((300, 340))
    dots = np.hypot(rows % 60 - 30, columns % 60 - 30) < 9
    image = (1000 + 200 * dots + np.random.default_rng(0).normal(0, 20, dots.shape)).astype("u2")
    image[:2], image[:, 90], image[-9:-5, 20:90] = 0, 4095, 4095
    return image


@pytest.mark.parametrize(
    ("image", "model"),
    [
        (data.page(), "auto"),
        (data.coins(), "auto"),
        (data.text(), "auto"),
        (blemished_dots(), "auto"),
        (gpuseg.datasets.shaded_object((300, 280), noise=0.05)[0], gpuseg.ChanVese(radius=12)),
        (gpuseg.datasets.shaded_object((300, 280), noise=0.05, ramp=True)[0], "local_gaussian"),
    ],
    ids=["page", "coins", "text", "blemished", "local means", "local Gaussians"],
)
def test_blocks_and_a_fit_give_what_memory_gives_under_uneven_light(image, model):
    expected, by_blocks = gpuseg.segment(image, model), gpuseg.segment(da.from_array(image, 128), model)
    assert dice(by_blocks.mask.compute(), expected.mask) > 0.99
    assert dice(gpuseg.segment(image, gpuseg.fit(image, model)).mask, expected.mask) > 0.99
    assert by_blocks.confidence == expected.confidence


def test_light_is_followed_on_an_image_too_large_to_sample_whole(monkeypatch):
    monkeypatch.setattr("gpuseg.chunked.samples.SAMPLE_PIXELS", 1 << 17)
    image, truth = gpuseg.datasets.shaded_object((900, 800), noise=0.2)
    assert dice(gpuseg.segment(da.from_array(image, 256)).mask.compute(), truth) > 0.99
