"""Launches of objects.cu."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import Array, Passes, Shapes
from .components import ComponentKernels

LARGEST = np.iinfo(np.int64).max


class ObjectKernels(ComponentKernels):
    def climb(self, relief: Array, mask: Array, spacing: Sequence[float]) -> tuple[Array, Array]:
        roots = self._map("step_uphill", (relief, mask), mask.shape, np.int64, mask.shape, spacing)
        self.launch("point_at_summits", roots, mask.size, threads=mask.size)
        return self._with_marks(roots)

    def passes(self, numbers: Array, relief: Array, room: int) -> Passes:
        if room & (room - 1):
            raise ValueError(f"room must be a power of two, not {room}")
        pairs, bits, overflowed = (self._zeros(numbers, (size,), np.int64) for size in (room, room, 1))
        arrays = numbers, relief, pairs, bits, overflowed
        self.launch("find_passes", *arrays, numbers.shape, room, threads=numbers.size)
        with self.device_of(numbers):
            order = pairs.argsort()  # Their places in the table depend on the order of the threads.
            return Passes(pairs[order], bits[order].astype(np.int32).view(np.float32), overflowed)

    def object_shapes(self, numbers: Array, count: int, weights: Sequence[int] | None, margin: int) -> Shapes:
        ndim = numbers.ndim
        shapes = Shapes(
            self._full(numbers, (count,), LARGEST),
            self._full(numbers, (count, ndim), LARGEST),
            self._zeros(numbers, (count, ndim), np.int64),
            self._zeros(numbers, (count, math.comb(ndim + 2, 2)), np.int64),
            self._zeros(numbers, (count,), np.int64),
        )
        on_device = weights and self._upload(numbers, weights, np.int64)
        settings = numbers.shape, count, margin
        self.launch("add_shapes", numbers, on_device, *shapes, *settings, threads=numbers.size)
        return shapes

    def object_intensities(self, numbers: Array, count: int, raw: Array) -> Array:
        size, rows = numbers.size, len(raw) * count
        ranges, totals = self._full(raw, (rows, 2), LARGEST), self._zeros(raw, (rows, 2), np.int64)
        settings, one = (size, count, len(raw)), 2.0 ** (62 - size.bit_length())
        self.launch("find_ranges", numbers, raw, ranges, *settings, threads=size)
        self.launch("add_intensities", numbers, raw, ranges, totals, *settings, one, threads=size)
        return self._map("read_intensities", (ranges, totals), (len(raw), count, 4), np.float64, rows, one)

    def _full(self, beside: Array, shape: Sequence[int], value: int) -> Array:
        array = self._empty(beside, shape, np.int64)
        with self.device_of(beside):
            array[...] = value
        return array
