"""Launches of forces.cu."""

import math
from collections.abc import Sequence

import numpy as np

from ..numpy.forces import SAMPLED_PAIRS
from ..protocol import Array, Force
from .family import Family, reducing_threads, values_and_bins

MOST_CHANNELS_IN_REGISTERS = 3  # As in forces.cu.
MOST_TERM_THREADS = 1 << 17  # One block adds up the sums of all of them.


class ForceKernels(Family):
    def moments(self, stack: Array, mask: Array | None, labels: Array) -> Array:
        channels, size = len(stack), labels.size
        inputs, shape, terms = (
            (stack, mask, labels),
            (2, 1 + channels, 1 + channels),
            math.comb(channels + 2, 2),
        )
        if channels <= MOST_CHANNELS_IN_REGISTERS:
            return self._reduce(
                "moments_by_pixel", inputs, shape, size, channels, terms=2 * terms, items=size
            )
        parts = min(reducing_threads(size), max(MOST_TERM_THREADS // terms, 1))
        moments, room = (
            self._empty(stack, shape, np.float64),
            self._empty(stack, (2 * terms, parts), np.float64),
        )
        arrays = *inputs, moments, room, self._scratch(stack)
        self.launch("moments_by_term", *arrays, size, channels, parts, threads=terms * parts)
        return moments

    def force_noise(
        self,
        force: Force,
        mask: Array,
        labels: Array,
        moments: Array,
        factors: Sequence[int],
        floor: float,
        least: float,
    ) -> Array:
        sampled = [
            max(2 * min(length // (2 * factor), SAMPLED_PAIRS[mask.ndim]), 1)
            for length, factor in zip(mask.shape, factors, strict=True)
        ]
        values, bins = values_and_bins(force)
        noise, differences = (
            self._empty(mask, (1,)),
            self._empty(mask, (mask.ndim, -(-math.prod(sampled) // 2))),
        )
        arrays = values, bins, mask, labels, moments, noise, differences, self._scratch(mask)
        settings = values.size, mask.shape, factors, sampled, floor, least
        self.launch("force_noise", *arrays, *settings, threads=differences.size)
        return noise

    def bias_force(self, force: Array, prior: Array | None, mask: Array, inertia: float) -> Array:
        return self._stream("bias_force", (force, prior, mask), force.shape, np.float32, force.size, inertia)
