"""Launches of images.cu."""

import numpy as np

from ..protocol import Array, HostArray
from .family import Family, Lines, streaming_threads


class ImageKernels(Family):
    def ignore_non_finite(self, raw: Array, labels: Array) -> Array:
        size = labels.size
        return self._reduce("ignore_non_finite", (raw, labels), (1,), size, len(raw), terms=1, items=size)

    def gather(self, raw: Array, labels: Array, positions: Array) -> Array:
        count = len(positions)
        gathered = self._empty(raw, (1 + labels.ndim, len(raw), count), np.float64)
        if count:
            self.launch(
                "gather", raw, labels, positions, gathered, labels.shape, len(raw), count, threads=count
            )
        return gathered

    def supported_extremes(self, raw: Array, labels: Array) -> Array:
        shape, settings = (len(raw), 2), (labels.shape, len(raw))
        return self._reduce(
            "supported_extremes", (raw, labels), shape, *settings, terms=2 * len(raw), items=labels.size
        )

    def rescale(self, raw: Array, labels: Array, low: HostArray, high: HostArray) -> Array:
        bounds = self._upload(raw, low, np.float64), self._upload(raw, high, np.float64)
        scaled, size = self._empty(raw, raw.shape), labels.size
        self.launch("rescale", raw, labels, *bounds, scaled, size, len(raw), threads=streaming_threads(size))
        return scaled

    def mix(self, stack: Array, matrix: HostArray, offset: HostArray) -> Array:
        size, rows = stack.size // len(stack), len(matrix)
        weights = self._upload(stack, matrix), self._upload(stack, offset)
        mixed = self._empty(stack, (rows, *stack.shape[1:]))
        self.launch("mix", stack, *weights, mixed, size, rows, len(stack), threads=streaming_threads(size))
        return mixed

    def correlate(self, stack: Array, taps: HostArray, axis: int) -> Array:
        inputs = stack, self._upload(stack, taps)
        return self._map(
            "correlate", inputs, stack.shape, np.float32, Lines.along(stack.shape, 1 + axis), len(taps)
        )
