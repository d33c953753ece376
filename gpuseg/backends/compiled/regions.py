"""Launches of regions.cu."""

from collections.abc import Sequence

import numpy as np

from ..protocol import Array
from .family import Family


class RegionKernels(Family):
    def cheapest(self, costs: Array) -> Array:
        return self._map(
            "cheapest", (costs,), costs.shape[1:], np.uint8, costs.size // len(costs), len(costs)
        )

    def expansion(
        self, costs: Array, regions: Array, labels: Array, region: int, weights: Sequence[float]
    ) -> tuple[Array, Array, Array, Array]:
        shape = regions.shape
        force, shares = self._empty(costs, shape), self._empty(costs, (regions.ndim, *shape))
        bound, held = self._empty(costs, shape, np.uint8), self._empty(costs, shape, np.bool_)
        arrays = costs, regions, labels, force, shares, bound, held
        self.launch("expansion", *arrays, shape, weights, len(costs), region, threads=regions.size)
        return force, shares, bound, held
