"""Small or thin things in noise. Their height shows in a tail of the values before their edges do."""

import math
from statistics import NormalDist

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture, measured_once
from ..image.pixels import Pixels
from ..image.summaries import BEYOND_CHANCE, BIN_EDGES, Distribution
from .agreement import LEAST_NOISE, smooth_and_sample
from .light import NARROW, SCARCE, local_mean
from .views import View, view_of

DEPTHS = np.array([1, 2, 2.5, 3, 3.5, 4])
"""In deviations of a Gaussian. The first gives the scale, and the tails are compared at the others."""
SHARES = np.array([NormalDist().cdf(-depth) for depth in DEPTHS])
MISFIT = 0.02
"""Of each depth: what the histogram's bins and an uneven noise add to a tail."""
SPECKLE_SKEW = 16
"""For each share by which its short tail falls short of a Gaussian's. Objects leave that tail alone."""


def stands_out(picture: Picture, view: View, sign: int | None) -> bool:
    """Whether a tail is longer than chance, and half as long as on the finer scale. Noise wanes faster."""
    if view.cell == 1:
        return False
    own = _tail_on_scale(picture, view.mixture, view.cell, sign)
    return own > 1 and 2 * own > _tail_on_scale(picture, view.mixture, view.cell // 2, sign)


@measured_once
def _tail_on_scale(picture: Picture, mixture: tuple[float, ...], cell: int, sign: int | None) -> float:
    return tail_of(view_of(picture, mixture, cell), sign)


def tail_of(view: View, sign: int | None) -> float:
    """Over 1 if that of the view's detail is longer than noise could make it."""
    # The first look costs nothing, but uneven light passes it too.
    if (first := _lopsidedness(view, view.profile.values, sign, 0.0)) < 1:
        return first
    grid, rest = view.excerpt.pixels, view.lattice.levels - view.trend
    light = view.lattice.at(view.trend + (1 + SCARCE) * local_mean(rest, ~np.isnan(rest), 2 * NARROW))
    detail = light.subtract(grid.backend, view.values, 1, view.excerpt.places)
    smooth, sample = smooth_and_sample(grid, detail)
    return _lopsidedness(view, _off_border(grid).distribution(smooth), sign, _skew_of_noise(*sample.pixels))


def _off_border(grid: Pixels) -> Pixels:
    """A blur leaves the cells there noisier. An axis of a few cells is all border."""
    radii = [int(size > 8) for size in grid.shape]
    shares = grid.backend.box_filter(grid.counted.astype("float32")[None], radii, 1)[0]
    return grid.without(shares < 1 - 0.5 / 3 ** len(radii))


def _skew_of_noise(plain: HostArray, smooth: HostArray) -> float:
    """What the blur would leave of the plain values' skew, to which faint things add little."""
    offsets, deviation = plain - plain.mean(), plain.std() + LEAST_NOISE
    return float(4 / 3 * (offsets * offsets * offsets).mean() * smooth.std() / deviation**4)


def _lopsidedness(view: View, values: Distribution, sign: int | None, skew: float) -> float:
    """Over 1 if a tail exceeds the other by more than chance and the noise's skew allow."""
    below = np.r_[0, values.counts.cumsum()]
    # The longest boundary says how many cells one value of the noise takes.
    faces = min(view.faces_at(int(view.profile.boundary.argmax())), 1 / 2)
    independent = below[-1] * faces**view.excerpt.pixels.dimensions
    centre, *ends = np.interp(np.r_[1 / 2, SHARES, 1 - SHARES] * below[-1], below, BIN_EDGES)
    tails = dict(zip((-1, 1), abs(np.reshape(ends, (2, -1)) - centre), strict=True))
    deviation = min(tail[0] for tail in tails.values())
    if independent * SHARES[1] < 2 or deviation < max(view.still / BEYOND_CHANCE, LEAST_NOISE):
        return 0.0
    # The first part is a quantile's standard error.
    error = np.hypot(np.sqrt(2 * math.pi * SHARES / independent) * np.exp(DEPTHS**2 / 2), MISFIT * DEPTHS)
    is_compared = (DEPTHS > 1) & (SHARES * below[-1] > 2)

    def excess(side: int) -> float:
        long, short = tails[side] / deviation, tails[-side] / deviation
        shortfall = short[0] - (short[2] + error[2]) / DEPTHS[2]
        # Cornish and Fisher's first term, on both tails.
        allowed = max(side * skew, SPECKLE_SKEW * shortfall, 0) * DEPTHS**2 / 3
        return float(((long - short - allowed) / error)[is_compared].max(initial=0))

    return max(map(excess, [sign] if sign else tails)) / BEYOND_CHANCE
