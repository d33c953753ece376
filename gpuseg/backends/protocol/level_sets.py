"""Level sets and distances."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .arrays import Array


class Flow(NamedTuple):
    """The constants of one explicit level-set step."""

    dt: float
    epsilon: float
    force_limit: float
    curvature_limit: float


class LevelSetOperations(Protocol):
    def level_set_step(
        self, phi: Array, force: Array, faces: Array, labels: Array, spacing: Sequence[float], flow: Flow
    ) -> Array:
        """``phi + dt delta(phi) (force + curvature)``, with bound pixels held on their side."""

    def reinitialise(self, phi: Array, spacing: Sequence[float], sweeps: int, limit: float) -> Array:
        """Keep phi's zero set; make it a distance for `sweeps` pixels around, and ``+-limit`` beyond."""

    def signed_distance(
        self,
        mask: Array,
        spacing: Sequence[float],
        outside: bool = True,
        near: Array | None = None,
        reach: float = 0,
    ) -> Array:
        """The exact distance to the other side's nearest pixel, less half the finest spacing.

        It is float32, negative inside, and infinite if there is no other side. Without `outside`
        it is zero there. Where ``abs(near) < reach``, it is `near`.
        """
