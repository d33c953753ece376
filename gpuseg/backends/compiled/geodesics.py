"""Launches of geodesics.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array, TypicalSteps
from ..sampling import SAMPLE_SIZE, stride_for
from .family import Family, reducing_threads


class GeodesicKernels(Family):
    def typical_steps(self, image: Array, labels: Array) -> Array:
        sampled = min(labels.size, SAMPLE_SIZE)
        typical, steps = (
            self._empty(image, (count,)) for count in (len(TypicalSteps._fields), labels.ndim * sampled)
        )
        arrays = image, labels, typical, steps, self._scratch(image)
        settings = labels.shape, len(image), sampled, stride_for(tuple(labels.shape))
        self.launch("typical_steps", *arrays, *settings, threads=self._threads_for_phases(sampled))
        return typical

    def edge_shares(self, image: Array, labels: Array, typical: Array, least: float) -> Array:
        inputs, shape = (image, labels, typical), labels.shape
        return self._stream("edge_shares", inputs, (len(shape), *shape), np.float32, shape, len(image), least)

    def geodesic_sweeps(
        self,
        sources: Array,
        image: Array,
        labels: Array,
        spacing: Sequence[float],
        typical: Array,
        toll: float,
        rounds: int,
    ) -> Array:
        distance, shape = self._empty(image, labels.shape), labels.shape
        turned = self._empty(image, (1 + len(image), *shape)), self._empty(image, shape, np.uint8)
        arrays = sources, image, labels, typical, distance, *turned, self._scratch(image)
        threads = self._threads_for_phases(max(labels.size // min(shape), reducing_threads(labels.size)))
        self.launch("geodesic_sweeps", *arrays, shape, spacing, len(image), toll, rounds, threads=threads)
        return distance
