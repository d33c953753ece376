"""What first masks are made from."""

from typing import Protocol

from .arrays import Array

OCTAVE_BINS, LEAST_OCTAVE, OCTAVES = 16, -20, 32
"""`Backend.float_histogram` cuts each octave from ``2 ** LEAST_OCTAVE`` up into equal bins."""


class StartOperations(Protocol):
    def float_histogram(self, values: Array, labels: Array) -> Array:
        """int64 counts of float32 values, from the most negative bin to the most positive.

        Each sign has ``OCTAVES * OCTAVE_BINS`` bins, whose first and last are open. Zero is positive.
        """

    def away_from_border(self, mask: Array, labels: Array) -> Array:
        """Of the pixels that count, those in `mask`, or those outside it if it holds most of the border.

        The border is the first and the last pixel that counts on each line longer than one.
        """
