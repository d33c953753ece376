"""Salt and pepper: pixels of the least or the greatest value, strewn so thickly that some touch."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .probes import Probes, probe_positions
from .summaries import FAR_OUT, middle

LONE_SHARE = 0.003
"""Fewer seldom meet in threes, so `Backend.despike` takes them all."""
REACH, SOLID = 2, 0.4
"""The radius of a box, and the share of it that a round object fills at its rim."""
MOST_CHECKED = 128
SPIKE = 0.7
"""Of the lone pixels toward one end, the share at the very end. Clipped noise has more short of it."""


def find_impulses(probes: Probes, read: Callable[[HostArray], HostArray]) -> list[float]:
    """Their values, given a way to read the stack at flat places."""
    ends = (float(extreme.reduce(probes.overview, None)) for extreme in (np.fmin, np.fmax))
    common = [
        end for end in ends if LONE_SHARE < np.mean(probes.overview == end) < 1 / 2 and np.isfinite(end)
    ]
    with np.errstate(invalid="ignore", over="ignore"):
        return [value for value in common if _is_strewn(value, probes, read)]


def _is_strewn(value: float, probes: Probes, read: Callable[[HostArray], HostArray]) -> bool:
    shape, axis = probes.shape, int(np.argmax(probes.shape))
    away = abs(probes.bundles[axis] - value)
    own, beside = away[..., 1:-1], np.minimum(away[..., :-2], away[..., 2:])
    steps = abs(np.diff(away))[(away[..., 1:] > 0) & (away[..., :-1] > 0)]
    if not (steps > 0).any():
        return False
    # A few photons mostly tie, and their steps are no jumps.
    is_lone = beside - own > np.maximum(FAR_OUT * max(middle(steps), steps[steps > 0].min()), own)
    channel, line, place = np.nonzero(is_lone & (own == 0))
    if len(place) <= max(LONE_SHARE * own.size / 2, SPIKE * is_lone.sum()):
        return False

    # A line one pixel wide looks the same where it is crossed, but it goes on.
    flat = Probes.of(probe_positions(shape)[None], shape).bundles[axis][0, line, place + 1]
    some = slice(None, None, -(-len(flat) // MOST_CHECKED))
    box = np.array(list(itertools.product(*([-1, 0, 1] if size > 1 else [0] for size in shape)))).T
    around = np.array(np.unravel_index(flat[some], shape))[..., None] + box[:, box.any(0)][:, None]
    places = np.ravel_multi_index(tuple(around), shape, "wrap")
    holds = read(places.ravel()).reshape(-1, *places.shape)[channel[some], np.arange(len(places))] == value
    by_chance = np.mean(away == 0) * holds.shape[1]
    return bool(holds.sum(1).mean() < by_chance + 1)


def without_impulses(backend: Backend, stack: Array, values: Sequence[float]) -> Array:
    """Each takes the mean of its sound neighbours, unless it is part of a saturated object."""
    xp = backend.xp

    def around(each: Array, radius: int = 1) -> Array:
        return backend.box_filter(xp.ascontiguousarray(each, "float32"), [radius] * (stack.ndim - 1), 1)

    is_sound, is_impulse = xp.isfinite(stack), xp.zeros(stack.shape, bool)
    solid = SOLID * around(xp.ones(stack.shape, bool), REACH)
    for value in values:
        holds = stack == value
        is_sound &= ~holds
        is_impulse |= holds & (around(holds, REACH) < solid)
    weights = around(is_sound)
    # Sums that run along a line leave a little rounding where there is nothing.
    is_impulse &= weights > 1e-3
    means = around(xp.where(is_sound, stack, 0)) / xp.maximum(weights, 1e-3)
    return xp.where(is_impulse, means, stack)
