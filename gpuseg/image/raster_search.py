"""A fine lattice over all of a picture: a camera's colour filters, a halftone, a fibre bundle or a screen.

It is the picture's own unless it runs through broad objects and their ground alike.
"""

import numpy as np

from ..backends.protocol import HostArray
from .bands import PARTS
from .blemishes import Spans
from .canvas import Canvas
from .layout import plane_axes
from .probes import Probes, grey_of
from .rasters import Raster
from .summaries import middle
from .waves import LOBE, WIDEST_PERIOD, Waves

SPECK_PERIOD = 4
"""Up to this, they are no larger than hot pixels, and are not wanted even if nothing else shows."""
STRETCH = 6 * WIDEST_PERIOD
"""In pixels: what is read at each end of the probes."""
INSET = 1 / 3
"""Of their length. A round stop hides the ends."""
PATCH = 1024
"""The side of what is read in the middle of the picture. A quarter of that is tried first."""


def find_raster(probes: Probes, canvas: Canvas, spans: Spans) -> Raster | None:
    """The probes are of those indices of the canvas."""
    axes, is_read = plane_axes(probes.shape), len(spans) == 2 and min(probes.shape) >= STRETCH
    with np.errstate(all="ignore"):
        swing = all(_swing(probes.bundles[axis]) for axis in axes)
        is_all_over = is_read and all(_repeat(lines, 0) for lines in probes.bundles)
        if not (is_read and (swing or is_all_over or all(_repeat(lines, INSET) for lines in probes.bundles))):
            return Raster(axes, 2) if swing else None
        waves = Waves.of(patch := _middle(canvas, spans, PATCH // 4))
        raster = waves.raster()
        if swing:
            return raster or Raster(axes, 2)
        if raster and patch.shape != probes.shape:
            waves = Waves.of(patch := _middle(canvas, spans, PATCH))
            raster = waves.raster()
        if not raster:
            return None
        period = round(max(raster.period, waves.period))
        is_fine = period <= SPECK_PERIOD and is_all_over and waves.leave_no_gaps()
        return raster if is_fine or _span_edges(waves, patch, raster.blurred(patch), period) else None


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


def _repeat(lines: HostArray, inset: float) -> bool:
    """Whether they show one fine wave at that share of their length from both ends."""
    skipped = int(inset * (lines.shape[-1] - STRETCH))
    lines = lines[..., skipped : lines.shape[-1] - skipped]
    steps = np.diff([grey_of(lines[..., :STRETCH]), grey_of(lines[..., -STRETCH:])])
    power = abs(np.fft.rfft(np.where(np.isfinite(steps), steps, 0) * np.hanning(STRETCH - 1), STRETCH)) ** 2
    shares = np.nansum(power / power.sum(-1, keepdims=True), 1)
    shares = np.hstack([shares, shares[:, -2 : -2 - LOBE : -1]])
    beside = np.maximum(shares[:, : -2 * LOBE], shares[:, 2 * LOBE :])
    # Pixels that were enlarged into blocks echo the slowest steps.
    slowest = shares[:, :LOBE].max(1, keepdims=True)
    return bool((shares[:, LOBE:-LOBE] > 2 * np.maximum(beside, slowest)).all(0).any())


def _span_edges(waves: Waves, patch: HostArray, smooth: HostArray, period: int) -> bool:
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
