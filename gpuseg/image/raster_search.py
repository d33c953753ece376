"""A fine lattice over all of a picture: a camera's colour filters, a halftone, a fibre bundle or a screen.

It is the picture's own unless it runs through broad objects and their ground alike.
"""

from typing import NamedTuple, Self

import numpy as np

from ..backends import select_backend
from ..backends.protocol import HostArray
from .bands import PARTS
from .blemishes import Spans
from .canvas import Canvas
from .layout import plane_axes
from .probes import Probes, grey_of
from .rasters import Raster
from .summaries import FAR_OUT, MEDIAN_NORMAL_SIZE, middle, quantiles

WIDEST_PERIOD = 8
"""In pixels. The dots of a coarser lattice are large enough to be what is wanted."""
SPECK_PERIOD = 4
"""Up to this, they are no larger than hot pixels, and are not wanted even if nothing else shows."""
COARSEST = Raster((0, 1), WIDEST_PERIOD, 2)
STRETCH = 6 * WIDEST_PERIOD
"""In pixels: what is read at each end of the probes."""
PATCH = 1024
"""The side of what is read in the middle of the picture. A quarter of that is tried first."""
LOBE = 3
"""In bins: under Hann's window, a wave has died away so far from its peak."""
LEFT = 0.02
"""Of a raster's height, after the blur."""


def find_raster(probes: Probes, canvas: Canvas, spans: Spans) -> Raster | None:
    """The probes are of those indices of the canvas."""
    axes, is_read = plane_axes(probes.shape), len(spans) == 2 and min(probes.shape) >= STRETCH
    with np.errstate(all="ignore"):
        swing = all(_swing(probes.bundles[axis]) for axis in axes)
        is_likely = is_read and (swing or all(map(_repeat, probes.bundles)))
        glimpsed = _Waves.of(_middle(canvas, spans, PATCH // 4)).raster() if is_likely else None
        if swing:
            return glimpsed or Raster(axes, 2)
        if not glimpsed:
            return None
        waves = _Waves.of(patch := _middle(canvas, spans, PATCH))
        if not (raster := waves.raster()):
            return None
        period = round(max(raster.period, waves.period))
        is_fine = period <= SPECK_PERIOD and waves.leave_no_gaps()
        return raster if is_fine or _span_edges(waves, patch, _blurred(patch, raster), period) else None


def _middle(canvas: Canvas, spans: Spans, side: int) -> HostArray:
    patch = grey_of(canvas.picked([span[max(len(span) - side, 0) // 2 :][:side] for span in spans]))
    return np.where(np.isfinite(patch), patch.astype(float), np.nan)


def _swing(lines: HostArray) -> bool:
    """Whether a quarter do so from pixel to pixel and from end to end, as under most colour filters.

    Half of them do not if two of the filters pass alike.
    """
    if (length := (lines.shape[-1] - 1) // (2 * PARTS) * 2) < PARTS:
        return False
    steps = np.diff(grey_of(lines[..., : PARTS * length + 1])).reshape(-1, PARTS, length // 2, 2)
    first, second = steps[..., 0], steps[..., 1]
    rises, falls = (first > 0) & (second < 0), (first < 0) & (second > 0)
    leads = 2 * (np.count_nonzero(rises, -1) - np.count_nonzero(falls, -1)) / length
    return bool(((leads > 1 / 2).all(1) | (leads < -1 / 2).all(1)).mean() > 1 / 4)


def _repeat(lines: HostArray) -> bool:
    """Whether both of their ends show one fine wave."""
    steps = np.diff([grey_of(lines[..., :STRETCH]), grey_of(lines[..., -STRETCH:])])
    power = abs(np.fft.rfft(np.where(np.isfinite(steps), steps, 0) * np.hanning(STRETCH - 1), STRETCH)) ** 2
    shares = np.nansum(power / power.sum(-1, keepdims=True), 1)
    shares = np.hstack([shares, shares[:, -2 : -2 - LOBE : -1]])
    beside = np.maximum(shares[:, : -2 * LOBE], shares[:, 2 * LOBE :])
    # Pixels that were enlarged into blocks echo the slowest steps.
    slowest = shares[:, :LOBE].max(1, keepdims=True)
    return bool((shares[:, LOBE:-LOBE] > 2 * np.maximum(beside, slowest)).all(0).any())


def _blurred(patch: HostArray, raster: Raster) -> HostArray:
    return np.asarray(raster.removed(select_backend("numpy"), patch[None])[0])


def _spectrum(values: HostArray) -> HostArray:
    """Its sum is their mean square."""
    window = np.outer(*map(np.hanning, values.shape))
    return np.asarray(abs(np.fft.fft2(values * window)) ** 2 / (values.size * np.square(window).sum()))


class _Waves(NamedTuple):
    """The sharp peaks of a spectrum."""

    detail: HostArray
    """Of the patch that has them."""
    bins: HostArray
    frequencies: HostArray
    """Both are ``(n, 2)``."""
    powers: HostArray

    @classmethod
    def of(cls, patch: HostArray) -> Self:
        from scipy.ndimage import maximum_filter, uniform_filter

        detail = patch - _blurred(patch, COARSEST)
        power, side = _spectrum(np.nan_to_num(detail)), 2 * LOBE + 1
        floor = middle(power.ravel()) / np.log(2)
        is_top = power == maximum_filter(power, side, mode="wrap")
        bins = np.argwhere(is_top & (power > max(FAR_OUT**2 * floor, LEFT**2 / 4 * power.max())))
        ring = np.argwhere(np.pad(np.zeros((side, side)), 1, constant_values=1)) - LOBE - 1
        around = power[*((bins[:, None] + ring) % power.shape).transpose(2, 0, 1)].max(1, initial=0)
        bins = bins[power[*bins.T] > FAR_OUT * around]
        powers = uniform_filter(power, side, mode="wrap")[*bins.T] * side**2
        return cls(detail, bins, (bins / power.shape + 1 / 2) % 1 - 1 / 2, powers)

    @property
    def height(self) -> float:
        return float(np.sqrt(self.powers.sum()))

    @property
    def period(self) -> float:
        """Of the strongest."""
        return float(1 / np.hypot(*self.frequencies[self.powers.argmax()]))

    @property
    def cross(self) -> bool:
        """Whether a strong one runs across the strongest. Fringes have none, and come off with no blur."""
        angles = np.arctan2(*self.frequencies.T)
        is_across = abs(np.sin(angles - angles[self.powers.argmax()])) > 1 / 2
        return bool((16 * self.powers[is_across] > self.powers.max()).any())

    def raster(self) -> Raster | None:
        """That with the least blur, if they are fine and make much of the usual detail."""
        usual = quantiles(abs(self.detail).ravel()) / MEDIAN_NORMAL_SIZE
        if not 2 * self.height > usual or self.period > WIDEST_PERIOD + 1 / 2 or not self.cross:
            return None
        periods = np.arange(2, WIDEST_PERIOD + 1 / 8, 1 / 4)
        rasters = [Raster((0, 1), period, passes) for period in periods for passes in (1, 2)]
        # Slower waves are beats with the pixels' own grid, which no blur mends.
        fine = self.powers * (np.hypot(*self.frequencies.T) > 1 / (WIDEST_PERIOD + 1))
        enough = [each for each in rasters if each.gains(self.frequencies) ** 2 @ fine < LEFT**2 * fine.sum()]
        return min(enough, key=lambda each: each.passes * each.period**2, default=COARSEST)

    def show_in(self, detail: HostArray) -> bool:
        power = _spectrum(detail)
        return bool(power[*self.bins[self.powers.argmax()]] > FAR_OUT**2 * middle(power.ravel()))

    def leave_no_gaps(self) -> bool:
        """Whether the strongest keeps a quarter of its height everywhere."""
        phases = np.tensordot(self.frequencies[self.powers.argmax()], np.indices(self.detail.shape), 1)
        heights = abs(_blurred(self.detail * np.exp(2j * np.pi * phases), COARSEST))
        return bool(4 * np.fmin.reduce(heights, None) > quantiles(heights.ravel()))


def _span_edges(waves: _Waves, patch: HostArray, smooth: HostArray, period: int) -> bool:
    """Whether the smooth patch has edges, and the waves go on over broad stretches on both of their sides."""
    from scipy.ndimage import maximum_filter, minimum_filter

    def top(values: HostArray, periods: int) -> HostArray:
        """Infinite near a border or a gap, where a slope would seem to end as an edge does."""
        values = np.nan_to_num(values, nan=np.inf, posinf=np.inf)
        return np.asarray(maximum_filter(values, periods * period + 1, mode="constant", cval=np.inf))

    low, high = -top(-smooth, 6), top(smooth, 6)
    span, steps, detail = high - low, top(smooth, 2) + top(-smooth, 2), np.nan_to_num(patch - smooth)
    # Lesser steps come from beats, or from dots that differ at random.
    least = max(waves.height / 2, span[span < np.inf].max(initial=0) / 3, 3 * middle(steps.ravel(), 1 / 4))
    is_edge = steps > np.maximum(least, 2 / 3 * span)
    by_edges = maximum_filter(is_edge, 4 * period + 1) & (span > least)
    sides = smooth < low + span / 4, smooth > high - span / 4
    cores = (minimum_filter(side & by_edges, period + 1) for side in sides)
    return all(core.sum() > (2 * period) ** 2 and waves.show_in(detail * core) for core in cores)
