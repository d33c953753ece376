"""Launches of images.cu."""

import numpy as np

from ..protocol import Array, HostArray, Ranges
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

    def mix(self, stack: Array, matrix: HostArray, offset: HostArray, ranges: Ranges | None = None) -> Array:
        size, rows = stack.size // len(stack), len(matrix)
        labels = ranges and ranges.labels
        ends = ranges and self._upload(stack, np.column_stack([ranges.low, ranges.high]), np.float64)
        weights, mixed = (
            self._upload(stack, np.column_stack([matrix, offset])),
            self._empty(stack, (rows, *stack.shape[1:])),
        )
        self.launch(
            "mix",
            stack,
            labels,
            ends,
            weights,
            mixed,
            size,
            rows,
            len(stack),
            threads=streaming_threads(size),
        )
        return mixed

    def correlate(self, stack: Array, taps: HostArray, axis: int) -> Array:
        inputs = stack, self._upload(stack, taps)
        return self._map(
            "correlate", inputs, stack.shape, np.float32, Lines.along(stack.shape, 1 + axis), len(taps)
        )
