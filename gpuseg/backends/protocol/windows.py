"""Statistics in a window around each pixel."""

from collections.abc import Sequence
from typing import Protocol

from .arrays import Array

LEAST_LEVEL, IMAGE_BESIDE = 0.005, 0.2
"""Of `Backend.boundary_levels`: the least size of a level, and the image's `Backend.blur`."""


class WindowOperations(Protocol):
    """`sums` are `side_sums` after a `box_filter`, and a pixel reads those of its cell."""

    def side_sums(
        self, image: Array, mask: Array, labels: Array, factors: Sequence[int], order: int
    ) -> Array:
        """A stack of `moments` for each cell: each side's first row, or for order 2 its upper triangle."""

    def local_mean_force(
        self,
        image: Array,
        sums: Array,
        moments: Array,
        factors: Sequence[int],
        shrinkage: float,
        threshold: float,
    ) -> Array:
        """`threshold` less how far a pixel lies from the local outside mean toward the inside one.

        The means come from `sums` of order 1, and are measured along the contrast that the
        whole image's `moments` show.
        """

    def local_log_ratio(
        self,
        image: Array,
        sums: Array,
        moments: Array,
        factors: Sequence[int],
        shrinkage: float,
        ridge: float,
    ) -> Array:
        """The log ratio of Gaussians fitted to `sums` of order 2 plus `shrinkage` of the `moments`."""

    def boundary_levels(
        self, image: Array, mask: Array, labels: Array, factors: Sequence[int], noise: float
    ) -> Array:
        """From -1/2 inside to 1/2 outside, with the mask's signs, and crossing zero where the edge is.

        The rim is the pixels whose box holds both sides. There the blurred image is compared with the
        sides' means in a box of cells, and weighs as much as the smoothed mask if they differ by `noise`.
        """
