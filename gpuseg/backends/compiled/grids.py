"""Launches of grids.cu."""

import math
from collections.abc import Sequence

import numpy as np

from ..protocol import Array, Force, HostArray, cell_shape
from .family import Family, values_and_bins


class GridKernels(Family):
    def pool(
        self,
        values: Force,
        labels: Array,
        factors: Sequence[int],
        gain: float = 1.0,
        unit: Array | None = None,
        bias: Array | None = None,
    ) -> Array:
        (values, bins), cells = values_and_bins(values), cell_shape(labels.shape, factors)
        channels = values.shape[: values.ndim - labels.ndim] if bins is None else ()
        settings = values.size, labels.shape, factors, math.prod(channels), gain
        is_mask = values.dtype == bool
        inputs = labels, *((values, None) if is_mask else (None, values)), bins, unit, bias
        if cells == labels.shape and not channels and not is_mask:
            return self._stream("pool", inputs, cells, np.float32, *settings)
        return self._pool("pool", inputs, (*channels, *cells), np.float32, *settings, pixels=labels.size)

    def pool_labels(self, labels: Array, factors: Sequence[int]) -> Array:
        cells = cell_shape(labels.shape, factors)
        return self._pool(
            "pool_labels", (labels,), cells, np.uint8, labels.shape, factors, pixels=labels.size
        )

    def expand(self, cells: Array, labels: Array, factors: Sequence[int]) -> Array:
        return self._stream("expand", (cells, labels), labels.shape, np.bool_, labels.shape, factors)

    def pick(self, values: Array, labels: Array, lines: Sequence[HostArray]) -> tuple[Array, Array]:
        kept, indices = tuple(map(len, lines)), self._upload(values, np.concatenate(lines), np.int64)
        picked = self._empty(values, kept), self._empty(values, kept, np.uint8)
        self.launch("pick", values, labels, indices, *picked, values.shape, kept, threads=picked[0].size)
        return picked
