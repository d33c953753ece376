"""Launches of objects.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array, Shapes
from .family import Family


class ObjectKernels(Family):
    def climb(self, relief: Array, mask: Array, spacing: Sequence[float]) -> tuple[Array, Array]:
        roots, is_root = self._empty(mask, mask.shape, np.int64), self._empty(mask, mask.shape, np.bool_)
        self.launch("step_uphill", relief, mask, roots, is_root, mask.shape, spacing, threads=mask.size)
        self.launch("point_at_summits", roots, mask.size, threads=mask.size)
        return roots, is_root

    def passes(self, numbers: Array, relief: Array, room: int) -> Array:
        if room & (room - 1):
            raise ValueError(f"room must be a power of two, not {room}")
        table = self._zeros(numbers, (2, room + 1), np.int64)
        self.launch("find_passes", numbers, relief, table, numbers.shape, room, threads=numbers.size)
        with self.device_of(numbers):
            return table.take(table[0].argsort(), 1)  # Their places depend on the order of the threads.

    def object_shapes(self, numbers: Array, count: int, weights: Sequence[int] | None, margin: int) -> Array:
        shapes = self._zeros(numbers, (count, sum(Shapes.widths(numbers.ndim))), np.int64)
        on_device = weights and self._upload(numbers, weights, np.int64)
        self.launch(
            "add_shapes", numbers, on_device, shapes, numbers.shape, count, margin, threads=numbers.size
        )
        return shapes

    def object_intensities(self, numbers: Array, count: int, raw: Array) -> Array:
        size, rows = numbers.size, len(raw) * count
        ranges, totals = self._empty(raw, (rows, 2), np.int64), self._zeros(raw, (rows, 2), np.int64)
        with self.device_of(raw):
            ranges[...] = np.iinfo(np.int64).max
        settings, one = (size, count, len(raw)), 2.0 ** (62 - size.bit_length())
        self.launch("find_ranges", numbers, raw, ranges, *settings, threads=size)
        self.launch("add_intensities", numbers, raw, ranges, totals, *settings, one, threads=size)
        return self._map("read_intensities", (ranges, totals), (len(raw), count, 4), np.float64, rows, one)
