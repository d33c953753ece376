"""How histograms differ from block to block: the evidence for an object that has no edges."""

import math
from functools import cached_property

import numpy as np

from .backends.protocol import Array, HostArray
from .features import feature_stack, fit_quantiser
from .pixels import principal_axes
from .problem import Problem, measured_once

BINS = 16
BLOCK_SIDE = {2: 8, 3: 4}
FEWEST_BLOCKS = 8
"""Along a side. Blocks shrink to fit a small image."""
RARE_BIN = 0.1 / BINS
"""Added to each bin's share, so that a few stray pixels in an empty bin do not look like a pattern."""
BLUR_PASSES = 2

MARGIN = 0.5
"""Added to the bound on the agreement of independent blocks. White noise then lies five deviations below."""
FALSE_PEAKS = 1e-3
"""A bound on the chance that Gaussian blocks show an outstanding one."""


class Blocks:
    """Each block's histogram, blurred with its neighbours', and how these vary over the image.

    A block's *surplus* is its counts less those that the whole image would give it, over their deviations.
    """

    def __init__(self, problem: Problem, bins: Array, factors: tuple[int, ...]) -> None:
        backend = problem.backend
        self.factors, self.grid = factors, problem.pooled(factors)
        counts = backend.block_histograms(bins, problem.labels, factors, BINS)
        self.blurred = backend.box_filter(counts, [1] * len(factors), BLUR_PASSES)
        (alone, _), (together, _) = problem.download(
            *(backend.moments(stack, None, self.grid.labels) for stack in (counts, self.blurred))
        )
        self.count = alone[0, 0]
        shares = alone[0, 1:] / alone[0, 1:].sum()
        self.deviations = np.sqrt(shares + RARE_BIN)
        self.to_surplus = (np.eye(BINS) - shares[:, None]) / self.deviations[:, None]

        kept, independent = np.prod([_blur_statistics(size) for size in self.grid.shape], axis=0)
        self.independent = independent * self.count / math.prod(self.grid.shape)
        self.covariance = self._surplus_covariance(together)
        self.by_chance = kept * self._surplus_covariance(alone)
        """What `covariance` would be if the blocks were independent."""

    def _surplus_covariance(self, moments: HostArray) -> HostArray:
        return self.to_surplus @ moments[1:, 1:] @ self.to_surplus.T / self.count

    def agreement(self) -> float:
        """The blurred surplus's leading variance, over the most that independent blocks would give.

        That is Gordon's bound on the greatest singular value of a Gaussian matrix.
        """
        leading, total = _deviations(self.by_chance)
        bound = leading + (total + MARGIN * leading) / math.sqrt(self.independent)
        return (_deviations(self.covariance)[0] / bound) ** 2

    @cached_property
    def peak(self) -> HostArray:
        """The blurred surplus of the block where it is longest."""
        backend = self.grid.backend
        surplus = backend.mix(self.blurred, self.to_surplus, np.zeros(BINS)).reshape(BINS, -1)
        return backend.to_host(surplus.take((surplus * surplus).sum(axis=0).argmax(), axis=1))

    def prominence(self) -> float:
        """The peak's squared length, over the most that independent blocks would give.

        Unlike `agreement`, this does not fade as the image grows around a small object.
        """
        leading, total = _deviations(self.by_chance)
        bound = total + leading * math.sqrt(2 * math.log(self.count / FALSE_PEAKS))
        return float(np.linalg.norm(self.peak) / bound) ** 2

    def order(self) -> float:
        """1 if the blocks' cumulative histograms never cross, and near 0 if they differ only in spread."""
        to_cumulative = np.tri(BINS) * self.deviations
        covariance = to_cumulative @ (self.covariance - self.by_chance) @ to_cumulative.T
        return math.sqrt(max(covariance.sum(), 0)) / max(np.sqrt(covariance.diagonal().clip(0)).sum(), 1e-12)

    def split(self) -> Array:
        """Part the blocks in two, along the way in which many of them differ, or else one does."""
        backend = self.grid.backend
        axis = principal_axes(self.covariance)[1][0] if self.agreement() > 1 else self.peak
        weights = (axis @ self.to_surplus)[None] / math.sqrt(max(axis @ self.covariance @ axis, 1e-12))
        threshold = self.grid.distribution(backend.mix(self.blurred, weights, np.zeros(1))[0]).parting
        excess = backend.mix(self.blurred, -weights, np.array([threshold]))[0]
        return backend.sign_step(excess, None, self.grid.unbound_labels)


def _deviations(covariance: HostArray) -> tuple[float, float]:
    """Along the leading axis, and in all."""
    variances = principal_axes(covariance)[0] + 1e-12
    return math.sqrt(variances[0]), math.sqrt(variances.sum())


def _blur_statistics(size: int) -> tuple[float, float]:
    """Along an axis: the share of white noise's variance that the blur keeps, and the values it leaves."""
    # A box of three with zeros beyond the ends scales each sine by its own gain.
    gains = (1 + 2 * np.cos(np.pi * np.arange(1, size + 1) / (size + 1))) / 3
    powers = gains ** (2 * BLUR_PASSES)
    return powers.mean(), powers.sum() ** 2 / np.square(powers).sum()


def measure_blocks(problem: Problem, features: str, least_side: float = 0) -> Blocks:
    usual = min(BLOCK_SIDE[problem.dimensions], problem.mean_side / FEWEST_BLOCKS)
    side = max(usual, min(least_side, 2 * problem.mean_side / FEWEST_BLOCKS))
    return _blocks(problem, features, problem.factors(side))


@measured_once
def _blocks(problem: Problem, features: str, factors: tuple[int, ...]) -> Blocks:
    return Blocks(problem, _bins(problem, features), factors)


@measured_once
def _bins(problem: Problem, features: str) -> Array:
    return fit_quantiser(problem, features, BINS).apply(problem.backend, feature_stack(problem, features))
