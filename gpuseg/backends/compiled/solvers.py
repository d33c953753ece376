"""Launches of solvers.cu, and of the tally in each processor's sums.cu."""

import numpy as np

from ..protocol import Array, Faces, Tally
from .family import Family


class SolverKernels(Family):
    def sign_step(self, force: Array, mask: Array | None, labels: Array) -> Array:
        return self._stream("sign_step", (force, mask, labels), labels.shape, np.bool_, labels.size)

    def tally(self, mask: Array, previous: Array, force: Array | None, faces: Faces, labels: Array) -> Array:
        inputs, terms = (mask, previous, force, faces.shares, labels), len(Tally._fields)
        return self._reduce(
            "tally", inputs, (terms,), mask.shape, faces.weights, terms=terms, items=mask.size
        )
