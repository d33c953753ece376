"""Launches of images.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array, HostArray
from .family import Family, Lines, row_count, streaming_threads
from .launcher import THREADS

SHORTEST_SEGMENT = 32
BOX_ROOM = 6144  # As in boxes.cu.
LARGEST_BUNDLE = 32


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
        size, rows = stack.size // len(stack), row_count(matrix)
        weights = self._upload(stack, matrix), self._upload(stack, offset)
        mixed = self._empty(stack, (rows, *stack.shape[1:]))
        self.launch("mix", stack, *weights, mixed, size, rows, len(stack), threads=size)
        return mixed

    def correlate(self, stack: Array, taps: HostArray, axis: int) -> Array:
        inputs = stack, self._upload(stack, taps)
        return self._map(
            "correlate", inputs, stack.shape, np.float32, Lines.along(stack.shape, 1 + axis), row_count(taps)
        )

    def box_filter(self, stack: Array, radii: Sequence[int], passes: int) -> Array:
        for axis, radius in enumerate(radii):
            lines = Lines.along(stack.shape, 1 + axis)
            if radius:
                passes_along = (
                    self._box_in_shared_memory if lines.length < BOX_ROOM else self._box_pass_by_pass
                )
                stack = passes_along(stack, lines, radius, passes)
        return stack

    def _box_in_shared_memory(self, stack: Array, lines: Lines, radius: int, passes: int) -> Array:
        # The kernel pads a bundle to an odd number of lines.
        bundle = min((BOX_ROOM // lines.length - 1) | 1, LARGEST_BUNDLE)
        segment = -(-lines.length // (THREADS // bundle))
        means, blocks = self._empty(stack, stack.shape), -(-lines.outer * lines.inner // bundle)
        self.launch(
            "box_passes", stack, means, lines, radius, passes, bundle, segment, threads=blocks * THREADS
        )
        return means

    def _box_pass_by_pass(self, stack: Array, lines: Lines, radius: int, passes: int) -> Array:
        # With a segment as long as the box, the cost of a pixel does not grow with the radius.
        segment = max(SHORTEST_SEGMENT, 2 * radius)
        threads = lines.outer * lines.inner * -(-lines.length // segment)
        for _ in range(passes):
            means = self._empty(stack, stack.shape)
            self.launch("box_pass", stack, means, lines, radius, segment, threads=threads)
            stack = means
        return stack
