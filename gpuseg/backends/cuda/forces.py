"""Launches of forces.cu."""

import math
from collections.abc import Sequence

import numpy as np

from ..numpy.forces import SAMPLED_BLOCKS
from ..protocol import Array
from .family import Family, cell_shape, reducing_threads
from .launcher import THREADS


class ForceKernels(Family):
    def moments(self, stack: Array, mask: Array, labels: Array) -> Array:
        order, threads = 1 + len(stack), reducing_threads(mask.size)
        moments = self._empty(stack, (2, order, order), np.float64)
        partials = self._partials(stack, moments.size, threads)
        self.launch("partial_moments", stack, mask, labels, partials, mask.size, order, threads=threads)
        self.launch(
            "finish_moments", partials, moments, order, partials.shape[1], threads=moments.size * THREADS
        )
        return moments

    def force_noise(
        self, force: Array, mask: Array, labels: Array, moments: Array, factors: Sequence[int], floor: float
    ) -> Array:
        samples = min(math.prod(cell_shape(mask.shape, factors)), SAMPLED_BLOCKS)
        differences = self._empty(force, (mask.ndim, samples))
        arrays = force, mask, labels, moments, differences
        self.launch("sample_differences", *arrays, mask.shape, factors, samples, threads=samples)
        settings = differences.size, math.prod(factors), floor
        return self._map("finish_noise", (differences, moments), (1,), np.float32, *settings)

    def bias_force(self, force: Array, prior: Array | None, mask: Array, inertia: float) -> Array:
        return self._map("bias_force", (force, prior, mask), force.shape, np.float32, force.size, inertia)
