"""The broad, level parts of a lattice, whatever their shapes and however sharp the steps between them."""

import numpy as np

from ..backends.protocol import HostArray
from ..image.pixels import mean_side


def in_points(levels: HostArray, reach: float) -> float:
    """That share of a lattice's side."""
    return reach * mean_side(levels.shape, (1,) * levels.ndim)


def radius_of(levels: HostArray, reach: float) -> int:
    return max(round(in_points(levels, reach)), 2)


def terraces(levels: HostArray, reach: float) -> HostArray:
    """A grey opening. Its window may leave the lattice, so that a band along the border counts as broad."""
    from scipy.ndimage import maximum_filter, minimum_filter

    radius = radius_of(levels, reach)
    pads = [radius * (size > 1) for size in levels.shape]
    padded = np.pad(np.where(np.isnan(levels), np.inf, levels), np.c_[pads], "edge")
    lows = minimum_filter(padded, 2 * radius + 1)
    highs = maximum_filter(np.where(lows < np.inf, lows, np.nanmin(levels)), 2 * radius + 1)
    return highs[tuple(slice(pad, pad + size) for pad, size in zip(pads, levels.shape, strict=True))]


def with_tips(opened: HostArray, levels: HostArray, reach: float, margin: float) -> HostArray:
    """With the corners and bulges that the window has cut off: what goes on at a terrace's own level."""
    from scipy.ndimage import binary_opening, binary_propagation, maximum_filter

    tops = maximum_filter(opened, 2 * radius_of(levels, reach) + 1)
    # Opened, since the rim of any object passes through that level.
    is_top = binary_opening(abs(levels - tops) < margin, np.ones([3] * levels.ndim))
    is_low = tops - opened > 2 * margin
    tips = binary_propagation(is_top & ~is_low, mask=is_top) & is_low
    with_blur = maximum_filter(tips, 7)
    return np.where(with_blur, np.fmax(opened, np.minimum(tops, levels)), opened)
