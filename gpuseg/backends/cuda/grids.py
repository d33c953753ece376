"""Launches of grids.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array
from .family import Family, cell_shape


class GridKernels(Family):
    def pool(
        self,
        stack: Array,
        labels: Array,
        factors: Sequence[int],
        gain: float = 1.0,
        unit: Array | None = None,
    ) -> Array:
        shape = (len(stack), *cell_shape(labels.shape, factors))
        return self._map(
            "pool", (stack, labels, unit), shape, np.float32, labels.shape, factors, len(stack), gain
        )

    def pool_labels(self, labels: Array, factors: Sequence[int]) -> Array:
        return self._map(
            "pool_labels", (labels,), cell_shape(labels.shape, factors), np.uint8, labels.shape, factors
        )

    def expand(self, cells: Array, labels: Array, factors: Sequence[int]) -> Array:
        return self._map("expand", (cells, labels), labels.shape, np.bool_, labels.shape, factors)

    def face_weights(self, labels: Array, weights: Sequence[float]) -> Array:
        faces = self._empty(labels, (labels.ndim, *labels.shape))
        self.launch("face_weights", labels, faces, labels.shape, weights, threads=labels.size)
        return faces

    def squared_steps(self, image: Array, labels: Array) -> Array:
        steps = self._empty(labels, (labels.ndim, *labels.shape))
        self.launch("squared_steps", image, labels, steps, labels.shape, len(image), threads=labels.size)
        return steps
