"""Launches of forces.cu."""

from collections.abc import Sequence

from ..numpy.forces import SAMPLED_PAIRS
from ..protocol import Array, Force
from .family import Family, values_and_bins


class ForceKernels(Family):
    def force_noise(
        self,
        force: Force,
        mask: Array,
        labels: Array,
        moments: Array,
        factors: Sequence[int],
        floor: float,
        least: float,
        stray: float,
    ) -> Array:
        sampled = [
            max(2 * min(length // (2 * factor), SAMPLED_PAIRS[mask.ndim]), 1)
            for length, factor in zip(mask.shape, factors, strict=True)
        ]
        values, bins = values_and_bins(force)
        noise, means = self._empty(mask, (1,)), self._empty(mask, sampled)
        differences = self._empty(mask, (mask.ndim, -(-means.size // 2)))
        arrays = values, bins, mask, labels, moments, noise, means, differences, self._scratch(mask)
        settings = values.size, mask.shape, factors, sampled, floor, least, stray
        self.launch("force_noise", *arrays, *settings, threads=means.size)
        return noise
