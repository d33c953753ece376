"""The score that ranks candidates: how well a mask's boundary and an image's edges agree. It knows no model.

It is the cosine between the mask's gradient and what stands above the noise of the image's. So it pays
for a boundary that has no edge, and for an edge that has no boundary.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..backends.protocol import PROFILE_UNIT, Array, Evenness, HostArray
from ..image.pixels import Pixels
from ..image.summaries import BIN_EDGES, Distribution, Sample, middle
from .excerpts import blur_weights, blurred, excerpt_of

QUIET_SHARE, QUIET_NORMAL = 0.3, 0.385
"""Noise is read off the quietest steps, since edges may be many. That quantile of a normal's size is this."""
NOISE_IN_CROWD = 0.2
"""Of those steps. In a crowd even they are edges."""
NOISE_REACH = {2: 3.3, 3: 2.9}
"""In deviations. One gradient of pure noise in 200, or in 3D in 25, is longer."""
LEAST_NOISE = 1e-3
"""Of the image's deviation, for an image that has none."""
DIMMEST = 8.0
"""In deviations of the gradient's noise: the step whose edge only just stands out."""
BLURRED_STEP = 0.3
"""The steepest difference that the blurs leave of a step of one."""
KEPT_OF_STEP = 0.25
"""The sum of the squared differences that they leave of it."""
PERFECT = 0.6
"""The plain cosine of a sharp disc, whose edge the blurs have spread."""
CHANCE_PIXELS = 30
"""A boundary is taken to be at least this long, so that one steep pixel does not make it clear."""


class Verdict(NamedTuple):
    agreement: float
    """About 1 if the boundary and the edges are the same."""
    clarity: float
    """The mean edge along the boundary, in deviations of the noise."""


class Profile(NamedTuple):
    """A `Verdict` on each mask that a threshold can make of some values."""

    agreement: HostArray
    clarity: HostArray
    inflow: HostArray
    boundary: HostArray
    values: Distribution
    energy: float
    """Of all edges."""

    @property
    def thresholds(self) -> HostArray:
        return BIN_EDGES[:-1]

    def at(self, threshold: float) -> Verdict:
        return self.verdict(self.bin_of(threshold))

    def verdict(self, index: int) -> Verdict:
        return Verdict(float(self.agreement[index]), float(self.clarity[index]))

    def bin_of(self, threshold: float) -> int:
        return int(self.thresholds[:-1].searchsorted(threshold))


@dataclass(frozen=True, eq=False)
class Edges:
    """What stands above the noise of some values' gradient."""

    grid: Pixels
    gradient: Array
    noise: HostArray

    @classmethod
    def of(cls, grid: Pixels, smooth: Array, noise: HostArray, evenness: Evenness | None = None) -> "Edges":
        reach = (NOISE_REACH[grid.dimensions] * noise).tolist()
        return cls(grid, grid.backend.edges(smooth, grid.labels, grid.spacing, reach, evenness), noise)

    def profiles(self, *candidates: tuple[Array, Array | None]) -> list[Profile]:
        """For each pair of values and thresholds, as `Backend.edge_profile` takes them."""
        grid, backend, weights = self.grid, self.grid.backend, [1 / step for step in self.grid.spacing]
        sums = [backend.edge_profile(*pair, self.gradient, grid.labels, weights) for pair in candidates]
        moments, *tables = grid.download(backend.moments(self.gradient, None, grid.labels), *sums)
        noise = np.square(self.noise * weights)[np.greater(grid.shape, 1)].sum() + 1e-30
        energy = np.trace(moments[0, 1:, 1:]) + 1e-30

        def profile(table: HostArray) -> Profile:
            inflow, boundary = table[:2, ::-1].cumsum(1)[:, ::-1]
            agreement = inflow / np.sqrt(np.maximum(boundary, 1) * energy) / PERFECT
            clarity = inflow / np.maximum(boundary, CHANCE_PIXELS) / math.sqrt(noise / grid.dimensions)
            return Profile(agreement, clarity, inflow, boundary, Distribution(table[2]), energy)

        return [profile(table / PROFILE_UNIT) for table in tables]

    def judge(self, share_inside: Array) -> Verdict:
        return self.profiles((share_inside, None))[0].at(0.5)


def judge_in(grid: Pixels, values: Array, mask: Array) -> Verdict:
    """A mask against the edges of any values that are higher inside it, and whose deviation is about one."""
    excerpt, part = excerpt_of(grid, values, 1)
    smooth, sample = smooth_and_sample(excerpt.pixels, part)
    edges = Edges.of(excerpt.pixels, smooth, gradient_noise(excerpt.pixels, sample))
    return edges.judge(excerpt.of(mask.astype("float32")))


def smooth_and_sample(grid: Pixels, values: Array) -> tuple[Array, Sample]:
    """The values as their edges are taken, and a sample of both: the plain ones, then the smooth."""
    smooth = blurred(grid, blurred(grid, values))
    return smooth, grid.sample(grid.backend.xp.stack([values, smooth]))


def gradient_noise(
    grid: Pixels,
    sample: Sample,
    still: float = 0.0,
    spikes: float = 0.0,
    among: HostArray | None = None,
    is_crowded: bool = False,
) -> HostArray:
    """Along each axis, since lines of a sensor can differ: the deviation of the smooth values' differences.

    Steps of up to `still` count as noise, however rare they are, and it is at least white noise of `spikes`.
    `among` picks the sample's pixels to go by.
    """
    steps = np.abs(sample.neighbourhoods[1:] - sample.neighbourhoods[0])
    known = ~np.isnan(steps[:, 0]) & (True if among is None else among)
    (forward, central), quiet, white = white_gains(grid), np.zeros(len(steps)), []
    for axis, both in enumerate(steps):
        plain, smooth = both.compress(known[axis], axis=1)
        if len(plain):
            typical = middle(plain)  # Where most pixels tie, it is only the slope of the light.
            # No blur makes noise steeper, but in a small or crowded image it spreads edges over every pixel.
            quiet[axis] = min(
                middle(smooth, QUIET_SHARE) / QUIET_NORMAL,
                2 * typical if typical > still / 2 else plain.mean(),
            )
            white.append(_white_variance(plain, smooth, forward[axis]))
    if is_crowded:
        quiet *= NOISE_IN_CROWD
    floor = max(LEAST_NOISE, still * BLURRED_STEP / NOISE_REACH[grid.dimensions])
    return np.maximum(
        np.maximum(quiet / forward, max(math.sqrt(min(white, default=0)), spikes)) * central, floor
    )


def _white_variance(plain: HostArray, smooth: HostArray, gain: float) -> float:
    """Sparse photons show only in the mean squared step. So do edges, but those outlast a blur."""
    before, after = (float(np.vecdot(steps, steps)) / len(steps) for steps in (plain, smooth))
    if gain**2 >= KEPT_OF_STEP:
        return before / 2
    return max((KEPT_OF_STEP * before - after) / (2 * KEPT_OF_STEP - gain**2), 0)


def white_gains(grid: Pixels) -> HostArray:
    """``(2, axes)``: the deviations of the smooth forward and central differences of unit white noise."""
    return _white_gains(*blur_weights(grid))


@lru_cache(16)
def _white_gains(*beside: float) -> HostArray:
    taps = [np.convolve(once, once) for once in ([side, 1 - 2 * side, side] for side in beside)]
    kept = np.linalg.norm(taps, axis=1)
    differences = [[np.linalg.norm(np.convolve(row, by)) for row in taps] for by in ([1, -1], [0.5, 0, -0.5])]
    return differences / kept * kept.prod()
