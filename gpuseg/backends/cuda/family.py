"""What every family of kernels needs in order to prepare its launches."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..protocol import Array
from .launcher import Launcher, block_count

PIXELS_PER_REDUCING_THREAD = 16  # So that adding up costs more than merging the threads' sums.


class Lines(NamedTuple):
    """An array seen as three axes, for work along the middle one. As in shape.cuh."""

    outer: int
    length: int
    inner: int

    @classmethod
    def along(cls, shape: Sequence[int], axis: int) -> "Lines":
        return cls(math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :]))


def cell_shape(shape: Sequence[int], factors: Sequence[int]) -> tuple[int, ...]:
    return tuple(-(-length // factor) for length, factor in zip(shape, factors, strict=True))


def reducing_threads(pixels: int) -> int:
    return -(-pixels // PIXELS_PER_REDUCING_THREAD)


class Family:
    """Holds the launcher, and makes new arrays on the device of the array they are to go `beside`."""

    def __init__(self, launch: Launcher) -> None:
        self.launch = launch

    def _empty(self, beside: Array, shape: Sequence[int], dtype: DTypeLike = np.float32) -> Array:
        with self.launch.driver.device(beside.device.id):
            return self.launch.xp.empty(tuple(shape), dtype)

    def _zeros(self, beside: Array, shape: Sequence[int], dtype: DTypeLike) -> Array:
        with self.launch.driver.device(beside.device.id):
            return self.launch.xp.zeros(tuple(shape), dtype)

    def _upload(self, beside: Array, host: ArrayLike, dtype: DTypeLike = np.float32) -> Array:
        with self.launch.driver.device(beside.device.id):
            return self.launch.xp.asarray(np.ascontiguousarray(host, dtype))

    def _partials(self, beside: Array, terms: int, threads: int) -> Array:
        """Room for each block's part of each term of a reduction. See reductions.cuh."""
        return self._empty(beside, (terms, block_count(threads)), np.float64)

    def _map(
        self, kernel: str, inputs: Sequence[Array], shape: Sequence[int], dtype: DTypeLike, *settings: Any
    ) -> Array:
        """Launch ``kernel(*inputs, result, *settings)`` with a thread for each element of a new result."""
        result = self._empty(inputs[0], shape, dtype)
        self.launch(kernel, *inputs, result, *settings, threads=result.size)
        return result
