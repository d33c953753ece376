"""What first masks are made from."""

from collections.abc import Sequence
from typing import Protocol

from .arrays import Array

OCTAVE_BINS, LEAST_OCTAVE, OCTAVES = 16, -20, 32
"""`Backend.float_histogram` cuts each octave from ``2 ** LEAST_OCTAVE`` up into equal bins."""


class StartOperations(Protocol):
    def slopes(self, values: Array, labels: Array, spacing: Sequence[float]) -> Array:
        """The length of the central-difference gradient. A pixel stands in for a neighbour that it lacks."""

    def float_histogram(self, values: Array, labels: Array) -> Array:
        """int64 counts of float32 values, from the most negative bin to the most positive.

        Each sign has ``OCTAVES * OCTAVE_BINS`` bins, whose first and last are open. Zero is positive.
        """

    def edge_sums(
        self, values: Array, slopes: Array, labels: Array, factors: Sequence[int], least: float, floor: float
    ) -> Array:
        """A stack of two sums for each cell: of a weight, and of the weight times the edge's level.

        The weight is what the squared slope exceeds `floor` by, where the slope is at least `least`.
        The level is midway between the least and greatest `values` of a pixel and its face neighbours.
        """

    def blend(self, first: Array, second: Array, share: float) -> Array:
        """``first + share * second``."""

    def longest_pixel(self, stack: Array) -> Array:
        """float64 ``(channels,)``: the first of the pixels whose squares have the greatest sum."""

    def above_local_mean(self, values: Array, sums: Array, factors: Sequence[int]) -> Array:
        """The mask where `values` exceed the ratio of their cell's `edge_sums`."""

    def away_from_border(self, mask: Array, labels: Array) -> Array:
        """Of the pixels that count, those in `mask`, or those outside it if it holds most of the border.

        The border is the first and the last pixel that counts on each line longer than one.
        """
