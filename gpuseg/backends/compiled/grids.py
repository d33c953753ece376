"""Launches of grids.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array, Force, cell_shape
from .family import Family, values_and_bins


class GridKernels(Family):
    def pool(self, stack: Array, labels: Array, factors: Sequence[int]) -> Array:
        shape = (len(stack), *cell_shape(labels.shape, factors))
        return self._map("pool", (stack, labels), shape, np.float32, labels.shape, factors, len(stack))

    def pool_force(
        self, force: Force, labels: Array, factors: Sequence[int], gain: float, unit: Array | None
    ) -> Array:
        (values, bins), cells = values_and_bins(force), cell_shape(labels.shape, factors)
        settings = values.size, labels.shape, factors, gain
        apply = self._stream if cells == labels.shape else self._map
        return apply("pool_force", (values, bins, labels, unit), cells, np.float32, *settings)

    def pool_mask(self, mask: Array, labels: Array, factors: Sequence[int], share: float) -> Array:
        cells = cell_shape(mask.shape, factors)
        return self._map("pool_mask", (mask, labels), cells, np.bool_, mask.shape, factors, share)

    def pool_labels(self, labels: Array, factors: Sequence[int]) -> Array:
        return self._map(
            "pool_labels", (labels,), cell_shape(labels.shape, factors), np.uint8, labels.shape, factors
        )

    def expand(self, cells: Array, labels: Array, factors: Sequence[int]) -> Array:
        return self._stream("expand", (cells, labels), labels.shape, np.bool_, labels.shape, factors)

    def face_weights(self, labels: Array, weights: Sequence[float]) -> Array:
        faces = self._empty(labels, (labels.ndim, *labels.shape))
        self.launch("face_weights", labels, faces, labels.shape, weights, threads=labels.size)
        return faces

    def squared_steps(self, image: Array, labels: Array) -> Array:
        steps = self._empty(labels, (labels.ndim, *labels.shape))
        self.launch("squared_steps", image, labels, steps, labels.shape, len(image), threads=labels.size)
        return steps
