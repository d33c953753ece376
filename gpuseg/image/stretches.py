"""A stack whose slices were each stretched to the full scale, so that the empty ones show only loud noise."""

import numpy as np

from .canvas import Canvas
from .layout import stack_axis
from .levelling import Levelling
from .probes import FULL_SCALES, STRAYS, Probes, probe_grids
from .slices import SliceSamples
from .summaries import quantiles

LEAST_STRETCH = 1.3
"""Of the loudest slice over the quietest. Less does no harm."""


def find_stretches(probes: Probes, canvas: Canvas) -> Levelling | None:
    """If all slices reach the full scale, and each ground's distance from one end goes with its noise."""
    shape, top = canvas.stack.shape[1:], np.fmax.reduce(probes.overview, None)
    full = next((each for each in FULL_SCALES if each / 2 < top <= each), None)
    if (
        full is None
        or min(shape) < 2
        or (probes.overview == full).mean() > STRAYS
        or not _all_reach(canvas, full)
    ):
        return None
    with np.errstate(all="ignore"):
        slices = SliceSamples.of(canvas)
        noise = slices.noise
        for end in 0, full:
            # A quartile, since objects may fill half of a slice.
            distances = quantiles(abs(slices.values.T - end), 1 / 4)
            gains = distances.min() / distances[None]
            evens_noise = LEAST_STRETCH * np.log(noise * gains).std() < np.log(noise).std()
            if evens_noise and LEAST_STRETCH * gains.min() < 1:
                return Levelling(stack_axis(shape), end * (gains - 1), gains)
    return None


def _all_reach(canvas: Canvas, value: float) -> bool:
    """Of a few slices from the first to the last."""
    axis = stack_axis(shape := canvas.stack.shape[1:])
    some = canvas.with_lines(depths := probe_grids(shape)[2][axis], axis)
    places = some.holding(np.full(len(some.stack), value, "float32"))
    return len(np.unique(np.unravel_index(places, some.stack.shape[1:])[axis])) == len(depths)
