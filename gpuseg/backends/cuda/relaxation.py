"""Launches of gpu/relaxation.cu."""

import math

import numpy as np

from ..compiled.family import Family
from ..protocol import Array, Faces, Relaxed, Rest, Stepping, cell_shape
from .launcher import THREADS

CORE = {2: (22, 38), 3: (6, 8, 14)}  # Of a patch, as in gpu/relaxation.cu.


class RelaxationKernels(Family):
    def primal_dual(
        self,
        mask: Array,
        relaxed: Relaxed | None,
        force: Array,
        faces: Faces,
        labels: Array,
        stepping: Stepping,
        rest: Rest | None = None,
    ) -> tuple[Array, Relaxed]:
        shape, is_fresh = (1 + mask.ndim, *mask.shape), relaxed is None
        patches = math.prod(cell_shape(mask.shape, CORE[mask.ndim]))
        if relaxed is None:
            rooms = (
                (shape, np.float32),
                (shape, np.float32),
                ((2, mask.size), np.uint8),
                ((patches,), np.int64),
            )
            relaxed = tuple(self._empty(mask, *room) for room in rooms)
        moved, (tally, tolerance) = self._empty(mask, mask.shape, np.bool_), rest or (None, 0.0)
        limits = math.inf if stepping.strong is None else stepping.strong, faces.grip, tolerance
        arrays = mask, force, faces.shares, labels, tally, moved, *relaxed, self._scratch(mask)
        settings = mask.shape, faces.weights, stepping.steps, stepping.balance, *limits, is_fresh
        self.launch("primal_dual", *arrays, *settings, threads=patches * THREADS)
        return moved, relaxed
