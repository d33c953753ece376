"""Launches of windows.cu."""

import math
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ..protocol import Array, cell_shape
from .family import Family
from .gaussians import gaussian_length

MAX_CHANNELS = 1024  # As in windows.cu.


class WindowKernels(Family):
    def side_sums(
        self, image: Array, mask: Array, labels: Array, factors: Sequence[int], order: int
    ) -> Array:
        terms = math.comb(len(image) + order, order)
        sums = self._empty(image, (2 * terms, *cell_shape(mask.shape, factors)))
        settings = mask.shape, factors, len(image), terms
        self.launch("side_sums", image, mask, labels, sums, *settings, threads=sums.size // 2)
        return sums

    def local_mean_force(
        self,
        image: Array,
        sums: Array,
        moments: Array,
        factors: Sequence[int],
        shrinkage: float,
        threshold: float,
    ) -> Array:
        channels, shape = _channel_count(image), image.shape[1:]
        inputs = image, sums, moments
        return self._map(
            "local_mean_force", inputs, shape, np.float32, shape, factors, channels, shrinkage, threshold
        )

    def local_log_ratio(
        self,
        image: Array,
        sums: Array,
        moments: Array,
        factors: Sequence[int],
        shrinkage: float,
        ridge: float,
    ) -> Array:
        channels, shape = _channel_count(image), image.shape[1:]
        cells = sums.size // len(sums)
        pairs = self._empty(image, (cells, 2, gaussian_length(channels)), np.float64)
        self.launch("fit_windows", sums, moments, pairs, cells, channels, shrinkage, ridge, threads=cells)
        inputs = image, pairs, moments
        return self._map("local_log_ratio", inputs, shape, np.float32, shape, factors, channels)

    def boundary_levels(
        self, image: Array, mask: Array, labels: Array, factors: Sequence[int], noise: float
    ) -> Array:
        shape, levels = mask.shape, self._empty(mask, mask.shape)
        covers, *parts = (self._empty(mask, shape, np.uint8) for _ in range(3))
        self.launch("find_rim", mask, labels, covers, *parts, levels, shape, threads=mask.size)
        sums = (
            self.box_filter(self.side_sums(image, mask, part, factors, 1), [1] * mask.ndim, 1)
            for part in parts
        )
        settings = shape, factors, len(image), noise
        self.launch("level_rim", image, labels, covers, *sums, levels, *settings, threads=mask.size)
        return levels

    @abstractmethod
    def box_filter(self, stack: Array, radii: Sequence[int], passes: int) -> Array: ...


def _channel_count(image: Array) -> int:
    """More channels would overrun the kernels' shared memory."""
    if len(image) > MAX_CHANNELS:
        raise ValueError(f"Window forces take at most {MAX_CHANNELS} channels, not {len(image)}")
    return len(image)
