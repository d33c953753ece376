"""Launches of starts.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import OCTAVE_BINS, OCTAVES, Array, cell_shape
from .family import Family, reducing_threads


class StartKernels(Family):
    def slopes(self, values: Array, labels: Array, spacing: Sequence[float]) -> Array:
        return self._map("slopes", (values, labels), values.shape, np.float32, values.shape, spacing)

    def float_histogram(self, values: Array, labels: Array) -> Array:
        counts = self._empty(values, (2 * OCTAVES * OCTAVE_BINS,), np.int64)
        arrays = values, labels, counts, self._scratch(values)
        self.launch("float_histogram", *arrays, values.size, threads=reducing_threads(values.size))
        return counts

    def edge_sums(
        self, values: Array, slopes: Array, labels: Array, factors: Sequence[int], least: float, floor: float
    ) -> Array:
        sums = self._empty(values, (2, *cell_shape(values.shape, factors)))
        settings = values.shape, factors, least, floor
        self.launch("edge_sums", values, slopes, labels, sums, *settings, threads=sums.size // 2)
        return sums

    def blend(self, first: Array, second: Array, share: float) -> Array:
        return self._stream("blend", (first, second), first.shape, np.float32, first.size, share)

    def longest_pixel(self, stack: Array) -> Array:
        channels, size = len(stack), stack.size // len(stack)
        return self._reduce("longest_pixel", (stack,), (channels,), size, channels, terms=2, items=size)

    def above_local_mean(self, values: Array, sums: Array, factors: Sequence[int]) -> Array:
        return self._stream("above_local_mean", (values, sums), values.shape, np.bool_, values.shape, factors)

    def away_from_border(self, mask: Array, labels: Array) -> Array:
        lines = sum(mask.size // length for length in mask.shape)
        lead = self._reduce("border_lead", (mask, labels), (1,), mask.shape, terms=1, items=lines)
        return self._stream("away_from_border", (mask, labels, lead), mask.shape, np.bool_, mask.size)
