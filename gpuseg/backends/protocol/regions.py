"""Choosing among more than two regions."""

from collections.abc import Sequence
from typing import Protocol

from .arrays import Array


class RegionOperations(Protocol):
    """`costs` is a stack with a channel for each region, and `regions` holds uint8 indices into it."""

    def cheapest(self, costs: Array) -> Array:
        """Each pixel's region of least cost, and the first of those that tie."""

    def expansion(
        self, costs: Array, regions: Array, labels: Array, region: int, weights: Sequence[float]
    ) -> tuple[Array, Array, Array, Array]:
        """The two-region problem of which pixels are to join `region`: force, shares, labels and first mask.

        Its own pixels are bound. A face between two other regions is paid for until both pixels join,
        which is half a share, and a pull of half its weight on each.
        """
