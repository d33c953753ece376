"""Contrast against the light, and its edges."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .arrays import Array, HostArray

LEAST_PEAK_WEIGHT = 1e-9
LEAST_GROUND = 0.17
"""Of a neighbourhood. Where less of it lies under the usual threshold, no object ends."""
CREST_FADE = 0.4
PROFILE_UNIT, MOST_TERM = 1 << 24, 1 << 14
"""`Backend.edge_profile` counts in parts of one, and clips what a single pixel adds."""
OCTAVE_BINS, LEAST_OCTAVE, OCTAVES = 16, -20, 32
"""`Backend.float_histogram` cuts each octave from ``2 ** LEAST_OCTAVE`` up into equal bins."""


class Evenness(NamedTuple):
    """How `Backend.edges` evens out strong and weak ones."""

    heights: Array
    """For each pixel. Its gradient is divided by ``sqrt(1 + (height / knee) ** 2)``."""
    knee: float
    depth: float
    """Gradients fade to nothing as values fall from 0 to ``-depth``."""
    crest: float
    """They also fade over the last `CREST_FADE` of the way up to this many heights."""


class ContrastOperations(Protocol):
    """`values` are float32, one for each pixel. A pixel's box holds those that share a corner with it."""

    def despike(self, values: Array, labels: Array) -> Array:
        """Clip each value to between the second least and the second greatest other value in its box."""

    def blur(self, values: Array, labels: Array, beside: Sequence[float]) -> Array:
        """Weigh each box by ``(beside, 1 - 2 beside, beside)`` along each axis.

        A pixel stands in for those that are ignored or beyond the border.
        """

    def flatten(self, values: Array, gain: float, lattice: HostArray, places: Sequence[HostArray]) -> Array:
        """``gain * values``, less the `lattice`, continued linearly to each axis's fractional indices."""

    def peak_sums(
        self, values: Array, smooth: Array, labels: Array, factors: Sequence[int], usual: float
    ) -> Array:
        """Three sums for each cell.

        They are of the weight ``max(smooth, 0) ** 2``, of it times `values`, and of
        ``(smooth < usual) - LEAST_GROUND``.
        """

    def peak_threshold(
        self,
        sums: Array,
        values: Array | None,
        shape: Sequence[int],
        factors: Sequence[int],
        share: float,
        floor: float,
        usual: float,
        labels: Array | None = None,
    ) -> Array:
        """`share` of the ratio of each pixel's `peak_sums`, less `values`.

        That share is at most `usual` where the third sum is negative, and always at least `floor`.
        With `labels`, the result is the mask that obeys them and holds the values above that threshold.
        """

    def edges(
        self,
        values: Array,
        labels: Array,
        spacing: Sequence[float],
        noise: Sequence[float],
        evenness: Evenness | None,
    ) -> Array:
        """A stack of the gradient's components, times ``max(0, 1 - 1 / sum((difference / noise) ** 2))``."""

    def float_histogram(self, values: Array, labels: Array) -> Array:
        """int64 counts of float32 values, from the most negative bin to the most positive.

        Each sign has ``OCTAVES * OCTAVE_BINS`` bins, whose first and last are open. Zero is positive.
        """

    def edge_profile(
        self, values: Array, thresholds: Array | None, edges: Array, labels: Array, weights: Sequence[float]
    ) -> Array:
        """int64 ``(3, bins)``, by the bins of `float_histogram`. Values up to their threshold count as 0.

        Summed from a bin upward, the rows describe the mask of those values: the flow of `edges` into it,
        its boundary, and its pixels. The first two weigh each face by its axis.
        """
