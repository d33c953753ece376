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

    def components(self, mask: Array) -> tuple[Array, Array]:
        return self._with_marks(self._component_roots(mask))

    def _with_marks(self, roots: Array) -> tuple[Array, Array]:
        return roots, self._map("mark_roots", (roots,), roots.shape, np.bool_, roots.size)

    def _component_roots(self, mask: Array) -> Array:
        """The flat index of the first pixel of each pixel's component, and -1 outside `mask`."""
        parents = self._map("plant_roots", (mask,), mask.shape, np.int64, mask.size, mask.shape[-1])
        self.launch("unite_neighbours", mask, parents, mask.shape, threads=mask.size)
        self.launch("point_at_roots", mask, parents, mask.size, threads=mask.size)
        return parents
