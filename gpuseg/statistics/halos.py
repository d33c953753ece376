"""Whether objects lie in halos of the opposite sign, as in phase contrast.

Both sides then share the same edges, so neither the score nor the border tells which is the object, and
together they swing about the ground as a pattern does. But only the halo fades into the ground with no edge.
"""

import numpy as np

from ..backends.protocol import Array, Tally
from ..image.picture import Picture, measured_once
from ..image.summaries import BIN_EDGES
from .moments import mean_difference
from .views import CLEAR, LEAST_SHARE, View, view_of

FAINTEST_HALO = 0.07
"""Of the range of levels at which there are edges."""
STEEP = 0.3
"""Of the usual edge. A halo's outer slope is less."""
BESIDE_EDGE = 4
"""In cells: how far from an edge its halo is read, and half the width of the least open ground."""


@measured_once
def side_within_halos(picture: Picture) -> int | None:
    """1 for bright objects in dark halos, and -1 for the reverse."""
    view = view_of(picture, picture.intensities.brightness, 1)
    profile, ground = view.profile, view.profile.bin_of(view.ground_level)
    # An ordinary edge ends at the ground's level, where one with a halo is still steep.
    if view.verdict().clarity < CLEAR or 2 * profile.inflow[ground] < profile.inflow.max():
        return None
    shares = (profile.inflow.clip(0) * np.diff(BIN_EDGES)).cumsum()
    shares /= shares[-1]
    span = np.ptp(profile.thresholds[shares.searchsorted([LEAST_SHARE, 1 - LEAST_SHARE])])
    if view.excerpt.has_cuts:  # Its strips may be too narrow to hold both an edge and open ground.
        view = view_of(picture, view.mixture, 2)
    height = _height_outside_edges(view, 2 * FAINTEST_HALO * span)
    sign, beyond = (-1, shares[ground]) if height > 0 else (1, 1 - shares[ground])
    return sign if abs(height) > FAINTEST_HALO * span and beyond > LEAST_SHARE else None


def _height_outside_edges(view: View, calm: float) -> float:
    """Above the ground farther out, on the side that is reached from where all keeps that near its level."""
    grid, backend = view.excerpt.pixels, view.excerpt.pixels.backend

    def near(mask: Array, reach: int) -> Array:
        return grid.near(mask, [round(reach / step) for step in grid.spacing])

    heights, squares = view.smooth - view.ground_level, (view.edges.gradient**2).sum(0)
    steep = squares > STEEP**2 * (squares**2).sum() / squares.sum()
    is_open = ~near(steep | (abs(heights) > calm) & grid.counted, BESIDE_EDGE) & grid.counted
    outside = backend.keep_touched(~near(steep, 1) & grid.counted, is_open)
    of_open, of_outside = grid.download(
        grid.tally_of(is_open),
        backend.moments(heights[None], near(steep, BESIDE_EDGE), grid.without(~outside).labels),
    )
    tally = Tally._make(of_open)
    has_ground = tally.inside > LEAST_SHARE * (tally.inside + tally.outside) and of_outside[:, 0, 0].all()
    return float(mean_difference(of_outside)[0]) if has_ground else 0.0
