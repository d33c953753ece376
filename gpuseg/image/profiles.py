"""The ground's level from line to line, and which part of that is the picture's own."""

import math
from collections.abc import Sequence

import numpy as np

from ..backends.protocol import MEDIAN_NORMAL_DIFFERENCE, HostArray
from .summaries import BEYOND_CHANCE, FAR_OUT, MEDIAN_NORMAL_SIZE, middle, quantiles

LAGS = 1, 3, 9, 27
"""In lines. What varies more slowly is light."""
MOST_STEPS = 16
"""More are a pattern."""
CURVE_TERMS = 9
"""Of a polynomial that follows a haze, or the fading with depth."""


def bends(values: HostArray, lag: int) -> HostArray:
    return np.asarray(2 * values[..., lag:-lag] - values[..., : -2 * lag] - values[..., 2 * lag :])


def is_white(values: HostArray) -> bool:
    """Whether none agrees with the next few beyond chance. Their mean is 0."""
    likeness = max(abs(values[lag:] @ values[:-lag]) for lag in range(1, 5)) / (values @ values)
    return bool(likeness * math.sqrt(len(values)) < BEYOND_CHANCE)


def has_outliers(values: HostArray) -> bool:
    away = abs(values - middle(values))
    return bool(away.max() > FAR_OUT * middle(away) / MEDIAN_NORMAL_SIZE)


def profile_of(lines: HostArray) -> HostArray:
    """By least squares from the median steps over each lag, which objects hardly sway."""
    from scipy.linalg import solveh_banded

    count = lines.shape[1]
    lags = [lag for lag in LAGS if lag < count]
    normal, right = np.zeros((1 + lags[-1], count)), np.zeros(count)  # The diagonal, and those below it.
    for lag in lags:
        steps = np.nan_to_num(quantiles(lines[:, lag:] - lines[:, :-lag]))
        normal[lag] = -1
        for end, way in (np.s_[lag:], 1), (np.s_[:-lag], -1):
            normal[0, end] += 1
            right[end] += way * steps
    return np.r_[0, solveh_banded(normal[:, 1:], right[1:], lower=True)]


def without_ramp(profile: HostArray) -> HostArray:
    return np.asarray(profile - _fitted(profile, _design(len(profile))))


def own_part(profiles: HostArray) -> HostArray | None:
    """Of each channel's: the stairs or the curve that leave no layer. None if neither does.

    A mere ramp counts as noise, since one that is fitted to noise could outweigh the objects.
    """
    grey, count = profiles.sum(0), profiles.shape[1]
    if not (steps := _steps(grey)):
        return np.zeros_like(profiles) if _holds_no_layer(without_ramp(grey)) else None
    designs = [_design(count, steps), _design(count, terms=min(CURVE_TERMS, count // 4))]
    rests = [grey - _fitted(grey, each) for each in designs]
    # A step's place was free too.
    spent = np.array([2 * len(steps) + 2, designs[1].shape[1]])
    best = int(np.argmin(np.log(np.var(rests, 1)) + spent * math.log(count) / count))
    if not _holds_no_layer(rests[best]) or (best == 0 and len(steps) == MOST_STEPS):
        return None
    return _fitted(profiles.T, designs[best]).T


def _holds_no_layer(rest: HostArray) -> bool:
    """Whether it is white, or swings faster still, as interleaved slices do."""
    return is_white(rest) or bool(rest[1:] @ rest[:-1] < 0)


def _steps(profile: HostArray) -> list[int]:
    """Where its mean changes far more than white noise's would, as at a layer's side."""
    deviation, steps = middle(abs(np.diff(profile))) / MEDIAN_NORMAL_DIFFERENCE, list[int]()
    widths = [width for width in (*LAGS, 3 * LAGS[-1]) if 3 * width < len(profile)]
    sums, rises = np.zeros(1 + len(profile)), np.zeros((len(widths), 1 + len(profile)))
    while len(steps) < MOST_STEPS:
        sums[1:] = (profile - _fitted(profile, _design(len(profile), steps))).cumsum()
        for row, width in zip(rises, widths, strict=True):
            row[width:-width] = abs(bends(sums, width)) / math.sqrt(2 * width)
        rises[:, steps] = 0
        if rises.max() <= FAR_OUT * deviation:
            break
        steps.append(int(rises.max(0).argmax()))
    return steps


def _design(count: int, steps: Sequence[int] = (), terms: int = 2) -> HostArray:
    """A column for each step, and for each term of a polynomial."""
    stairs = np.arange(count)[:, None] >= np.array(steps, int)
    return np.hstack([stairs, np.vander(np.linspace(-1, 1, count), terms)])


def _fitted(values: HostArray, design: HostArray) -> HostArray:
    return np.asarray(design @ np.linalg.lstsq(design, values, rcond=None)[0])
