"""Between pixels and the cells of coarser grids."""

from collections.abc import Sequence
from typing import Protocol

from .arrays import Array, Force, HostArray


def cell_shape(shape: Sequence[int], factors: Sequence[int]) -> tuple[int, ...]:
    """The shape of the grid whose cells are blocks of `factors` pixels."""
    return tuple(-(-size // factor) for size, factor in zip(shape, factors, strict=True))


class GridOperations(Protocol):
    """A cell is a block of `factors` pixels; the last along each axis may be smaller."""

    def pool(
        self,
        values: Force,
        labels: Array,
        factors: Sequence[int],
        gain: float = 1.0,
        unit: Array | None = None,
        bias: Array | None = None,
    ) -> Array:
        """Each cell's mean of a mask, a force or a stack, times ``gain / unit[0]``, or 0 if it has no pixel.

        To a force, each cell's `bias` is then added.
        """

    def pool_labels(self, labels: Array, factors: Sequence[int]) -> Array:
        """A cell is ignored if all its pixels are, and bound to a side if some are and none to the other."""

    def expand(self, cells: Array, labels: Array, factors: Sequence[int]) -> Array:
        """A mask of cells as a mask of pixels that obeys `labels`."""

    def pick(self, values: Array, labels: Array, lines: Sequence[HostArray]) -> tuple[Array, Array]:
        """Float32 values and their labels at some indices along each axis. ``~i`` is ``i``, but ignored."""
