"""Distances along paths through an image."""

from collections.abc import Sequence
from typing import Protocol

from .arrays import Array


class GeodesicOperations(Protocol):
    def geodesic_sweeps(
        self,
        distance: Array,
        image: Array,
        labels: Array,
        spacing: Sequence[float],
        slack: float,
        toll: float,
        rounds: int,
    ) -> Array:
        """Lower float32 `distance` by `rounds` of sweeps, plane by plane, both ways along each axis in turn.

        A move to a pixel that shares a corner costs `toll` times its length, plus whatever the step
        in `image` exceeds `slack` by. There is no step to or from an ignored pixel.
        """
