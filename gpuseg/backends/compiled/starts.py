"""Launches of starts.cu."""

import numpy as np

from ..protocol import OCTAVE_BINS, OCTAVES, Array
from .family import Family, reducing_threads


class StartKernels(Family):
    def float_histogram(self, values: Array, labels: Array) -> Array:
        counts = self._empty(values, (2 * OCTAVES * OCTAVE_BINS,), np.int64)
        arrays = values, labels, counts, self._scratch(values)
        self.launch("float_histogram", *arrays, values.size, threads=reducing_threads(values.size))
        return counts

    def away_from_border(self, mask: Array, labels: Array) -> Array:
        lines = sum(mask.size // length for length in mask.shape)
        lead = self._reduce("border_lead", (mask, labels), (1,), mask.shape, terms=1, items=lines)
        return self._stream("away_from_border", (mask, labels, lead), mask.shape, np.bool_, mask.size)
