"""Launches of densities.cu, and of the histograms in each processor's sums.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array, Counted, HostArray, Smoothing, SpeedRule, Speeds, cell_shape
from .family import Family, reducing_threads

MAX_BINS = 256  # As in densities.cuh.
WARP = 32  # As in gpu/threads.cuh.


class DensityKernels(Family):
    def quantise(self, values: Array, low: float, high: float, count: int) -> Array:
        scale = low, count / (high - low)
        return self._stream(
            "quantise", (values,), values.shape, np.uint8, values.size, *scale, _bin_count(count)
        )

    def nearest_word(self, stack: Array, codebook: HostArray) -> Array:
        inputs = stack, self._upload(stack, np.column_stack([codebook, np.square(codebook).sum(1) / 2]))
        settings = stack.size // len(stack), _bin_count(len(codebook)), len(stack)
        return self._map("nearest_word", inputs, stack.shape[1:], np.uint8, *settings)

    def histograms(
        self, bins: Array, mask: Array, labels: Array, count: int, earlier: Counted | None = None
    ) -> Array:
        settings, threads = (mask.shape, _bin_count(count)), reducing_threads(mask.size)
        if earlier is not None:
            arrays = earlier.histograms, bins, mask, earlier.mask, labels
            self.launch("update_histograms", *arrays, *settings, threads=threads)
            return earlier.histograms
        totals = self._empty(bins, (2, 2, count), np.int64)
        self.launch("histograms", bins, mask, labels, totals, self._scratch(bins), *settings, threads=threads)
        return totals

    def block_histograms(self, bins: Array, labels: Array, factors: Sequence[int], count: int) -> Array:
        shape, settings = (_bin_count(count), *cell_shape(bins.shape, factors)), (bins.shape, factors, count)
        return self._pool("block_histograms", (bins, labels), shape, np.float32, *settings, pixels=bins.size)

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
        arrays = histograms, distances, kernel, *speeds, self._scratch(histograms)
        self.launch("speeds", *arrays, *settings, threads=self._threads_for_phases(count * WARP))
        return speeds


def _bin_count(count: int) -> int:
    """More bins would overrun the kernels' shared memory."""
    if not 1 <= count <= MAX_BINS:
        raise ValueError(f"There must be 1 to {MAX_BINS} bins, not {count}")
    return count
