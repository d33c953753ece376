"""Small summaries of an array, which stand in for it on the host."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import LEAST_OCTAVE, OCTAVE_BINS, OCTAVES, Array, HostArray

TAIL = 0.001
ONE_MODE = 0.65
"""Otsu's split explains 2 / pi of a Gaussian's variance, and more where there really are two classes."""
FAR_OUT = 5
"""In deviations."""
BEYOND_CHANCE = 3.5
"""In deviations. About one value of Gaussian noise in 4000 lies higher."""
FEW = 4
"""Pieces. More are objects, and what is fainter beside them is a counterstain, a ruling or the like."""

BIN_EDGES = np.interp(
    np.arange(OCTAVES * OCTAVE_BINS + 1) / OCTAVE_BINS,
    np.arange(OCTAVES + 1),
    2.0 ** (LEAST_OCTAVE + np.arange(OCTAVES + 1)),
)
BIN_EDGES = np.concatenate([-BIN_EDGES[:0:-1], [0], BIN_EDGES[1:]])
BIN_CENTRES = (BIN_EDGES[:-1] + BIN_EDGES[1:]) / 2
MEDIAN_NORMAL_SIZE = 0.675
"""The median size of a standard normal variable."""


def middle(values: HostArray, share: float = 1 / 2) -> float:
    """A median or another quantile, in a fraction of NumPy's time."""
    rank, values = int(share * len(values)), values.copy()
    values.partition(rank)
    return float(values[rank])


def quantiles(values: HostArray, share: float = 1 / 2) -> HostArray:
    """Along the first axis, of those that are not NaN. Unlike NumPy's it is quick, and silent if all are."""
    ranked = np.sort(values, axis=0)
    if np.isnan(ranked[-1]).any():
        ranks = share * ((ranked == ranked).sum(0) - 1)
        low, high = np.take_along_axis(ranked, np.array([np.floor(ranks), np.ceil(ranks)], int), 0)
    else:
        rank = share * (len(ranked) - 1)
        low, high = ranked[math.floor(rank)], ranked[math.ceil(rank)]
    return np.asarray((low + high) / 2)


def are_few(areas: Array, many: int = FEW) -> bool:
    """By default, so few that they may be debris. Each counts by its area, so specks add nothing."""
    areas = areas.astype(float)
    return bool(areas.sum() ** 2 < many * (areas**2).sum())


def signs(values: HostArray) -> HostArray:
    """As bytes, with 0 for NaN."""
    return np.asarray((values > 0).view(np.int8) - (values < 0).view(np.int8))


class Distribution(NamedTuple):
    """All of an array's values, each to within a few percent: a `Backend.float_histogram`."""

    counts: HostArray

    @property
    def median(self) -> float:
        below = self.counts.cumsum()
        return BIN_CENTRES[(2 * below >= below[-1]).argmax()]

    @property
    def mean(self) -> float:
        return self.counts @ BIN_CENTRES / self.counts.sum()

    @property
    def mean_square(self) -> float:
        return self.counts @ np.square(BIN_CENTRES) / self.counts.sum()

    @property
    def otsu_threshold(self) -> float:
        """The value that splits the others into two classes of least variance."""
        between = self._variance_between()
        # Empty bins between the classes all tie, and the middle of the gap is the safest.
        best = BIN_EDGES[1:][between >= between.max() * (1 - 1e-9)]
        return (best[0] + best[-1]) / 2

    @property
    def parting(self) -> float:
        """Otsu's threshold, unless that cuts one mode in two and misses a few values that lie far out."""
        variance = self.mean_square - self.mean**2
        present = BIN_CENTRES[self.counts > 0] - self.mean
        farthest = present[np.abs(present).argmax()]
        if self._variance_between().max() < ONE_MODE * variance and farthest**2 > FAR_OUT**2 * variance:
            return self.mean + farthest / 2
        return self.otsu_threshold

    def _variance_between(self) -> HostArray:
        """Between the two classes, for a split after each bin."""
        shares = self.counts / self.counts.sum()
        below, moment = shares.cumsum(), (shares * BIN_CENTRES).cumsum()
        return np.square(moment[-1] * below - moment) / np.maximum(below * (1 - below), 1e-12)


class Steps(NamedTuple):
    """The distances between face neighbours."""

    mean: float
    mean_square: float
    median: float
    ties: float
    """The share that are zero."""


class Sample(NamedTuple):
    """Scattered pixels and their next neighbours: what `Backend.gather` gives."""

    neighbourhoods: HostArray

    @property
    def pixels(self) -> HostArray:
        """``(channels, n)``."""
        pixels = self.neighbourhoods[0]
        return pixels.compress(~np.isnan(pixels[0]), axis=1)

    def mixed(self, mixture: tuple[float, ...]) -> HostArray:
        """``(1 + axes, n)``: the neighbourhoods in one mixture of the channels."""
        return np.einsum("c,acn->an", mixture, self.neighbourhoods)

    @property
    def percentiles(self) -> HostArray:
        """``(channels, 2)``: the range of all but a `TAIL` at each end."""
        ranked = np.sort(self.pixels)
        tail = int(TAIL * ranked.shape[1])
        return ranked[:, [tail, -1 - tail]]

    @property
    def steps(self) -> Steps:
        squares = np.square(self.neighbourhoods[1:] - self.neighbourhoods[0]).sum(1)
        if not len(squares := squares[~np.isnan(squares)]):
            return Steps(0.0, 0.0, 0.0, 0.0)
        steps = np.sqrt(squares)
        return Steps(steps.mean(), squares.mean(), middle(steps), np.count_nonzero(steps == 0) / len(steps))
