"""Launches of level_sets.cu."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..protocol import Array, Flow
from .family import Family, streaming_threads


class LevelSetKernels(Family):
    def level_set_step(
        self, phi: Array, force: Array, faces: Array, labels: Array, spacing: Sequence[float], flow: Flow
    ) -> Array:
        return self._map_phi("level_set_step", (phi, force, faces, labels), phi.shape, spacing, *flow)

    def reinitialise(self, phi: Array, spacing: Sequence[float], sweeps: int, limit: float) -> Array:
        distance, front = self._empty(phi, phi.shape), self._empty(phi, phi.shape, np.bool_)
        self.launch("measure_front", phi, distance, front, phi.shape, spacing, limit, threads=phi.size)
        for _ in range(sweeps):
            distance = self._map_phi("sweep_from_front", (distance, front), phi.shape, spacing)
        return distance

    def signed_distance(
        self,
        mask: Array,
        spacing: Sequence[float],
        outside: bool = True,
        near: Array | None = None,
        reach: float = 0,
    ) -> Array:
        finest = min(spacing)  # The unit of the squared distances, so that they suit float32.
        distance = self._squared_distances(mask, [step / finest for step in spacing], outside)
        settings = mask.size, reach, finest, outside
        self.launch("sign_distances", mask, near, distance, *settings, threads=streaming_threads(mask.size))
        return distance

    @abstractmethod
    def _squared_distances(self, mask: Array, spacing: Sequence[float], outside: bool) -> Array:
        """To the other side, with either sign. A GPU and a CPU find them in different ways."""

    def _map_phi(self, kernel: str, inputs: Sequence[Array], *settings: Any) -> Array:
        return self._map(kernel, inputs, inputs[0].shape, np.float32, *settings)
