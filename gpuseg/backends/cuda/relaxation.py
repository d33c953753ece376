"""Launches of gpu/relaxation.cu."""

import math

import numpy as np

from ..compiled.family import Family
from ..protocol import Array, Faces, Relaxed, Rest, Stepping, cell_shape
from .launcher import THREADS

CORE = {2: (22, 30), 3: (6, 6, 14)}  # Of a patch, as in gpu/relaxation.cu.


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
                ((patches + 1,), np.int64),
            )
            relaxed = tuple(self._empty(mask, *room) for room in rooms)
        moved, (tally, tolerance) = self._empty(mask, mask.shape, np.bool_), rest or (None, 0.0)
        (state, spare, notes, active), scratch = relaxed, self._scratch(mask)
        strong, threads = math.inf if stepping.strong is None else stepping.strong, patches * THREADS
        arrays = mask, force, labels, tally, moved, state, notes, active, scratch
        confinement = strong, faces.grip, stepping.is_close
        self.launch("list_patches", *arrays, mask.shape, *confinement, tolerance, is_fresh, threads=threads)
        arrays = force, faces.shares, labels, notes, active, moved, state, spare, scratch
        settings = mask.shape, faces.weights, stepping.steps, stepping.balance, strong < math.inf
        self.launch("primal_dual", *arrays, *settings, threads=threads)
        return moved, relaxed
