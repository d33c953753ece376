"""Launches of gpu/relaxation.cu."""

import math

import numpy as np

from ..compiled.family import Family
from ..protocol import TILE, Array, Faces, cell_shape
from .launcher import THREADS

# For 2 and 3 axes, as in gpu/relaxation.cu.
STEPS_IN_A_LAUNCH = {2: 10, 3: 2}
CORE_IN_PIXELS = {2: (28, 44), 3: (8, 12, 12)}
CORE_IN_TILES = {2: (14, 14), 3: (6, 6, 6)}


class RelaxationKernels(Family):
    def confine(self, mask: Array, force: Array, labels: Array, strong: float) -> Array:
        patches = math.prod(cell_shape(mask.shape, [TILE * side for side in CORE_IN_TILES[mask.ndim]]))
        confined = self._empty(mask, mask.shape, np.uint8)
        self.launch("confine", mask, force, labels, confined, mask.shape, strong, threads=patches * THREADS)
        return confined

    def primal_dual(
        self, u: Array, dual: Array, force: Array, faces: Faces, labels: Array, steps: int, balance: float
    ) -> tuple[Array, Array, Array]:
        threads = math.prod(cell_shape(u.shape, CORE_IN_PIXELS[u.ndim])) * THREADS
        state, spare = (u, dual), (self._empty(u, u.shape), self._empty(u, dual.shape))
        mask, most = self._empty(u, u.shape, np.bool_), STEPS_IN_A_LAUNCH[u.ndim]
        for done in range(0, max(steps, 1), most):
            arrays = *state, force, faces.shares, labels, *spare, mask
            settings = u.shape, faces.weights, min(steps - done, most), balance
            self.launch("primal_dual", *arrays, *settings, threads=threads)
            state, spare = spare, state
        return *state, mask
