"""Launches of densities.cu, and of the histograms in each processor's sums.cu."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import Array, HostArray, Smoothing, SpeedRule, Speeds, cell_shape
from .family import ONE_BLOCK, Family, reducing_threads

MAX_BINS = 256  # As in densities.cuh.


class DensityKernels(Family):
    def quantise(self, values: Array, low: float, high: float, count: int) -> Array:
        scale = low, count / (high - low)
        return self._stream(
            "quantise", (values,), values.shape, np.uint8, values.size, *scale, _bin_count(count)
        )

    def nearest_word(self, stack: Array, codebook: HostArray) -> Array:
        inputs = stack, self._upload(stack, codebook)
        settings = stack.size // len(stack), _bin_count(len(codebook)), len(stack)
        return self._map("nearest_word", inputs, stack.shape[1:], np.uint8, *settings)

    def histograms(self, bins: Array, mask: Array, labels: Array, count: int) -> Array:
        totals = self._empty(bins, (2, 2, _bin_count(count)), np.int64)
        arrays = bins, mask, labels, totals, self._scratch(bins)
        self.launch("histograms", *arrays, mask.shape, count, threads=reducing_threads(mask.size))
        return totals

    def update_histograms(
        self, histograms: Array, bins: Array, mask: Array, previous: Array, labels: Array
    ) -> None:
        arrays, count = (histograms, bins, mask, previous, labels), _bin_count(histograms.shape[-1])
        self.launch("update_histograms", *arrays, mask.shape, count, threads=reducing_threads(mask.size))

    def block_histograms(self, bins: Array, labels: Array, factors: Sequence[int], count: int) -> Array:
        cells = cell_shape(bins.shape, factors)
        totals = self._empty(bins, (_bin_count(count), *cells), np.float32)
        self.launch(
            "block_histograms", bins, labels, totals, bins.shape, factors, count, threads=math.prod(cells)
        )
        return totals

    def speeds(self, histograms: Array, distances: Array, smoothing: Smoothing, rule: SpeedRule) -> Speeds:
        count = _bin_count(len(distances))
        kernel = self._empty(histograms, (count, count), np.float64)
        speeds = Speeds(
            table=self._empty(histograms, (count,)),
            densities=self._empty(histograms, (2, count), np.float64),
            moments=self._empty(histograms, (2, 2, 2), np.float64),
        )
        widths = smoothing.width, smoothing.tail_width
        settings = count, *widths, smoothing.exponent, smoothing.tail, smoothing.boundary_weight, *rule
        self.launch("speeds", histograms, distances, kernel, *speeds, *settings, threads=ONE_BLOCK)
        return speeds


def _bin_count(count: int) -> int:
    """More bins would overrun the kernels' shared memory."""
    if not 1 <= count <= MAX_BINS:
        raise ValueError(f"There must be 1 to {MAX_BINS} bins, not {count}")
    return count
