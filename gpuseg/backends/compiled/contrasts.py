"""Launches of contrasts.cu and lattices.cu."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import OCTAVE_BINS, OCTAVES, Array, Evenness, HostArray, cell_shape
from .family import Family, reducing_threads, streaming_threads


class ContrastKernels(Family):
    def despike(self, values: Array, labels: Array) -> Array:
        return self._map("despike", (values, labels), values.shape, np.float32, values.shape)

    def blur(self, values: Array, labels: Array, beside: Sequence[float]) -> Array:
        return self._map("blur", (values, labels), values.shape, np.float32, values.shape, beside)

    def flatten(self, values: Array, gain: float, lattice: HostArray, places: Sequence[HostArray]) -> Array:
        inputs = values, self._upload(values, lattice), self._upload(values, np.concatenate(places))
        return self._map("flatten", inputs, values.shape, np.float32, values.shape, lattice.shape, gain)

    def peak_sums(
        self, values: Array, smooth: Array, labels: Array, factors: Sequence[int], usual: float
    ) -> Array:
        sums = self._empty(values, (3, *cell_shape(values.shape, factors)))
        self.launch(
            "peak_sums", values, smooth, labels, sums, values.shape, factors, usual, threads=sums.size // 3
        )
        return sums

    def peak_threshold(
        self,
        sums: Array,
        values: Array | None,
        shape: Sequence[int],
        factors: Sequence[int],
        share: float,
        floor: float,
        usual: float,
        labels: Array | None = None,
    ) -> Array:
        result = self._empty(sums, shape, np.float32 if labels is None else bool)
        outputs, settings = (
            (result, None) if labels is None else (None, result),
            (shape, factors, share, floor, usual),
        )
        self.launch(
            "peak_threshold",
            sums,
            values,
            labels,
            *outputs,
            *settings,
            threads=streaming_threads(result.size),
        )
        return result

    def edges(
        self,
        values: Array,
        labels: Array,
        spacing: Sequence[float],
        noise: Sequence[float],
        evenness: Evenness | None,
    ) -> Array:
        heights, knee, depth, crest = evenness or (values, math.inf, math.inf, math.inf)
        gradient = self._empty(values, (values.ndim, *values.shape))
        settings = values.shape, spacing, noise, 1 / knee, 1 / depth, 1 / crest
        self.launch("edges", values, heights, labels, gradient, *settings, threads=values.size)
        return gradient

    def edge_profile(
        self, values: Array, thresholds: Array | None, edges: Array, labels: Array, weights: Sequence[float]
    ) -> Array:
        terms, size = self._empty(values, (3, *values.shape)), values.size
        inputs = values, thresholds, edges, labels
        self.launch("profile_terms", *inputs, terms, values.shape, weights, threads=size)
        profile = self._zeros(values, (3, 2 * OCTAVES * OCTAVE_BINS), np.int64)
        self.launch("add_profile", terms, labels, profile, size, threads=reducing_threads(size))
        return profile

    def float_histogram(self, values: Array, labels: Array) -> Array:
        counts = self._empty(values, (2 * OCTAVES * OCTAVE_BINS,), np.int64)
        arrays = values, labels, counts, self._scratch(values)
        self.launch("float_histogram", *arrays, values.size, threads=reducing_threads(values.size))
        return counts
