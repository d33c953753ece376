"""Launches of gpu/distances.cu."""

from collections.abc import Sequence

import numpy as np

from ..compiled.family import Family, Lines
from ..protocol import Array
from .launcher import THREADS

PIXELS_IN_A_BUNDLE = 2048


class DistanceKernels(Family):
    def _squared_distances(self, mask: Array, spacing: Sequence[float], outside: bool) -> Array:
        squared = self._empty(mask, mask.shape)
        for axis, step in enumerate(spacing):
            lines = Lines.along(mask.shape, axis)
            bundle = max(PIXELS_IN_A_BUNDLE // lines.length, 1)
            threads = -(-lines.outer * lines.inner // bundle) * THREADS
            room = self._block_count(threads), bundle, lines.length
            arrays = mask, squared, self._empty(mask, room), self._empty(mask, room, np.int32)
            self.launch("spread_distances", *arrays, lines, step, bundle, axis == 0, outside, threads=threads)
        return squared
