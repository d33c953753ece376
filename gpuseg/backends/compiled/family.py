"""What every family of kernels needs in order to prepare its launches."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..protocol import Array, Force, Lookup

RUN = 4  # As in gpu/streams.cuh.
SCRATCH_LENGTH = 1025  # As in reductions.cuh.
ONE_BLOCK = 1
"""The count of threads that launches a single block."""
PIXELS_PER_REDUCING_THREAD = 16  # So that adding up costs more than merging the threads' sums.


class Lines(NamedTuple):
    """An array seen as three axes, for work along the middle one. As in shape.cuh."""

    outer: int
    length: int
    inner: int

    @classmethod
    def along(cls, shape: Sequence[int], axis: int) -> "Lines":
        return cls(math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :]))


def reducing_threads(pixels: int) -> int:
    return -(-pixels // PIXELS_PER_REDUCING_THREAD)


def streaming_threads(pixels: int) -> int:
    return -(-pixels // RUN)


def moment_layout(channels: int) -> tuple[tuple[int, int, int], int]:
    """The shape of both sides' moments, and how many distinct terms one side has."""
    return (2, 1 + channels, 1 + channels), math.comb(channels + 2, 2)


def values_and_bins(force: Force) -> tuple[Array, Array | None]:
    """A force as kernels take it. See `Force` in grids.cuh."""
    return force if isinstance(force, Lookup) else (force, None)


class Launch(Protocol):
    """Runs the kernel of that name, for which one image has work for so many `threads`."""

    def __call__(self, name: str, *arguments: Any, threads: int) -> None: ...


class Family(ABC):
    """A backend supplies the launcher, and new arrays on the device of the array they are to go `beside`."""

    launch: Launch

    @abstractmethod
    def device_of(self, array: Any) -> AbstractContextManager[Any]: ...

    @abstractmethod
    def _empty(self, beside: Array, shape: Sequence[int], dtype: DTypeLike = np.float32) -> Array: ...

    @abstractmethod
    def _zeros(self, beside: Array, shape: Sequence[int], dtype: DTypeLike) -> Array: ...

    @abstractmethod
    def _upload(self, beside: Array, host: ArrayLike, dtype: DTypeLike = np.float32) -> Array: ...

    @abstractmethod
    def _scratch(self, beside: Array) -> Array:
        """`SCRATCH_LENGTH` integers that reductions share, zero before and after every kernel."""

    @abstractmethod
    def _block_count(self, threads: int) -> int:
        """How many blocks are launched for so many threads."""

    @abstractmethod
    def _threads_for_phases(self, threads: int) -> int:
        """What to launch a kernel of phases.cuh with, if its widest phase has work for so many."""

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

    def _pool(
        self,
        kernel: str,
        inputs: Sequence[Array],
        shape: Sequence[int],
        dtype: DTypeLike,
        *settings: Any,
        pixels: int,
    ) -> Array:
        """As `_map`, for a kernel that loops by cells.cuh, where several threads share a large cell."""
        result = self._empty(inputs[0], shape, dtype)
        self.launch(kernel, *inputs, result, *settings, threads=max(result.size, reducing_threads(pixels)))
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
        room = self._empty(beside, (terms, self._block_count(threads)), np.float64)
        self.launch(kernel, *inputs, result, room, self._scratch(beside), *settings, threads=threads)
        return result
