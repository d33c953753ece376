"""Choosing among more than two regions."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .arrays import Array, HostArray


class Rims(NamedTuple):
    """Around each pixel the image runs from ``low`` to ``high``: its value -+ the length of its slopes."""

    values: Array
    slopes: Array
    """A stack."""
    tolls: HostArray
    """Each region's ``floor, a, ceiling, b, toll``. It pays the toll times the lesser of
    ``a (floor - low)`` and ``b (high - ceiling)``, clipped to 0..1."""


class RegionOperations(Protocol):
    """`costs` is a stack with a channel for each region, and `regions` holds uint8 indices into it."""

    def price_levels(self, costs: Array, scales: HostArray, rims: Rims | None) -> Array:
        """Each cost less the pixel's least, times ``scales[region, cheapest]``. May overwrite `costs`."""

    def rivals(self, costs: Array, regions: Array, labels: Array, margin: float) -> Array:
        """Each pixel's other region of least cost less its pixels in the box around, or its own if none.

        A region that has no pixel there must cost less than `margin` above the pixel's own. One's own
        costs infinitely much if it is beyond the last.
        """

    def fusion(
        self, costs: Array, regions: Array, rivals: Array, labels: Array, weights: Sequence[float]
    ) -> tuple[Array, Array, Array, Array]:
        """The two-region problem of which pixels take the later of their region and its rival.

        That is a force, shares, labels and the present mask. It has the energy of the regions, but
        for faces whose share would be negative: these are right as long as one of their pixels stays.
        """
