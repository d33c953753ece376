"""Histograms, and the densities and forces that follow from them."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

from .arrays import Array, HostArray


class Smoothing(NamedTuple):
    """How two histograms become densities.

    The kernel is ``(1 - tail) G(h) + tail G(tail_width)`` with ``h = width * smaller_area ** -exponent``.
    """

    width: float
    exponent: float = 0.0
    tail: float = 0.0
    tail_width: float = 0.0
    boundary_weight: float = 1.0
    """What a pixel counts for if a face neighbour is on the other side."""


class SpeedForm(IntEnum):
    """The formula that turns two densities into a force."""

    PRINTED = 0
    AREA_WEIGHTED = 1
    LOG_RATIO = 2


class SpeedRule(NamedTuple):
    """A formula in ``r = sqrt((q + leak p + floor) / (p + leak q + floor))``, clipped to ``+-limit``."""

    form: SpeedForm
    leak: float
    floor: float
    limit: float


class Speeds(NamedTuple):
    """What two histograms of ``n`` bins imply."""

    table: Array
    """float32 ``(n,)``: the force on a pixel of each bin."""
    densities: Array
    """float64 ``(2, n)``, each row summing to one, or zero for an empty side."""
    moments: Array
    """The force's `Backend.moments`."""


class Counted(NamedTuple):
    """A mask and its `Backend.histograms`."""

    mask: Array
    histograms: Array


class DensityOperations(Protocol):
    def quantise(self, values: Array, low: float, high: float, count: int) -> Array:
        """The uint8 index of each float32 value's bin, among `count` equal bins. The end bins are open."""

    def nearest_word(self, stack: Array, codebook: HostArray) -> Array:
        """The uint8 index of each pixel's nearest row of `codebook`."""

    def histograms(
        self, bins: Array, mask: Array, labels: Array, count: int, earlier: Counted | None = None
    ) -> Array:
        """int64 ``(side, 2, count)``: pixels away from the boundary, then pixels that touch it.

        Given `earlier` ones, it counts only the pixels that have changed side, and overwrites those.
        """

    def block_histograms(self, bins: Array, labels: Array, factors: Sequence[int], count: int) -> Array:
        """A stack of `count` channels: how many of each cell's pixels are in each bin."""

    def speeds(self, histograms: Array, distances: Array, smoothing: Smoothing, rule: SpeedRule) -> Speeds:
        """From `histograms` to a force, given the float64 ``(count, count)`` distances between bins."""
