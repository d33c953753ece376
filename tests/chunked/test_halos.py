"""How often chunks are read, and how many are held."""

from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

import gpuseg
from tests.chunked.scenes import noise

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

from dask.callbacks import Callback  # noqa: E402
from dask.highlevelgraph import HighLevelGraph  # noqa: E402

from gpuseg.chunked.halos import map_with_halo  # noqa: E402


def in_block(function):
    return lambda place, *windows: function(*windows)[place.core]


def counting(image, side):
    reads = []

    def read(block, block_id=None):
        reads.append(block_id)
        return block

    return da.from_array(image, side).map_blocks(read, meta=image), reads


@pytest.mark.parametrize(("shape", "block"), [((95, 83), (8, 9)), ((30, 9, 23), (3, 9, 4))])
@pytest.mark.parametrize("halo", [2, 5])
def test_a_filter_by_blocks_is_the_filter_of_the_whole(shape, block, halo):
    def widest(values):
        return ndimage.maximum_filter(values, 2 * halo + 1)

    image = noise(shape)
    lazy = da.from_array(image, 7).rechunk(block) + 1
    found = map_with_halo(in_block(widest), [lazy], block, (halo,) * len(shape), np.float32)
    np.testing.assert_array_equal(found, widest(image + 1))


def test_layers_may_have_channels_and_chunks_of_their_own():
    def brightest(colour, weights):
        return ndimage.maximum_filter(colour.max(axis=0) * weights, 5)

    colour, weights = noise((3, 70, 41)), noise((70, 41))
    layers = [da.from_array(colour, (2, (5, 0, 1, *[4] * 16), 41)), da.from_array(weights, (3, 5))]
    found = map_with_halo(in_block(brightest), layers, (4, 6), (2, 2), np.float32)
    np.testing.assert_array_equal(found, brightest(colour, weights))


def test_neighbouring_groups_read_apart_through_any_kind_of_task():
    values = noise((8, 32))
    image, reads = counting(values, 4)
    name = "as-tuples"
    tuples = {(name, *at): (np.negative, (image.name, *at)) for at in np.ndindex(image.numblocks)}
    negated = da.Array(HighLevelGraph.from_collections(name, tuples, [image]), name, image.chunks, meta=image)
    found = map_with_halo(in_block(np.negative), [negated[::-1]], (4, 4), (1, 1), np.float32).compute()
    np.testing.assert_array_equal(found, values[::-1])
    assert [Counter(reads)[0, column] for column in range(8)] == [1, 1, 1, 2, 2, 1, 1, 1]


@pytest.mark.parametrize("consume", [da.Array.compute, lambda result: result.sum().compute()])
def test_the_chunks_held_do_not_grow_with_the_image(consume):
    held = []

    def note(key, result, graph, state, worker):
        held.append(
            sum(value.size for value in state["cache"].values() if getattr(value, "dtype", None) == "f8")
        )

    image = da.random.default_rng(0).random((16 * 64,) * 2, chunks=64)
    signs = map_with_halo(in_block(np.signbit), [image], (64, 64), (2, 2), bool)
    with dask.config.set(scheduler="synchronous"), Callback(posttask=note):
        consume(signs)
    assert 4 < max(held) / 64**2 < 36  # Of 256 chunks. One group touches 36.


@pytest.mark.usefixtures("small_sample")
def test_the_image_is_read_a_bounded_number_of_times():
    image, reads = counting(gpuseg.datasets.noisy_object((640, 640))[0], 128)
    result = gpuseg.segment(image)
    assert max(Counter(reads).values()) == 2
    reads.clear()
    result.mask.compute()
    assert len(set(reads)) == 25
    assert len(reads) <= 2.25 * 25


def test_only_the_surroundings_of_a_box_are_read():
    image, reads = counting(gpuseg.datasets.noisy_object((640, 640))[0], 128)
    gpuseg.segment(image, box=(150, 150, 350, 350)).mask.compute()
    assert set(reads) == {(1, 1), (1, 2), (2, 1), (2, 2)}
