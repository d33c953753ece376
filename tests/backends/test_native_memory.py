"""Memory is recycled once nothing can see it, and only so much is kept."""

import tracemalloc

import numpy as np

from gpuseg.backends.native.memory import LEAST_RECYCLED_BYTES, MOST_IDLE_BYTES, Recycler

SHAPE = (2, LEAST_RECYCLED_BYTES)


def test_block_is_reused_only_after_its_last_view_has_gone():
    memory = Recycler()
    array = memory.empty(SHAPE, np.uint8)
    address, view = array.ctypes.data, array[1:].T.view(bool)
    del array
    other = memory.empty(SHAPE, np.uint8)
    assert not np.shares_memory(view, other)
    del view
    assert memory.empty(SHAPE, np.int8).ctypes.data == address


def test_idle_memory_is_bounded():
    memory, size = Recycler(), MOST_IDLE_BYTES // 4
    tracemalloc.start()
    try:
        arrays = [memory.empty((size,), np.uint8) for _ in range(6)]
        arrays.clear()
        assert tracemalloc.get_traced_memory()[0] // size == 4
    finally:
        tracemalloc.stop()
