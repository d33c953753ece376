"""Launches of level_sets.cu."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..protocol import Array, Flow
from .family import Family, Lines, streaming_threads

THREADS_FOR_A_LINE = 8
"""One does the work. But a CPU shares out a launch by its threads, and would leave a picture to one core."""


class LevelSetKernels(Family):
    def heaviside(self, phi: Array, epsilon: float) -> Array:
        return self._stream("heaviside", (phi,), phi.shape, np.float32, phi.size, epsilon)

    def delta(self, phi: Array, epsilon: float) -> Array:
        return self._stream("delta", (phi,), phi.shape, np.float32, phi.size, epsilon)

    def curvature(self, phi: Array, faces: Array, spacing: Sequence[float]) -> Array:
        return self._map_phi("curvature", (phi, faces), phi.shape, spacing)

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

    def signed_distance(self, mask: Array, spacing: Sequence[float], outside: bool = True) -> Array:
        finest = min(spacing)  # The unit of the squared distances, so that they suit float32.
        distance, envelopes = self._empty(mask, mask.shape), self._empty(mask, mask.shape, np.int64)
        across = mask.size // len(mask)
        self.launch(
            "scan_distances",
            mask,
            distance,
            len(mask),
            across,
            spacing[0] / finest,
            threads=THREADS_FOR_A_LINE * across,
        )
        for axis, step in enumerate(spacing[1:], 1):
            lines = Lines.along(mask.shape, axis)
            settings = lines, step / finest, outside
            self.launch(
                "spread_distances",
                mask,
                distance,
                envelopes,
                *settings,
                threads=lines.outer * lines.inner * THREADS_FOR_A_LINE,
            )
        self.launch(
            "sign_distances", mask, distance, mask.size, finest, outside, threads=streaming_threads(mask.size)
        )
        return distance

    def _map_phi(self, kernel: str, inputs: Sequence[Array], *settings: Any) -> Array:
        return self._map(kernel, inputs, inputs[0].shape, np.float32, *settings)
