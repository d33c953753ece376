"""Objects by blocks, against SciPy, scikit-image and the objects in memory."""

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.results.test_objects import assert_like_regionprops
from tests.support import ball, crowd, matched, photographed

da = pytest.importorskip("dask.array")


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr("gpuseg.chunked.objects.LEAST_SIDE", {2: 1, 3: 1})
    monkeypatch.setattr("gpuseg.chunked.objects.FIRST_REACH", {2: 16, 3: 6})


def by_blocks(image, chunks, **options):
    """Its mask is held, so that the test's time goes to the objects."""
    result = gpuseg.segment(da.from_array(image, chunks), **options)
    vars(result)["mask"] = da.from_array(result.mask.compute(), chunks[: result.mask.ndim])
    return result


@pytest.mark.parametrize(("shape", "share"), [((41, 37), 0.4), ((13, 14, 15), 0.1)])
def test_pieces_join_across_faces_edges_and_corners(shape, share):
    mask = np.random.default_rng(0).random(shape) < share
    result = by_blocks(mask, (7,) * len(shape), seeds=2 - mask)
    objects = result.objects(split=False, min_size=0)
    expected, count = ndimage.label(mask, np.ones((3,) * mask.ndim))
    assert isinstance(objects.labels, da.Array)
    np.testing.assert_array_equal(objects.labels, expected)
    assert len(objects) == count


@pytest.mark.parametrize(("shape", "radius"), [((230, 210), 7), ((300, 330), 20), ((20, 90, 24), 4)])
def test_touching_objects_are_those_in_memory(shape, radius):
    image = photographed(crowd(shape, radius) > 0)
    objects = by_blocks(image, (30,) * len(shape)).objects()
    labels = objects.labels.compute()
    assert matched(labels, gpuseg.segment(image).objects().labels) > 0.98
    assert (np.diff(np.unique(labels, return_index=True)[1][1:]) > 0).all()
    assert_like_regionprops(objects.table, labels, image)


def test_a_long_object_keeps_one_label_and_its_outline():
    rows, columns = np.indices((150, 400))
    image = photographed(abs(rows - 70 + 50 * np.sin(columns / 30)) < 8)
    table, expected = by_blocks(image, (64, 64)).objects().table, gpuseg.segment(image).objects().table
    assert len(table["label"]) == 1
    for name, column in expected.items():
        np.testing.assert_allclose(table[name], column, rtol=0.01, err_msg=name)


def test_a_box_channels_and_another_image():
    grey = photographed(ball((200, 300), (120, 200), 25))
    image = np.stack([grey, 5 - 2 * grey], -1)
    objects = by_blocks(image, (40, 40, 1), box=(85, 165, 155, 235), spacing=(2, 2)).objects()
    labels, other = objects.labels.compute(), np.random.default_rng(0).random(grey.shape)
    assert_like_regionprops(objects.table, labels, image, (2, 2))
    for given in other, da.from_array(other, 33):
        assert_like_regionprops(objects.measure(given), labels, other, (2, 2))


def test_no_objects():
    objects = gpuseg.segment(da.zeros((90, 90), chunks=30)).objects()
    assert len(objects) == len(objects.table["intensity_mean"]) == 0
    assert not objects.labels.any().compute()
