"""Launches of components.cu."""

import numpy as np

from ..protocol import Array
from .family import Family


class ComponentKernels(Family):
    def keep_touched(self, mask: Array, anchor: Array) -> Array:
        roots = self._component_roots(mask)
        touched = self._zeros(mask, mask.shape, np.bool_)
        self.launch("mark_touched", roots, anchor, touched, mask.size, threads=mask.size)
        return self._map("keep_marked", (roots, touched), mask.shape, np.bool_, mask.size)

    def _component_roots(self, mask: Array) -> Array:
        """The flat index of the first pixel of each pixel's component, and -1 outside `mask`."""
        parents = self._map("plant_roots", (mask,), mask.shape, np.int64, mask.size)
        self.launch("unite_neighbours", mask, parents, mask.shape, threads=mask.size)
        self.launch("point_at_roots", mask, parents, mask.size, threads=mask.size)
        return parents
