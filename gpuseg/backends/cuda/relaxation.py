"""Launches of gpu/relaxation.cu."""

import math

import numpy as np

from ..compiled.family import Family
from ..protocol import Array, Faces, Rest, Stepping, cell_shape
from .launcher import THREADS

CORE = {2: (22, 38), 3: (6, 8, 14)}  # Of a patch, as in gpu/relaxation.cu.


class RelaxationKernels(Family):
    def primal_dual(
        self,
        mask: Array,
        relaxed: Array | None,
        force: Array,
        faces: Faces,
        labels: Array,
        stepping: Stepping,
        rest: Rest | None = None,
        workspace: list[Array] | None = None,
    ) -> tuple[Array, Array]:
        shape, is_fresh = (1 + mask.ndim, *mask.shape), relaxed is None
        patches = math.prod(cell_shape(mask.shape, CORE[mask.ndim]))
        workspace = [] if workspace is None else workspace
        if not workspace:
            rooms = (shape, np.float32), ((2, mask.size), np.uint8), ((patches,), np.int64)
            workspace += [self._empty(mask, *room) for room in rooms]
        relaxed = self._empty(mask, shape) if is_fresh else relaxed
        moved, (tally, tolerance) = self._empty(mask, mask.shape, np.bool_), rest or (None, 0.0)
        strong = math.inf if stepping.strong is None else stepping.strong
        arrays = mask, force, faces.shares, labels, tally, relaxed, moved, *workspace, self._scratch(mask)
        settings = mask.shape, faces.weights, stepping.steps, stepping.balance, strong, tolerance, is_fresh
        self.launch("primal_dual", *arrays, *settings, threads=patches * THREADS)
        return moved, relaxed
