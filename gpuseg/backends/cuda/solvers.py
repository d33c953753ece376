"""Launches of solvers.cu."""

import numpy as np

from ..protocol import Array, Tally
from .family import Family, reducing_threads
from .launcher import THREADS


class SolverKernels(Family):
    def sign_step(self, force: Array, mask: Array, labels: Array) -> Array:
        return self._map("sign_step", (force, mask, labels), mask.shape, np.bool_, mask.size)

    def primal_dual(
        self, u: Array, dual: Array, force: Array, faces: Array, labels: Array, steps: int, balance: float
    ) -> tuple[Array, Array, Array]:
        extrapolated = self._empty(u, u.shape)
        for _ in range(steps):
            self.launch(
                "primal_step", u, extrapolated, dual, force, faces, labels, u.shape, balance, threads=u.size
            )
            self.launch("dual_step", dual, extrapolated, faces, u.shape, balance, threads=u.size)
        return u, dual, self._map("above_half", (u,), u.shape, np.bool_, u.size)

    def tally(self, mask: Array, previous: Array, force: Array, faces: Array, labels: Array) -> Array:
        terms, threads = len(Tally._fields), reducing_threads(mask.size)
        partials = self._partials(mask, terms, threads)
        self.launch(
            "partial_tally", mask, previous, force, faces, labels, partials, mask.shape, threads=threads
        )
        tally = self._empty(mask, (terms,), np.float64)
        self.launch("finish_tally", partials, tally, partials.shape[1], threads=terms * THREADS)
        return tally
