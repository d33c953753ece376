"""Numbered objects: finding them, and what they measure."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .arrays import Array


def directions(ndim: int) -> list[tuple[int, ...]]:
    """The offsets of the pixels that share a corner with a pixel, and come before it."""
    return list(itertools.product((-1, 0, 1), repeat=ndim))[: 3**ndim // 2]


class Passes(NamedTuple):
    """Where basins meet, in rising order of `pairs`. The first entries are unused, and zero."""

    pairs: Array
    """int64: the lesser number times 2**32, plus the greater."""
    heights: Array
    """float32: of the highest step from one to the other, which is as high as its lower pixel."""
    overflowed: Array
    """int64 ``(1,)``: nonzero if there was too little room, and the rest is of no use."""


class Shapes(NamedTuple):
    """int64, with a row for each object. Sums wrap around. Bounds mean nothing if it has no pixel."""

    firsts: Array
    """The flat index of its first pixel."""
    starts: Array
    stops: Array
    moments: Array
    """The upper triangle of the sum of ``outer((1, *place), (1, *place))``, row by row."""
    exits: Array
    """The weights of the `directions` in which its pixels have no neighbour of their own number."""


class ObjectOperations(Protocol):
    """`numbers` are int32, from 1 to `count`, and 0 for no object."""

    def climb(self, relief: Array, mask: Array, spacing: Sequence[float]) -> tuple[Array, Array]:
        """As `Backend.components`, for the pixels that reach one summit by the steepest steps in `mask`.

        The summit is their root. Ties go to the earliest pixel, so that level ground drains too.
        """

    def passes(self, numbers: Array, relief: Array, room: int) -> Passes:
        """Between the basins of a `relief` that is not negative. `room` is a power of two."""

    def object_shapes(self, numbers: Array, count: int, weights: Sequence[int] | None, margin: int) -> Shapes:
        """Pixels within `margin` of the border are only neighbours. Without `weights`, exits are zero."""

    def object_intensities(self, numbers: Array, count: int, raw: Array) -> Array:
        """float64 ``(channels, count, 4)``: how many values are finite, their mean, least and greatest.

        `raw` is a float32 or float64 stack. Where no value is finite, all four are zero.
        """
