"""The steps of the solvers, and what their stop test reads."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .arrays import Array

TILE = 4
"""The side of the tiles that `Backend.confine` frees or binds."""


class Faces(NamedTuple):
    """What a boundary costs at each face. Beside an ignored pixel it is free."""

    weights: Sequence[float]
    """For each axis."""
    shares: Array | None = None
    """If given, a flux that multiplies them."""


class Tally(NamedTuple):
    """The entries of `Backend.tally`, in order."""

    changed: float
    inside: float
    """Free pixels inside."""
    outside: float
    """Pixels outside that are not ignored."""
    boundary: float
    """Faces of positive weight between the two sides."""
    energy: float
    """The force summed over the inside, plus the weights of the boundary's faces."""
    fingerprint: float
    """How much a hash of the mask, modulo 2**32, has grown since the previous mask."""


class SolverOperations(Protocol):
    def sign_step(self, force: Array, mask: Array | None, labels: Array) -> Array:
        """The mask where `force` is negative. Ties keep their side in `mask`, and `labels` are obeyed."""

    def relax(self, mask: Array) -> tuple[Array, Array]:
        """`primal_dual`'s first `u` and `dual`: the mask as float32, and a flux of zeros."""

    def confine(self, mask: Array, force: Array, labels: Array, strong: float) -> Array:
        """`labels`, with free pixels bound to their side unless their tile or one around it is astir.

        A tile is astir if one of its pixels has a next neighbour on the other side, neither being ignored,
        or leads a block of 2 along each axis whose mean force pulls from its side by more than `strong`.
        """

    def primal_dual(
        self, u: Array, dual: Array, force: Array, faces: Faces, labels: Array, steps: int, balance: float
    ) -> tuple[Array, Array, Array]:
        """Chambolle-Pock steps on ``<force, u> + sum |faces * gradient(u)|`` over ``0 <= u <= 1``.

        Bound pixels are first put on their side. The cost lies with the free pixels: the flux `dual` need
        not be kept up away from them. `balance` trades the dual step for the primal one.
        Returns the new `u`, the new `dual`, and the mask ``u > 1/2``. May overwrite `u` and `dual`.
        """

    def tally(self, mask: Array, previous: Array, force: Array | None, faces: Faces, labels: Array) -> Array:
        """All that the stop test reads, as one float64 array: see `Tally`."""
