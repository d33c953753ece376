"""Large arrays from recycled memory. Touching a fresh page costs more than most kernels spend on it."""

import math
import weakref
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from ..protocol import HostArray

LEAST_RECYCLED_BYTES = 1 << 18
MOST_IDLE_BYTES = 72 << 20


class Recycler:
    """Keeps the blocks of the arrays that died last.

    There is no lock, which a finaliser or a fork could deadlock on: whoever pops a block owns it.
    """

    def __init__(self) -> None:
        self._idle: dict[int, HostArray] = {}

    def empty(self, shape: Sequence[int], dtype: DTypeLike) -> HostArray:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if not LEAST_RECYCLED_BYTES <= size <= MOST_IDLE_BYTES:
            return np.empty(shape, dtype)
        block = self._take(_rounded_up(size))
        # NumPy does not look through a memoryview for an owner, so every view keeps the lease alive.
        lease = np.frombuffer(block.data, dtype, math.prod(shape))
        weakref.finalize(lease, self._give_back, block)
        return lease.reshape(shape)

    def _take(self, size: int) -> HostArray:
        for key, block in reversed(self._idle.copy().items()):
            if block.size == size and self._idle.pop(key, None) is block:
                return block
        return np.empty(size, np.uint8)

    def _give_back(self, returned: HostArray) -> None:
        self._idle[id(returned)] = returned
        while sum(map(len, (idle := self._idle.copy()).values())) > MOST_IDLE_BYTES:
            self._idle.pop(next(iter(idle)), None)


def _rounded_up(size: int) -> int:
    """By at most a sixteenth, so that arrays of nearly one size share their blocks."""
    step = 1 << (size.bit_length() - 5)
    return -(-size // step) * step
