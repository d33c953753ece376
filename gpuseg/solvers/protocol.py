"""What the loop asks of a solver."""

from typing import Protocol, runtime_checkable

from ..backends.protocol import Array, Faces
from ..engine.energy import Stage
from ..image.pixels import Pixels


class Front(Protocol):
    """A boundary in motion on one grid."""

    def advance(self, force: Array, steps: int) -> Array:
        """Move under `force`, which is in units of one face's price, and return the new mask."""


@runtime_checkable
class Solver(Protocol):
    """A way to lower ``sum of force inside + sum of faces crossed``. It holds settings and no state."""

    def plan(self, stages: tuple[Stage, ...], smoothness: float) -> tuple[Stage, ...]:
        """Adapt a model's stages to this solver."""

    def begin(self, grid: Pixels, mask: Array, faces: Faces | None, refines: bool) -> Front:
        """Set out from `mask`, which is about right if `refines`. Without `faces` the boundary is free."""
