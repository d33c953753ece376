"""Launches of densities.cu."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import Array, Densities, HostArray, Smoothing, SpeedRule
from .family import Family, cell_shape, reducing_threads
from .launcher import THREADS

MAX_BINS = 256  # As in densities.cuh.


class DensityKernels(Family):
    def quantise(self, values: Array, low: float, high: float, count: int) -> Array:
        settings = values.size, low, count / (high - low), _bin_count(count)
        return self._map("quantise", (values,), values.shape, np.uint8, *settings)

    def nearest_word(self, stack: Array, codebook: HostArray) -> Array:
        inputs = stack, self._upload(stack, codebook)
        settings = stack.size // len(stack), _bin_count(len(codebook)), len(stack)
        return self._map("nearest_word", inputs, stack.shape[1:], np.uint8, *settings)

    def histograms(self, bins: Array, mask: Array, labels: Array, count: int) -> Array:
        totals = self._zeros(bins, (2, 2, _bin_count(count)), np.int64)
        self.launch(
            "histograms", bins, mask, labels, totals, mask.shape, count, threads=reducing_threads(mask.size)
        )
        return totals

    def block_histograms(self, bins: Array, labels: Array, factors: Sequence[int], count: int) -> Array:
        cells = cell_shape(bins.shape, factors)
        totals = self._zeros(bins, (_bin_count(count), *cells), np.float32)
        self.launch(
            "block_histograms", bins, labels, totals, bins.shape, factors, count, threads=math.prod(cells)
        )
        return totals

    def densities(self, histograms: Array, distances: Array, smoothing: Smoothing) -> Densities:
        count = _bin_count(len(distances))
        fitted = Densities(
            values=self._empty(histograms, (2, count), np.float64),
            kernel=self._empty(histograms, (count, count), np.float64),
            areas=self._empty(histograms, (2,), np.float64),
        )
        self.launch("densities", histograms, distances, *fitted, count, *smoothing, threads=THREADS)
        return fitted

    def speed_table(self, densities: Densities, rule: SpeedRule) -> Array:
        count = _bin_count(len(densities.kernel))
        return self._map("speed_table", densities, (count,), np.float32, count, *rule)

    def look_up(self, table: Array, bins: Array) -> Array:
        return self._map("look_up", (table, bins), bins.shape, np.float32, bins.size, len(table))


def _bin_count(count: int) -> int:
    """More bins would overrun the kernels' shared memory."""
    if not 1 <= count <= MAX_BINS:
        raise ValueError(f"There must be 1 to {MAX_BINS} bins, not {count}")
    return count
