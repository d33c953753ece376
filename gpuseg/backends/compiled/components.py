"""Launches of components.cu."""

import numpy as np

from ..protocol import Array
from .family import Family

STRETCH = 32  # As in stretches.cuh.
THREADS_FOR_A_STRETCH = 4
"""One does the work. But a CPU shares out a launch by its threads, and would leave a picture to one core."""


class ComponentKernels(Family):
    def keep_touched(self, mask: Array, anchor: Array) -> Array:
        touched, kept = (self._empty(mask, mask.shape, np.bool_) for _ in range(2))
        forest = self._united(mask, touched)
        self._by_stretches("mark_touched", mask, *forest, anchor, touched)
        self._by_stretches("keep_marked", mask, *forest, touched, kept)
        return kept

    def components(self, mask: Array) -> tuple[Array, Array]:
        found = self._empty(mask, mask.shape, np.int64), self._empty(mask, mask.shape, np.bool_)
        self._by_stretches("point_at_roots", mask, *self._united(mask, None), *found)
        return found

    def _united(self, mask: Array, touched: Array | None) -> tuple[Array, Array]:
        """The bits of each stretch, and the parent of each run in one."""
        words = self._empty(mask, (*mask.shape[:-1], -(-mask.shape[-1] // STRETCH)), np.int64)
        parents = self._empty(mask, mask.shape, np.int64)
        self._by_stretches("plant_roots", mask, mask, words, parents, touched)
        self.launch(
            "unite_neighbours", words, parents, mask.shape, threads=THREADS_FOR_A_STRETCH * words.size
        )
        return words, parents

    def _by_stretches(self, kernel: str, like: Array, *arrays: Array) -> None:
        size, width = like.size, like.shape[-1]
        self.launch(kernel, *arrays, size, width, threads=THREADS_FOR_A_STRETCH * size // min(width, STRETCH))
