"""An offset for every row, column or slice: a sensor's banding, hum, curtains, or a lamp that flickers.

Straight objects move whole lines too. But they move few, or nothing stronger lies across them.
"""

import math

import numpy as np

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, HostArray
from .canvas import Canvas, transects
from .levelling import Levelling
from .probes import LEAST_CONTRAST, Probes, grey_of, show_objects
from .profiles import LAGS, bends, has_outliers, is_white, own_part, profile_of, without_ramp
from .summaries import FAR_OUT, middle, quantiles, signs

PARTS = 4
"""Of the lines' length. Each must show the same offsets."""
ALIKE = 0.05
"""The share by which two halves of the lines may differ in roughness by chance."""
MOST_GAIN = 0.3
"""The share that strong bands may add to that, since they can scale the noise too."""


def find_bands(probes: Probes, canvas: Canvas, axis: int) -> Levelling | None:
    """Those that follow each other along that axis. The probes may be of a part of the canvas."""
    with np.errstate(all="ignore"):
        if not _hint_at_bands(probes.bundles[axis]):
            return None
        lines = transects(canvas, axis)
        grey = lines.sum(0)
        if not any(_are_banded(grey, lag) for lag in _lags(grey)):
            return None
        profiles = np.array(list(map(profile_of, lines)))
        if (own := own_part(profiles)) is None and not _is_interference(grey, profiles.sum(0)):
            return None
        offsets = profiles if own is None else profiles - own
        # A regular array of objects sways whole lines too, but levelling that would furrow the ground.
        is_calmer = _roughness(grey - offsets.sum(0)) < (1 - ALIKE) * _roughness(grey)
        return Levelling(axis, offsets - offsets.mean(1, keepdims=True)) if is_calmer else None


def _lags(lines: HostArray) -> list[int]:
    """Those for which the lines are long enough to show the next lag too."""
    return [lag for lag in LAGS[:-1] if 4 * 3 * lag <= lines.shape[-1]]


def _hint_at_bands(lines: HostArray) -> bool:
    """Whether the two halves of a few lines bend alike."""
    if lines.shape[1] < PARTS**2:
        return False
    steps = np.diff(grey_of(lines))
    steps[~np.isfinite(steps)] = 0
    halves = np.cumsum([steps[: len(steps) // 2].sum(0), steps[len(steps) // 2 :].sum(0)], 1)
    for lag in _lags(lines):
        first, second = signs(bends(halves, lag))
        # A short stack cannot be far beyond chance.
        is_alike = (first * second).sum() > min(FAR_OUT * math.sqrt(len(first)), 2 / 3 * len(first))
        if is_alike and _is_rough(halves.sum(0), lag):
            return True
    return False


def _is_rough(profile: HostArray, lag: int) -> bool:
    """Over thrice the lag, light bends nine times as much."""
    near, far = (middle(abs(bends(profile, each))) for each in (lag, 3 * lag))
    return far < 3 * near


def _are_banded(lines: HostArray, lag: int) -> bool:
    """Whether most bends over that lag go the same way in all parts."""
    ways = np.sign([quantiles(part) for part in np.array_split(bends(lines, lag), PARTS)])
    known = np.isfinite(ways).sum(0)
    agree = (abs(np.nansum(ways, 0)) == known)[known > PARTS // 2]
    return 2 * agree.sum() > len(agree) and _is_rough(np.nancumsum(quantiles(np.diff(lines))), lag)


def _is_interference(lines: HostArray, profile: HostArray) -> bool:
    """Whether a profile that is not white is faint, or a drift, or under stronger objects: no grating's."""
    waves = without_ramp(profile)
    if len(profile) < 3 * LAGS[-1] or has_outliers(waves) or has_outliers(np.diff(profile)):
        return False
    level = lines - profile
    noise = quantiles(abs(np.diff(level)).ravel()) / MEDIAN_NORMAL_DIFFERENCE
    amplitude = math.sqrt(2) * waves.std()
    unrest = np.sum([quantiles(abs(level[lag:] - level[:-lag])) for lag in LAGS[1:3]], 0)
    # A real edge wanders, and the rows of an array are rougher than the gaps between them.
    wanders = _excess(unrest, abs(np.gradient(profile))) > ALIKE
    is_array = abs(_excess(unrest, waves)) > min(ALIKE * (1 + amplitude / noise), MOST_GAIN)
    if wanders or is_array:
        return False
    return bool(
        amplitude < noise
        or is_white(np.diff(waves))
        or show_objects([level.T[None] * LEAST_CONTRAST / amplitude])
    )


def _excess(values: HostArray, by: HostArray) -> float:
    """The logarithm of their mean where `by` is high, over that where it is low."""
    high, low = (each[np.isfinite(each)] for each in np.array_split(values[np.argsort(-by)], 2))
    return float(np.log(high.sum() * len(low) / (low.sum() * len(high))))


def _roughness(lines: HostArray) -> float:
    """Of their calmest quarter, over all lags."""
    return math.prod(float(quantiles(abs(bends(lines, lag)).ravel(), 1 / 4)) for lag in _lags(lines))
