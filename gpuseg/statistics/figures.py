"""Which side of a view is the figure, and which the ground."""

import math

import numpy as np

from ..backends.protocol import HostArray
from ..image.summaries import BIN_CENTRES, BIN_EDGES, middle
from .crowds import WIDEST, at_own_scale
from .excerpts import blurred
from .light import on_border
from .views import View

PLAIN_SHARE = 3 / 8
"""Where one side has less of the image and one has less of the border, the border alone decides."""
VOTES = 1, 2 / 3, 1 / 3, 1 / 3
"""Between larger sides: for the more convex, the rougher, the smaller, and that with less of the border."""
ROUND = 0.3
"""A convexity that cells reach, and noise, stains and textures do not."""
TOSS_UP = 0.2
"""A lead that leaves the side in doubt."""


def lead(view: View) -> float:
    """About 1 if the figure is plainly the brighter side, -1 if the darker, and 0 if either could be."""
    level, rest = view.profile.thresholds[view.best_cut()], view.lattice.levels - view.trend
    odds = [_log_odds(each, level) for each in (rest, on_border(rest))]
    if view.crowding or min(map(abs, odds)) < math.log(1 / PLAIN_SHARE - 1):
        return float(np.dot(VOTES, [convexity(view), _roughness(view, level), *odds]))
    energies = view.profile.inflow * np.diff(BIN_EDGES)  # Of the edges at each level above the border's.
    return float(energies @ np.sign(BIN_CENTRES) / (abs(energies).sum() + 1e-30))


def convexity(view: View, sign: int | None = None) -> float:
    """1 if the best cut's brighter side is convex all along its outline, and -1 if the darker is.

    It goes by length, so the sharp notches between touching objects count for little.
    """
    if not (faces := view.faces_at(cut := view.best_cut(sign))):
        return 0.0
    grid, stack, _ = at_own_scale(view.excerpt.pixels, view.smooth, faces, 2 * WIDEST)
    values = grid.on_host(blurred(grid, stack[0]))  # Cells make stairs of the outline.
    bends = _bends(values, grid.spacing, view.profile.thresholds[cut])
    votes, count = np.nansum(np.sign(bends)), np.isfinite(bends).sum()
    beyond_chance = max(abs(votes) - 2 * math.sqrt(count), 0)  # A straight edge bends either way.
    return math.copysign(beyond_chance / max(count, 1), votes)


def _log_odds(values: HostArray, level: float) -> float:
    """Of their lying under it."""
    return math.log((1 + (values <= level).sum()) / (1 + (values > level).sum()))


def _bends(values: HostArray, spacing: tuple[float, ...], level: float) -> HostArray:
    """Beside each face of the outline: the mean curvature of the level set, times the cube of its slope."""
    axes = [axis for axis, size in enumerate(values.shape) if size > 1]
    if not axes:
        return np.zeros(0)
    above, beside = values > level, np.zeros(values.shape, bool)
    for axis in axes:
        crosses, own = np.diff(np.moveaxis(above, axis, 0), axis=0), np.moveaxis(beside, axis, 0)
        own[1:] |= crosses
        own[:-1] |= crosses
    first = np.array([np.gradient(values, spacing[axis], axis=axis) for axis in axes])
    second = np.array([np.gradient(first, spacing[axis], axis=1 + axis)[:, beside] for axis in axes])
    slopes = first[:, beside]
    return np.asarray(
        np.einsum("in,ijn,jn->n", slopes, second, slopes) - (slopes**2).sum(0) * np.trace(second)
    )


def _roughness(view: View, level: float) -> float:
    """1 if only what lies above the level has texture, and -1 if only the rest has."""
    smooth = view.sample.neighbourhoods[:, 1]
    steps = abs(smooth[1:] - smooth[0])
    sides = [steps[side & ~np.isnan(steps)] for side in (smooth[0] > level, smooth[0] <= level)]
    above, below = (middle(side) if len(side) else 0.0 for side in sides)
    return (above - below) / (above + below + view.edges.noise.mean())
