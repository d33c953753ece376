"""How histograms differ from block to block: the evidence for an object that has no edges."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..backends.protocol import Array, HostArray
from ..caching import lazy
from ..image.picture import Picture, measured_once
from ..image.pixels import Pixels, principal_axes
from .agreement import Verdict, judge_in
from .features import Features, fit_quantiser, quantised
from .moments import longest_pixel
from .mottle import measure_mottle
from .quantisers import FAINT_VARIANCE
from .storage import block_tint

BINS = 16
BLOCK_SIDE = {2: 8, 3: 4}
FEWEST_BLOCKS = 8
"""Along a side. Blocks shrink to fit a small image."""
BLOCK_IN_MOTTLES = 3
"""Narrower blocks would share their noise."""
RARE_BIN = 0.1 / BINS
"""Added to each bin's share, so that a few stray pixels in an empty bin do not look like a pattern."""
BLUR_PASSES = 2

MARGIN = 0.5
"""Added to the bound on the agreement of independent blocks. White noise then lies five deviations below."""
FALSE_PEAKS = 1e-3
"""A bound on the chance that Gaussian blocks show an outstanding one."""
ORDERED, ORDERED_PEAK = 0.6, 0.85
"""Stripes give under 0.1, skewed noise up to 0.5, and nuclei, ink or light over 0.8. One block is noisier."""
WIDESPREAD = 3
"""Under this agreement, one block that stands out says more than the covariance, which is mostly chance."""


@dataclass(frozen=True, eq=False)
class Surplus:
    """How blurred blocks' counts depart from the whole image's, in units of each bin's deviation."""

    from_counts: HostArray
    covariance: HostArray
    agreement: float
    """The leading variance, over the most that independent blocks would give."""
    chance_peak: float
    """The longest surplus that independent blocks would give."""
    deviations: HostArray
    beyond_chance: HostArray
    """The covariance, less that of independent blocks."""

    def excess_along(self, axis: HostArray) -> float:
        """The blurred blocks' variance, beyond that of independent ones."""
        return float(axis @ self.beyond_chance @ axis)

    def score_weights(self, axis: HostArray) -> HostArray:
        """From counts to a score of unit variance along a surplus."""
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

    agreement = np.linalg.eigvalsh(covariance)[-1] / chance_leading**2
    return Surplus(from_counts, covariance, agreement, chance_peak, deviations, covariance - by_chance)


@lru_cache(16)
def _blur_statistics(size: int) -> tuple[float, float]:
    """Along an axis: the share of white noise's variance that the blur keeps, and the values it leaves."""
    # A box of three with zeros beyond the ends scales each sine by its own gain.
    gains = (1 + 2 * np.cos(np.pi * np.arange(1, size + 1) / (size + 1))) / 3
    powers = gains ** (2 * BLUR_PASSES)
    return powers.mean(), powers.sum() ** 2 / np.square(powers).sum()


class Blocks:
    """Each block's histogram, blurred with its neighbours'."""

    def __init__(self, grid: Pixels, bins: Array, factors: tuple[int, ...], counts: Array) -> None:
        self.backend = backend = grid.backend
        self.grid, self.bins, self.factors, self.counts = grid, bins, factors, counts
        self.blurred = backend.box_filter(counts, [1] * len(factors), BLUR_PASSES)
        moments = (backend.moments(stack, None, grid.labels) for stack in (counts, self.blurred))
        alone, blurred = grid.download(*moments)
        self.surplus = _fit_surplus(alone, blurred, grid.shape)

    def without_trend(self, degree: int = 2) -> "Blocks":
        """Less the change in their histograms that light could have made: a polynomial along each axis."""
        backend, axes = self.backend, range(len(self.factors))
        pixels, scores = backend.to_host(self.counts.sum(axis=0)), backend.to_host(self.scores)
        light = np.zeros_like(scores)
        for axis in axes:
            others = tuple(other for other in axes if other != axis)
            weights, rest = (each.sum(others, keepdims=True) for each in (pixels, scores - light))
            terms = np.vander(np.linspace(-1, 1, weights.size), degree + 1)
            fit = np.linalg.lstsq(terms * weights.reshape(-1, 1), rest.ravel(), rcond=None)[0]
            light += pixels * (terms @ fit).reshape(weights.shape)
        return self.without(backend.asarray(light))

    def without(self, light: Array) -> "Blocks":
        """Less the change in their histograms that goes with these values of the blocks, whose mean is 0."""
        along = light / ((light * light).sum() ** 0.5 + np.float32(1e-30))
        each = (self.counts * along).sum(axis=tuple(range(1, self.counts.ndim)), keepdims=True)
        return Blocks(self.grid, self.bins, self.factors, self.counts - each * along)

    @lazy
    def peak(self) -> HostArray:
        """The longest surplus."""
        surplus = self.backend.mix(self.blurred, self.surplus.from_counts, np.zeros(BINS))
        return longest_pixel(self.backend, surplus)

    @property
    def prominence(self) -> float:
        """The peak's square, over the most that independent blocks would give.

        Unlike the agreement, this does not fade as the image grows around a small object.
        """
        return np.square(self.peak).sum(axis=-1) / self.surplus.chance_peak**2

    @property
    def dependence(self) -> float:
        """Over 1 if the blocks differ by more than those of independent pixels could."""
        return (
            self.surplus.agreement
            if self.surplus.agreement > 1
            else max(self.surplus.agreement, self.prominence)
        )

    @lazy
    def are_ordered(self) -> bool:
        """Whether regions differ by being brighter or darker, and not just more or less varied."""
        surplus = self.surplus
        is_widespread = surplus.agreement > WIDESPREAD or surplus.agreement > max(self.prominence, 1)
        spread = surplus.beyond_chance if is_widespread else np.outer(self.peak, self.peak)
        to_cumulative = np.tri(BINS) * surplus.deviations
        cumulative = to_cumulative @ spread @ to_cumulative.T
        # It is 1 if the blocks' cumulative histograms never cross.
        order = math.sqrt(max(cumulative.sum(), 0)) / (np.sqrt(cumulative.diagonal().clip(0)).sum() + 1e-12)
        return bool(order > (ORDERED if is_widespread else ORDERED_PEAK))

    @property
    def axis(self) -> HostArray:
        """The way in which many blocks differ, or else one does."""
        return principal_axes(self.surplus.covariance)[1][0] if self.surplus.agreement > 1 else self.peak

    @property
    def scores(self) -> Array:
        """Each block's own place along that axis."""
        weights = self.surplus.score_weights(self.axis)
        return self.backend.mix(self.counts, weights, np.zeros(1))[0]

    @property
    def pixel_scores(self) -> Array:
        """What each pixel adds to its block's score."""
        return self.backend.asarray(self.surplus.score_weights(self.axis)[0].astype(np.float32))[self.bins]

    @lazy
    def split(self) -> Array:
        """Part the blocks in two along that axis."""
        backend, weights = self.backend, self.surplus.score_weights(self.axis)
        threshold = self.grid.distribution(backend.mix(self.blurred, weights, np.zeros(1))[0]).parting
        excess = backend.mix(self.blurred, -weights, np.expand_dims(threshold, -1))[0]
        return backend.sign_step(excess, None, self.grid.labels)

    @lazy
    def verdict(self) -> Verdict:
        """On that split, by the edges of the scores, whose tails are short whatever the noise."""
        grid = replace(self.grid, spacing=(1.0,) * len(self.factors))
        return judge_in(grid, self.scores, self.split)


def measure_blocks(picture: Picture, features: Features, least_side: float = 0) -> Blocks:
    return blocks_of_side(picture, features, max(least_side, BLOCK_IN_MOTTLES * measure_mottle(picture).side))


def blocks_of_side(picture: Picture, features: Features, least_side: float = 0) -> Blocks:
    usual = min(BLOCK_SIDE[picture.dimensions], picture.mean_side / FEWEST_BLOCKS)
    side = int(np.round(np.clip(least_side, usual, max(usual, 2 * picture.mean_side / FEWEST_BLOCKS))))
    return _blocks(
        picture, _without_tint(picture) if features == "intensity" else features, picture.factors(side)
    )


def _without_tint(picture: Picture) -> Features:
    """A picture of one hue differs from block to block in the tint that JPEG leaves, which is no pattern."""
    brightness, covariance = picture.intensities.brightness, picture.intensities.covariance
    is_of_one_hue = 1 - brightness @ covariance @ brightness < max(FAINT_VARIANCE, block_tint(picture) ** 2)
    return brightness if is_of_one_hue and len(brightness) > 1 else "intensity"


def blocks_of_mixture(picture: Picture, mixture: tuple[float, ...]) -> Blocks:
    return measure_blocks(picture, "intensity" if len(mixture) == 1 else mixture)


def brightness_varies(picture: Picture) -> bool:
    """Whether blocks differ beyond chance by being brighter or darker, as objects and light make them."""
    blocks = blocks_of_mixture(picture, picture.intensities.brightness)
    return blocks.dependence > 1 and blocks.are_ordered


@measured_once
def _blocks(picture: Picture, features: Features, factors: tuple[int, ...]) -> Blocks:
    bins = _bins(picture, features)
    counts = picture.backend.block_histograms(bins, picture.labels, factors, BINS)
    return Blocks(picture.pooled(factors), bins, factors, counts)


@measured_once
def _bins(picture: Picture, features: Features) -> Array:
    return quantised(picture, features, fit_quantiser(picture, features, BINS))
