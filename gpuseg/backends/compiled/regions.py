"""Launches of regions.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array, HostArray, Rims
from .family import Family


class RegionKernels(Family):
    def price_levels(self, costs: Array, scales: HostArray, rims: Rims | None) -> Array:
        size, axes = costs.size // len(costs), len(rims.slopes) if rims else 0
        tolls = (rims.values, rims.slopes, self._upload(costs, rims.tolls)) if rims else (None,) * 3
        self.launch(
            "price_levels", costs, self._upload(costs, scales), *tolls, size, len(costs), axes, threads=size
        )
        return costs

    def rivals(self, costs: Array, regions: Array, labels: Array, margin: float) -> Array:
        shape = regions.shape
        return self._map("rivals", (costs, regions, labels), shape, np.uint8, shape, len(costs), margin)

    def fusion(
        self, costs: Array, regions: Array, rivals: Array, labels: Array, weights: Sequence[float]
    ) -> tuple[Array, Array, Array, Array]:
        shape, size = regions.shape, regions.size
        force, shares = self._empty(costs, shape), self._empty(costs, (regions.ndim, *shape))
        problem = force, shares, self._empty(costs, shape, np.uint8), self._empty(costs, shape, np.bool_)
        self.launch("fusion", regions, rivals, labels, *problem, shape, weights, threads=size)
        self.launch("add_choices", costs, regions, rivals, force, size, len(costs), threads=size)
        return problem
