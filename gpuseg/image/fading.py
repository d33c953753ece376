"""A stack that fades with depth, as tissue absorbs the light or a dye bleaches.

From slice to slice that is far steeper than light across a picture, and it takes the noise down too.
"""

import numpy as np

from ..backends.protocol import HostArray
from .canvas import Canvas, transects
from .layout import stack_axis
from .levelling import Levelling
from .probes import STRAYS, Probes
from .profiles import has_outliers, profile_of, without_ramp
from .slices import SliceSamples
from .summaries import middle, quantiles

FEWEST_SLICES = 8
MOST_LINES = 0.7
"""The share of them that must fade. Objects disturb the others."""


def find_fading(probes: Probes, canvas: Canvas) -> Levelling | None:
    """If the ground falls or rises all the way through. It becomes level, and its noise even."""
    axis = stack_axis(shape := canvas.stack.shape[1:])
    with np.errstate(all="ignore"):
        if min(*shape, *probes.shape) < FEWEST_SLICES or not _most_fade(probes.bundles[axis].sum(0)):
            return None
        lines = transects(canvas, axis)
        profiles = np.array(list(map(profile_of, lines)))
        grey, fall = lines.sum(0), profiles.sum(0)
        # Layers rise and fall, or are abrupt. A tilted one sways the profile, but leaves its ground level.
        is_steady = 2 * without_ramp(fall).var() < fall.var() and not has_outliers(np.diff(fall))
        if not (is_steady and _unevenness(grey - fall) < (1 - STRAYS) * _unevenness(grey)):
            return None
        gains = _evening_out(SliceSamples.of(canvas)[0].noise)[None]
        grounds = profiles + quantiles((lines - profiles[:, None]).reshape(len(lines), -1).T)[:, None]
    return Levelling(axis, grounds * gains - grounds.mean(1, keepdims=True), gains)


def _most_fade(lines: HostArray) -> bool:
    """From each quarter to the next, and in all by more than their noise."""
    rises = np.diff([part.mean(1) for part in np.array_split(lines, 4, 1)], axis=0)
    if not (is_known := np.isfinite(rises).all(0)).any():
        return False
    total = middle(rises[:, is_known].sum(0))
    is_common = (rises[:, is_known] * total > 0).mean(1).min() > MOST_LINES
    return bool(is_common and abs(total) > middle(abs(np.diff(lines[is_known])).ravel()))


def _unevenness(lines: HostArray) -> float:
    """The lower quartile of their rises over a quarter of their length."""
    lag = lines.shape[1] // 4
    return float(quantiles(abs(lines[:, lag:] - lines[:, :-lag]).ravel(), 1 / 4))


def _evening_out(noise: HostArray) -> HostArray:
    """Smooth gains, or none if some slice has no noise. An empty one has NaN."""
    depths, is_known = np.linspace(-1, 1, len(noise)), np.isfinite(noise)
    if is_known.sum() < FEWEST_SLICES or not noise[is_known].all():
        return np.ones(len(noise))
    logs = np.polyval(np.polyfit(depths[is_known], np.log(noise[is_known]), 2), depths)
    return np.asarray(np.exp(logs.mean() - logs))
