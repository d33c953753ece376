"""All of a lattice's levels that has no edge: light of any shape, such as a glow or a soft shadow."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..backends.protocol import HostArray
from ..image.summaries import middle
from .trends import BIWEIGHT

SCARCE = 0.02
"""Where no more of a window counts, the slope keeps to the medians."""
BLUR, WIDE_BLUR = {2: 1.5, 3: 1.0}, 3.0
"""In points. With less of the first, faint objects are light too. The second spreads medians across edges."""


def edgeless(levels: HostArray) -> HostArray:
    """The levels, up to a constant, whose steps come closest to those that the edges leave."""
    from scipy import fft

    divergence, stiffness = np.zeros(levels.shape), np.zeros(levels.shape)
    for axis, waves in enumerate(np.ix_(*map(np.arange, levels.shape))):
        if waves.size > 1:
            slopes = _gentle_slopes(np.diff(levels, axis=axis).astype(np.float32), axis)
            divergence += np.diff(slopes, axis=axis, prepend=0, append=0)
            stiffness += np.square(2 * np.sin(np.pi / 2 * waves / waves.size))
    stiffness.flat[0] = np.inf
    return np.asarray(fft.idctn(-fft.dctn(divergence) / stiffness))  # Poisson's equation.


def _gentle_slopes(steps: HostArray, axis: int) -> HostArray:
    """An edge is a thin line among the steps, which a median leaves out. The others are averaged."""
    from scipy.ndimage import gaussian_filter, maximum_filter1d

    blurred = partial(gaussian_filter, mode="nearest", truncate=3)
    known = ~np.isnan(steps)
    steps = np.where(known, steps, 0)
    if not known.any():
        return steps
    slopes = _medians(steps)
    misfits = abs(steps - slopes)
    is_edge = maximum_filter1d(misfits > BIWEIGHT * middle(misfits[known]), 3, axis)
    trust = (known & ~is_edge).astype(np.float32)
    slopes = blurred(slopes, WIDE_BLUR)
    rest, weights = (blurred(each, BLUR[steps.ndim]) for each in ((steps - slopes) * trust, trust))
    return np.asarray(slopes + rest / (weights + SCARCE))


def _medians(values: HostArray) -> HostArray:
    """SciPy's filter takes several times as long."""
    side = 5 if values.ndim == 2 else 3  # About 25 points.
    ranked = np.empty((*values.shape, side**values.ndim), values.dtype)
    windows = sliding_window_view(np.pad(values, side // 2, "edge"), values.shape)
    for place, offset in enumerate(np.ndindex(windows.shape[: values.ndim])):
        ranked[..., place] = windows[offset]
    ranked.sort()
    return ranked[..., ranked.shape[-1] // 2].copy()
