"""What the loop asks of a solver."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from ..backends.protocol import Array, Faces, Rest
from ..image.pixels import Pixels


class Stage(NamedTuple):
    """Outer iterations on one grid, until the boundary rests."""

    cell: int
    """A cell's side, in pixels of the finest axis."""
    rounds: int
    """The most outer iterations."""
    steps: int
    """Solver steps in each of them."""
    tolerance: float
    """The boundary rests when no more cells change than this share of its faces."""
    refines: bool
    """Whether the mask is already about right, so that a solver may keep near its boundary."""
    likely_rounds: int = 0
    """How many a GPU may queue before it has read a tally, if the front heeds a `Rest`."""
    is_close: bool = False
    """Whether a mask that it refines is right to a cell or two."""


class Task(NamedTuple):
    """What a solver is told before it plans."""

    cells: Sequence[int]
    """The grids that the energy has a price for, from coarse to fine."""
    smoothness: float
    starts_near: bool
    refits: bool
    """Whether the force changes with the mask."""
    follows_edges: bool
    """Whether the boundary is cheap on edges. It is then dear elsewhere, and slow to move."""


class Front(Protocol):
    """A boundary in motion on one grid."""

    def advance(self, force: Array, steps: int, rest: Rest | None = None) -> Array:
        """Move under `force`, which is in units of one face's price, and return the new mask.

        If its stage has `likely_rounds`, it stays where it is once the last round's `rest` holds.
        """


@runtime_checkable
class Solver(Protocol):
    """A way to lower ``sum of force inside + sum of faces crossed``. It holds settings and no state."""

    @property
    def is_local(self) -> bool:
        """Whether only the boundary moves, so that the start matters even under a fixed force."""

    def plan(self, task: Task) -> list[Stage]:
        """The solver's own schedule."""

    def begin(self, grid: Pixels, mask: Array, faces: Faces | None, stage: Stage) -> Front:
        """Set out from `mask`. Without `faces` the boundary is free."""
