"""How histograms differ from block to block: the evidence for an object that has no edges."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.pixels import principal_axes
from ..image.problem import Problem, measured_once
from .features import feature_stack, fit_quantiser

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
ORDERED = 0.4
"""Of `Surplus.order`. Stripes on an even ground give under 0.1, and nuclei or ink over 0.8."""


@dataclass(frozen=True, eq=False)
class Surplus:
    """How blurred blocks' counts depart from the whole image's, in units of each bin's deviation."""

    from_counts: HostArray
    covariance: HostArray
    agreement: float
    """The leading variance, over the most that independent blocks would give."""
    chance_peak: float
    """The longest surplus that independent blocks would give."""
    order: float
    """1 if the blocks' cumulative histograms never cross, and near 0 if they differ only in spread."""

    def score_weights(self, peak: HostArray | None) -> HostArray:
        """From counts to a score of unit variance: along one block's surplus, or else the leading axis."""
        axis = principal_axes(self.covariance)[1][0] if peak is None else peak
        return (axis @ self.from_counts)[None] / math.sqrt(max(axis @ self.covariance @ axis, 1e-12))


def _fit_surplus(alone: HostArray, blurred: HostArray, shape: tuple[int, ...]) -> Surplus:
    """From the moments of the blocks' counts before and after the blur."""
    count, shares = alone[0, 0, 0], alone[0, 0, 1:] / alone[0, 0, 1:].sum()
    deviations = np.sqrt(shares + RARE_BIN)
    from_counts = (np.eye(BINS) - shares[:, None]) / deviations[:, None]
    unblurred, covariance = (
        from_counts @ moments[0, 1:, 1:] @ from_counts.T / count for moments in (alone, blurred)
    )

    kept, independent = np.prod([_blur_statistics(size) for size in shape], axis=0)
    by_chance = kept * unblurred
    leading, total = np.sqrt([np.linalg.eigvalsh(by_chance)[-1] + 1e-12, np.trace(by_chance) + 1e-12])
    # Bounds on a Gaussian matrix's greatest singular value (Gordon) and a Gaussian vector's length.
    chance_leading = leading + (total + MARGIN * leading) / math.sqrt(independent * count / math.prod(shape))
    chance_peak = total + leading * math.sqrt(2 * math.log(count / FALSE_PEAKS))

    to_cumulative = np.tri(BINS) * deviations
    cumulative = to_cumulative @ (covariance - by_chance) @ to_cumulative.T
    order = math.sqrt(max(cumulative.sum(), 0)) / max(np.sqrt(cumulative.diagonal().clip(0)).sum(), 1e-12)
    return Surplus(
        from_counts, covariance, np.linalg.eigvalsh(covariance)[-1] / chance_leading**2, chance_peak, order
    )


def _blur_statistics(size: int) -> tuple[float, float]:
    """Along an axis: the share of white noise's variance that the blur keeps, and the values it leaves."""
    # A box of three with zeros beyond the ends scales each sine by its own gain.
    gains = (1 + 2 * np.cos(np.pi * np.arange(1, size + 1) / (size + 1))) / 3
    powers = gains ** (2 * BLUR_PASSES)
    return powers.mean(), powers.sum() ** 2 / np.square(powers).sum()


class Blocks:
    """Each block's histogram, blurred with its neighbours'."""

    def __init__(self, problem: Problem, bins: Array, factors: tuple[int, ...]) -> None:
        self.backend = backend = problem.backend
        self.factors, self.grid = factors, problem.pooled(factors)
        counts = backend.block_histograms(bins, problem.labels, factors, BINS)
        self.blurred = backend.box_filter(counts, [1] * len(factors), BLUR_PASSES)
        moments = (backend.moments(stack, None, self.grid.labels) for stack in (counts, self.blurred))
        alone, blurred = problem.download(*moments)
        self.surplus = _fit_surplus(alone, blurred, self.grid.shape)

    @cached_property
    def peak(self) -> HostArray:
        """The longest surplus."""
        surplus = self.backend.mix(self.blurred, self.surplus.from_counts, np.zeros(BINS))
        return self.backend.to_host(self.backend.longest_pixel(surplus))

    @property
    def prominence(self) -> float:
        """The peak's square, over the most that independent blocks would give.

        Unlike the agreement, this does not fade as the image grows around a small object.
        """
        return np.square(self.peak).sum(axis=-1) / self.surplus.chance_peak**2

    def split(self) -> Array:
        """Part the blocks in two, along the way in which many of them differ, or else one does."""
        backend = self.backend
        weights = self.surplus.score_weights(None if self.surplus.agreement > 1 else self.peak)
        threshold = self.grid.distribution(backend.mix(self.blurred, weights, np.zeros(1))[0]).parting
        excess = backend.mix(self.blurred, -weights, np.expand_dims(threshold, -1))[0]
        return backend.sign_step(excess, None, self.grid.unbound_labels)


def measure_blocks(problem: Problem, features: str, least_side: float = 0) -> Blocks:
    usual = min(BLOCK_SIDE[problem.dimensions], problem.mean_side / FEWEST_BLOCKS)
    side = int(np.round(np.clip(least_side, usual, max(usual, 2 * problem.mean_side / FEWEST_BLOCKS))))
    return _blocks(problem, features, problem.factors(side))


def ordered_in_brightness(problem: Problem) -> bool:
    """Whether regions differ by being brighter or darker, and not just more or less varied."""
    blocks = measure_blocks(problem, "intensity" if len(problem.image) == 1 else "brightness")
    return bool(blocks.surplus.order > ORDERED)


@measured_once
def _blocks(problem: Problem, features: str, factors: tuple[int, ...]) -> Blocks:
    return Blocks(problem, _bins(problem, features), factors)


@measured_once
def _bins(problem: Problem, features: str) -> Array:
    return fit_quantiser(problem, features, BINS).apply(problem.backend, feature_stack(problem, features))
