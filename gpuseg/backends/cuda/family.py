"""What every family of kernels needs in order to prepare its launches."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..per_image import PerImage
from ..protocol import Array, Force, HostArray, Lookup
from .launcher import Launch, block_count

RUN = 4  # As in streams.cuh.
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


def streaming_threads(pixels: int) -> int:
    return -(-pixels // RUN)


def row_count(host: HostArray) -> int:
    """The length of one image's host array."""
    return host.shape[1 if isinstance(host, PerImage) else 0]


def values_and_bins(force: Force) -> tuple[Array, Array | None]:
    """A force as kernels take it. See `Force` in grids.cuh."""
    return force if isinstance(force, Lookup) else (force, None)


class Family:
    """Holds the launcher, and makes new arrays on the device of the array they are to go `beside`."""

    def __init__(self, launch: Launch) -> None:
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

    def _scratch(self, beside: Array) -> Array:
        return self.launch.scratch(beside.device.id)

    def _setting(self, beside: Array, value: float | PerImage) -> tuple[float, Array | None]:
        """The two arguments for a number that may differ between images. See `select_setting`."""
        return (0, self._upload(beside, value, np.float64)) if isinstance(value, PerImage) else (value, None)

    def _map(
        self, kernel: str, inputs: Sequence[Array], shape: Sequence[int], dtype: DTypeLike, *settings: Any
    ) -> Array:
        """Launch ``kernel(*inputs, result, *settings)`` with a thread for each element of a new result."""
        result = self._empty(inputs[0], shape, dtype)
        self.launch(kernel, *inputs, result, *settings, threads=result.size)
        return result

    def _stream(
        self, kernel: str, inputs: Sequence[Array], shape: Sequence[int], dtype: DTypeLike, *settings: Any
    ) -> Array:
        """As `_map`, for a kernel that loops by streams.cuh."""
        result = self._empty(inputs[0], shape, dtype)
        self.launch(kernel, *inputs, result, *settings, threads=streaming_threads(result.size))
        return result

    def _reduce(
        self,
        kernel: str,
        inputs: Sequence[Array],
        shape: Sequence[int],
        *settings: Any,
        terms: int,
        items: int,
    ) -> Array:
        """Launch ``kernel(*inputs, result, room, scratch, *settings)``, with room for its `Partials`."""
        beside, threads = inputs[0], reducing_threads(items)
        result = self._empty(beside, shape, np.float64)
        room = self._empty(beside, (terms, block_count(threads)), np.float64)
        self.launch(kernel, *inputs, result, room, self._scratch(beside), *settings, threads=threads)
        return result
