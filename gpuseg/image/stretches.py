"""A stack whose slices were each scaled on their own, so that the empty ones show only loud noise."""

import math

import numpy as np

from ..backends.protocol import HostArray
from .canvas import Canvas, filtered
from .layout import plane_axes, stack_axis
from .levelling import Levelling
from .probes import FULL_SCALES, STRAYS, Probes, grey_of, line_origins, probe_grids
from .profiles import profile_of
from .slices import SliceSamples
from .summaries import BEYOND_CHANCE, quantiles

LEAST_STRETCH = 1.3
"""Of the loudest slice over the quietest. Less does no harm."""


def find_stretches(probes: Probes, canvas: Canvas) -> Levelling | None:
    """If all slices reach one full scale or have one mean and deviation, though they differ in noise."""
    if min(shape := canvas.stack.shape[1:]) < 2:
        return None
    with np.errstate(all="ignore"):
        full = _reached_by_all(probes, canvas)
        if full is None and not _differ_in_noise(probes):
            return None
        grey, *colours = (_undoing(slices, full) for slices in SliceSamples.of(canvas))
    if grey is None and all(each is None for each in colours):
        return None
    usual = np.outer([0, 1], np.ones(shape[stack_axis(shape)])) if grey is None else grey
    offsets, gains = np.stack([usual if each is None else each for each in colours or [grey]], 1)
    return Levelling(stack_axis(shape), offsets, gains)


def _undoing(slices: SliceSamples, full: float | None) -> HostArray | None:
    """The offsets and the gains, if these slices need any."""
    if full is None and _are_standardised(slices.values):
        return _by_noise(slices)
    full = full or _passed_by_all(slices.values)
    return _by_grounds(slices, full) if full else None


def _by_grounds(slices: SliceSamples, full: float) -> HostArray | None:
    """If each ground's distance from one end of the scale goes with its noise."""
    noise = slices.noise
    for end in 0, full:
        # A quartile, since objects may fill half of a slice.
        distances = quantiles(abs(slices.values.T - end), 1 / 4)
        gains = distances.min() / distances
        evens_noise = LEAST_STRETCH * np.log(noise * gains).std() < np.log(noise).std()
        if evens_noise and LEAST_STRETCH * gains.min() < 1:
            return np.array([end * (gains - 1), gains])
    return None


def _by_noise(slices: SliceSamples) -> HostArray | None:
    """Each gets the same noise, and the ground of its neighbours."""
    gains = slices.noise.min() / slices.noise
    return np.array([profile_of(slices.values.T * gains), gains]) if gains.min() > 0 else None


def _differ_in_noise(probes: Probes) -> bool:
    """Of the few slices in which they run."""
    along = plane_axes(probes.shape)[1]
    depths = line_origins(probes.shape, along)[stack_axis(probes.shape)]
    steps = quantiles(abs(np.diff(grey_of(probes.bundles[along]))).T)
    noise = np.bincount(depths, steps)[np.unique(depths)]
    by_chance = 1 + 2 * BEYOND_CHANCE * math.sqrt(len(noise) / probes.bundles[along][0].size)
    return bool(noise.max() > max(LEAST_STRETCH, by_chance) * noise.min())


def _are_standardised(values: HostArray) -> bool:
    """As far as a sample of each can tell."""
    known = np.ma.masked_invalid(values)
    return bool(known.count() and max(abs(known.mean(1)).max(), abs(known.std(1) - 1).mean()) < STRAYS)


def _passed_by_all(values: HostArray) -> float | None:
    """One, if that is a high percentile of every slice, and zero a low one."""
    shares = np.array([(values < 0).mean(1), (values > 1).mean(1)])
    return 1 if shares.max() < STRAYS and (shares > 0).mean() > 1 - STRAYS else None


def _reached_by_all(probes: Probes, canvas: Canvas) -> float | None:
    """The full scale, if a few slices from the first to the last all hold it in some channel."""
    top = np.fmax.reduce(probes.overview, None)
    full = next((each for each in FULL_SCALES if each / 2 < top <= each), None)
    if full is None or (probes.overview == full).mean() > STRAYS:
        return None
    axis = stack_axis(shape := canvas.stack.shape[1:])
    some = canvas.with_lines(depths := probe_grids(shape)[2][axis], axis)
    if len(some.stack) > 1:
        some = filtered(some, lambda backend, stack: backend.xp.maximum(stack, stack.max(axis=0)), 0)
    places = some.holding(np.full(len(some.stack), full, "float32"))
    return (
        full if len(np.unique(np.unravel_index(places, some.stack.shape[1:])[axis])) == len(depths) else None
    )
