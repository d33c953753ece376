"""Launches of grids.cu."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import Array, Force, cell_shape
from .family import Family, values_and_bins


class GridKernels(Family):
    def pool(
        self,
        values: Force,
        labels: Array,
        factors: Sequence[int],
        gain: float = 1.0,
        unit: Array | None = None,
    ) -> Array:
        (values, bins), cells = values_and_bins(values), cell_shape(labels.shape, factors)
        channels = values.shape[: values.ndim - labels.ndim] if bins is None else ()
        settings = values.size, labels.shape, factors, math.prod(channels), gain
        apply = self._stream if cells == labels.shape and not channels else self._map
        return apply("pool", (values, bins, labels, unit), (*channels, *cells), np.float32, *settings)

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
