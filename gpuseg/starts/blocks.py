"""A start from the way that histograms differ between blocks, and the test for "no object"."""

import math

import numpy as np

from ..backends.protocol import Array, HostArray
from ..features import feature_stack, fit_quantiser
from ..measures import grain, otsu_threshold, visible_edges
from ..pixels import gaussian_blur, principal_axes
from ..problem import Problem, measured_once
from ..sides import oriented

BINS = 16
BLOCK_SIDE = {2: 8, 3: 4}
FEWEST_BLOCKS = 4
"""Along a side. Blocks shrink to fit a small image."""
RARE_BIN = 0.1 / BINS

SIGN_FLIPS = 8
WHITE_GRAIN = 0.3
BLOCK_IN_GRAINS = 4
SIGNIFICANT = {"white": 1.25, "correlated": 1.75}
"""How far the blocks' leading variance must exceed the greatest that chance gives."""
ORDERED = 0.4
"""Stripes on an even ground give 0.2, and real objects that differ in brightness 0.58 or more."""


class _Blocks:
    """How each block's histogram departs from the image's."""

    def __init__(self, problem: Problem, bins: Array, side: float) -> None:
        backend = problem.backend
        self.factors = problem.factors(min(side, problem.mean_side / FEWEST_BLOCKS))
        self.grid = problem.pooled(self.factors)
        counts = backend.block_histograms(bins, problem.labels, self.factors, BINS)
        totals = self.grid.side_moments(counts, self.grid.counted)[0, 0, 1:]
        self.shares = totals / totals.sum()
        # Counts less those expected, so that a part-filled block says less.
        self.surplus = backend.mix(counts, np.eye(BINS) - self.shares[:, None], np.zeros(BINS))
        self.scale = 1 / np.sqrt(self.shares + RARE_BIN)

    def blurred(self, signs: HostArray | None = None) -> Array:
        backend = self.grid.backend
        surplus = self.surplus if signs is None else self.surplus * backend.asarray(signs)
        return gaussian_blur(backend, surplus, [1.0] * len(self.factors))

    def leading_axis(self, blurred: Array) -> tuple[float, HostArray]:
        """The variance of the main way in which blocks differ, and the weight of each bin in it."""
        covariance = self.grid.mean_and_covariance(blurred)[1]
        variances, axes = principal_axes(covariance * np.outer(self.scale, self.scale))
        return float(variances[0]), axes[0] * self.scale

    def significance(self) -> float:
        """The leading variance, over the greatest one after random sign flips undo the blocks' agreement."""
        rng = np.random.default_rng(0)
        flips = (rng.choice(np.array([-1, 1], np.float32), self.grid.shape) for _ in range(SIGN_FLIPS))
        by_chance = max(self.leading_axis(self.blurred(signs))[0] for signs in flips)
        return self.leading_axis(self.blurred())[0] / max(by_chance, 1e-30)


def _bins(problem: Problem, features: str) -> Array:
    return fit_quantiser(problem, features, BINS).apply(problem.backend, feature_stack(problem, features))


@measured_once
def _intensity_bins(problem: Problem) -> Array:
    return _bins(problem, "intensity")


def block_start(problem: Problem, features: str = "intensity") -> Array | None:
    """Split the blocks along the main way in which their histograms differ. None if there is no object."""
    backend = problem.backend
    bins = _intensity_bins(problem) if features == "intensity" else _bins(problem, features)
    if not problem.hints.promise_object and not _shows_object(problem, bins):
        return None
    blocks = _Blocks(problem, bins, BLOCK_SIDE[problem.dimensions])
    blurred = blocks.blurred()
    scores = backend.mix(blurred, blocks.leading_axis(blurred)[1][None], np.zeros(1))[0]
    split = scores > otsu_threshold(blocks.grid, scores)
    return oriented(problem, problem.spread(split, blocks.factors))


def _shows_object(problem: Problem, bins: Array) -> bool:
    """Whether the image is more than noise, white or correlated."""
    # Blocks much wider than the grain are independent of each other, unless an object ties them together.
    side = max(BLOCK_SIDE[problem.dimensions], BLOCK_IN_GRAINS / math.sqrt(max(grain(problem), 1e-6)))
    needed = SIGNIFICANT["white" if grain(problem) >= WHITE_GRAIN else "correlated"]
    return _Blocks(problem, bins, side).significance() >= needed or visible_edges(problem) is not None


def ordered_in_brightness(problem: Problem) -> bool:
    """Whether regions differ by being brighter or darker, and not just more or less varied."""
    backend, xp = problem.backend, problem.backend.xp
    low, high = backend.to_host(xp.stack([problem.brightness.min(), problem.brightness.max()])).tolist()
    bins = backend.quantise(problem.brightness[0], low, high, BINS)
    blurred = _Blocks(problem, bins, BLOCK_SIDE[problem.dimensions]).blurred()
    cumulative = backend.mix(blurred, np.tri(BINS), np.zeros(BINS))
    return bool(xp.abs(cumulative.sum(axis=0)).sum() > ORDERED * xp.abs(cumulative).sum())
