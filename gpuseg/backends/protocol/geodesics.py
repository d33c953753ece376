"""The steps between pixels, and what follows from them: cheap faces, and distances along paths."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .arrays import Array


class TypicalSteps(NamedTuple):
    """The entries of `Backend.typical_steps`, in order. The means are positive."""

    upper_quartile: float
    mean: float
    mean_square: float


class GeodesicOperations(Protocol):
    """A step is the distance between two neighbours' values. There is none to or from an ignored pixel."""

    def typical_steps(self, image: Array, labels: Array) -> Array:
        """Of the steps across a bounded sample of faces, as one float32 array: see `TypicalSteps`."""

    def edge_shares(self, image: Array, labels: Array, typical: Array, least: float) -> Array:
        """A flux that falls from 1 to `least` as ``exp(-step ** 2 / typical mean square)``."""

    def geodesic_sweeps(
        self,
        sources: Array,
        image: Array,
        labels: Array,
        spacing: Sequence[float],
        typical: Array,
        toll: float,
        rounds: int,
    ) -> Array:
        """The float32 distances `sources`, lowered by `rounds` of sweeps both ways along each axis in turn.

        A move to a pixel that shares a corner costs `toll` mean steps times its length, plus whatever its own
        step exceeds the upper quartile by.
        """
