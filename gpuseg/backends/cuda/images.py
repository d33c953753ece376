"""Launches of images.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array, HostArray
from .family import Family, Lines, reducing_threads
from .launcher import THREADS

SHORTEST_SEGMENT = 32


class ImageKernels(Family):
    def supported_extremes(self, raw: Array, labels: Array) -> Array:
        threads = reducing_threads(labels.size)
        partials = self._partials(raw, 2 * len(raw), threads)
        self.launch("partial_extremes", raw, labels, partials, labels.shape, len(raw), threads=threads)
        extremes = self._empty(raw, (len(raw), 2), np.float64)
        self.launch("finish_extremes", partials, extremes, *partials.shape, threads=extremes.size * THREADS)
        return extremes

    def rescale(self, raw: Array, labels: Array, low: Sequence[float], high: Sequence[float]) -> Array:
        bounds = self._upload(raw, [low, high], np.float64)
        scaled = self._empty(raw, raw.shape)
        self.launch("rescale", raw, labels, bounds, scaled, labels.size, len(raw), threads=labels.size)
        return scaled

    def mix(self, stack: Array, matrix: HostArray, offset: HostArray) -> Array:
        size = stack.size // len(stack)
        weights = self._upload(stack, matrix), self._upload(stack, offset)
        mixed = self._empty(stack, (len(matrix), *stack.shape[1:]))
        self.launch("mix", stack, *weights, mixed, size, len(matrix), len(stack), threads=size)
        return mixed

    def correlate(self, stack: Array, taps: HostArray, axis: int) -> Array:
        inputs = stack, self._upload(stack, taps)
        return self._map(
            "correlate", inputs, stack.shape, np.float32, Lines.along(stack.shape, 1 + axis), len(taps)
        )

    def box_filter(self, stack: Array, radii: Sequence[int], passes: int) -> Array:
        for axis, radius in enumerate(radii):
            lines = Lines.along(stack.shape, 1 + axis)
            # With a segment as long as the box, the cost of a pixel does not grow with the radius.
            segment = max(SHORTEST_SEGMENT, 2 * radius)
            threads = lines.outer * lines.inner * -(-lines.length // segment)
            for _ in range(passes):
                means = self._empty(stack, stack.shape)
                self.launch("box_pass", stack, means, lines, radius, segment, threads=threads)
                stack = means
        return stack
