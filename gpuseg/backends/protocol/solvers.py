"""The steps of the solvers, and what their stop test reads."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from .arrays import Array, Label

Relaxed: TypeAlias = tuple[Array, ...]
"""What `Backend.primal_dual` keeps between its calls on one grid: `u`, its dual, and room to work in."""


class Faces(NamedTuple):
    """What a boundary costs at each face. Beside an ignored pixel it is free."""

    weights: Sequence[float]
    """For each axis."""
    shares: Array | None = None
    """If given, a flux that multiplies them."""

    @property
    def grip(self) -> float:
        """The most that its faces can pull at a pixel. Those after it share one bound."""
        return sum(self.weights) + math.hypot(*self.weights) if self.shares is None else math.inf

    def written_out(self, xp: Any, labels: Array) -> Array:
        """As a flux, which is zero at the far border too."""
        counted, flux = labels != Label.IGNORED, xp.zeros((labels.ndim, *labels.shape), "float32")
        for axis, weight in enumerate(self.weights):
            before, after = ((*[slice(None)] * axis, part) for part in (slice(-1), slice(1, None)))
            flux[axis][before] = (counted[before] & counted[after]) * xp.float32(weight)
        return flux if self.shares is None else flux * self.shares


class Tally(NamedTuple):
    """The entries of `Backend.tally`, in order."""

    changed: float
    inside: float
    """Free pixels inside."""
    held: float
    """Pixels inside that are bound there."""
    outside: float
    """Pixels outside that are not ignored."""
    boundary: float
    """Faces of positive weight between the two sides."""
    energy: float
    """The force summed over the inside, plus the weights of the boundary's faces."""
    fingerprint: float
    """How much a hash of the mask, modulo 2**32, has grown since the previous mask."""

    def is_at_rest(self, tolerance: float) -> bool:
        return self.changed <= tolerance * self.boundary


class Rest(NamedTuple):
    """A stop test that the backend makes itself: whether a `Backend.tally` is at rest."""

    tally: Array
    tolerance: float


class Stepping(NamedTuple):
    steps: int
    balance: float
    """It trades the dual step for the primal one."""
    strong: float | None = None
    """If given, free pixels are bound to their side unless their tile or one around it is astir.

    A tile is astir if one of its pixels has a next neighbour on the other side, neither being ignored,
    or leads a block of 2 along each axis whose mean force pulls from its side by more than this.
    So are those that their own force holds on their side by more than the faces' `grip`.
    """
    is_close: bool = False
    """Whether the boundary has only a pixel or two to go."""

    @property
    def tile(self) -> int:
        """Its side."""
        return 2 if self.is_close else 4


class SolverOperations(Protocol):
    def sign_step(self, force: Array, mask: Array | None, labels: Array) -> Array:
        """The mask where `force` is negative. Ties keep their side in `mask`, and `labels` are obeyed."""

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
        """Chambolle-Pock steps on ``<force, u> + sum |faces * gradient(u)|`` over ``0 <= u <= 1``.

        Returns the mask ``u > 1/2`` and what is `relaxed`. The next call takes both, and overwrites the
        latter. Without it, `u` starts as `mask`. Bound pixels are first put on their side. The cost lies with
        the free pixels: the dual need not be kept up away from them. Nothing moves if the last `rest` holds.
        """

    def tally(self, mask: Array, previous: Array, force: Array | None, faces: Faces, labels: Array) -> Array:
        """All that the stop test reads, as one float64 array: see `Tally`."""
