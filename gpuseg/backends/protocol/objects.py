"""Numbered objects: finding them, and what they measure."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .arrays import Array


def directions(ndim: int) -> list[tuple[int, ...]]:
    """The offsets of the pixels that share a corner with a pixel, and come before it."""
    return list(itertools.product((-1, 0, 1), repeat=ndim))[: 3**ndim // 2]


class Shapes(NamedTuple):
    """The columns of `Backend.object_shapes`. Sums wrap around, and all is zero if there is no pixel."""

    firsts: Array
    """The image's size less the flat index of its first pixel."""
    starts: Array
    """The image's shape less its least place along each axis."""
    stops: Array
    moments: Array
    """The upper triangle of the sum of ``outer((1, *place), (1, *place))``, row by row."""
    exits: Array
    """The weights of the `directions` in which its pixels have no neighbour of their own number."""

    @staticmethod
    def widths(ndim: int) -> tuple[int, ...]:
        return 1, ndim, ndim, math.comb(ndim + 2, 2), 1


class ObjectOperations(Protocol):
    """`numbers` are int32, from 1 to `count`, and 0 for no object."""

    def climb(self, relief: Array, mask: Array, spacing: Sequence[float]) -> tuple[Array, Array]:
        """As `Backend.components`, for the pixels that reach one summit by the steepest steps in `mask`.

        The summit is their root. Ties go to the earliest pixel, so that level ground drains too.
        """

    def passes(self, numbers: Array, relief: Array, room: int) -> Array:
        """int64 ``(2, room + 1)``: where the basins of a `relief` that is not negative meet.

        A column has the lesser number times 2**32 plus the greater, and the float32 bits of the highest
        step between them, which is as high as its lower pixel. They are sorted, so unused zeros come first.
        If the first is negative, `room`, a power of two, was too little, and the rest is of no use.
        """

    def object_shapes(self, numbers: Array, count: int, weights: Sequence[int] | None, margin: int) -> Array:
        """int64, with a row of `Shapes` for each object.

        Pixels within `margin` of the border are only neighbours. Without `weights`, exits are zero.
        """

    def object_intensities(self, numbers: Array, count: int, raw: Array) -> Array:
        """float64 ``(channels, count, 4)``: how many values are finite, their mean, least and greatest.

        `raw` is a float32 or float64 stack. Where no value is finite, all four are zero.
        """
