"""Launches of the moments in gpu/sums.cu."""

import numpy as np

from ..compiled.family import Family, moment_layout, reducing_threads
from ..protocol import Array

MOST_CHANNELS_IN_REGISTERS = 3  # As in gpu/sums.cu.
MOST_TERM_THREADS = 1 << 17  # Enough to fill a GPU.


class MomentKernels(Family):
    def moments(self, stack: Array, mask: Array | None, labels: Array) -> Array:
        channels, size = len(stack), labels.size
        inputs, (shape, terms) = (stack, mask, labels), moment_layout(channels)
        if channels <= MOST_CHANNELS_IN_REGISTERS:
            kernel = "moments_of_grey" if channels == 1 else "moments_by_pixel"
            return self._reduce(kernel, inputs, shape, size, channels, terms=2 * terms, items=size)
        parts = min(reducing_threads(size), max(MOST_TERM_THREADS // terms, 1))
        moments, room = (
            self._empty(stack, shape, np.float64),
            self._empty(stack, (2 * terms, parts), np.float64),
        )
        arrays = *inputs, moments, room, self._scratch(stack)
        self.launch("moments_by_term", *arrays, size, channels, parts, threads=terms * parts)
        return moments
