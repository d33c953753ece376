"""Whether objects lie in halos of the opposite sign, as in phase contrast.

Both sides then share the same edges, so neither the score nor the border tells which is the object, and
together they swing about the ground as a pattern does. But only the halo fades into the ground with no edge.
"""

from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray, Tally
from ..image.picture import Picture, measured_once
from ..image.summaries import BIN_EDGES
from .contrast import MOSTLY_NOISE, shows_broad_objects
from .measures import grain
from .moments import mean_difference
from .views import CLEAR, LEAST_SHARE, View, view_of

FAINTEST_HALO, CALM = 0.05, 0.15
"""Of the range of levels at which there are edges. Open ground keeps within the second."""
OWN_SHARES = 0.15, 0.8
"""Of the edges, on the objects' side of the ground: the least, and what leaves their side in no doubt."""
RESTLESS = 6
"""Times the objects' outline. A ground that leaves its calm along so much more is not open."""
STEEP = 0.3
"""Of the usual edge. A halo's outer slope is less."""
BESIDE_EDGE = 4
"""In cells: how far from an edge its halo is read, and half the width of the least open ground."""


class Halos(NamedTuple):
    sign: int
    """1 around bright objects, and -1 around dark ones."""
    are_strong: bool
    """Whether they have edges enough to pass for the objects."""
    are_plain: bool
    """Whether their height is more than open ground varies. Otherwise it may be what is left of the light."""


@measured_once
def find_halos(picture: Picture) -> Halos | None:
    if grain(picture) > MOSTLY_NOISE or shows_broad_objects(picture):
        return None
    view = view_of(picture, picture.intensities.brightness, 1)
    profile, ground = view.profile, view.profile.bin_of(view.ground_level)
    # An ordinary edge ends at the ground's level, where one with a halo is still steep.
    if view.verdict().clarity < CLEAR or 2 * profile.inflow[ground] < profile.inflow.max():
        return None
    span = np.ptp(profile.thresholds[_shares_below(view).searchsorted([LEAST_SHARE, 1 - LEAST_SHARE])])
    calm = CALM * span
    outlines = [profile.boundary[profile.bin_of(view.ground_level + by)] for by in (-calm, calm)]
    if min(outlines) > RESTLESS * profile.boundary[view.best_cut()]:  # A quick test.
        return None
    # An excerpt's strips may be too narrow to hold both an edge and open ground.
    height, unevenness = _height_outside(view_of(picture, view.mixture, 1 + view.excerpt.has_cuts), calm)
    sign = -1 if height > 0 else 1
    own = _share_of_side(view, sign)
    if abs(height) <= FAINTEST_HALO * span or own <= OWN_SHARES[0]:
        return None
    is_strong = own < OWN_SHARES[1]
    # What a quadratic leaves of the light can put the edges of ordinary objects on both sides.
    if is_strong and _share_of_side(view_of(picture, view.mixture, 1, "edgeless"), sign) <= OWN_SHARES[0]:
        return None
    return Halos(sign, is_strong, abs(height) > unevenness)


def _shares_below(view: View) -> HostArray:
    """Of its edges, up to each threshold."""
    energies = (view.profile.inflow.clip(0) * np.diff(BIN_EDGES)).cumsum()
    return np.asarray(energies / (energies[-1] or 1))


def _share_of_side(view: View, sign: int) -> float:
    """Of its edges, on that side of the ground."""
    below = float(_shares_below(view)[view.profile.bin_of(view.ground_level)])
    return below if sign < 0 else 1 - below


def _height_outside(view: View, calm: float) -> tuple[float, float]:
    """Beside steep edges that open ground leads to, over the ground farther out; and its deviation."""
    grid, heights, backend = view.excerpt.pixels, view.smooth - view.ground_level, view.excerpt.pixels.backend
    squares = (view.edges.gradient**2).sum(0)
    steep = squares * squares.sum() > STEEP**2 * (squares**2).sum()
    is_open = ~grid.within(steep | (abs(heights) > calm) & grid.counted, BESIDE_EDGE) & grid.counted
    tally = Tally._make(backend.to_host(grid.tally_of(is_open)))
    if tally.inside < LEAST_SHARE * (tally.inside + tally.outside):
        return 0.0, 0.0
    outside = grid.without(~backend.keep_touched(~grid.within(steep, 1) & grid.counted, is_open))
    moments = backend.to_host(backend.moments(heights[None], grid.within(steep, BESIDE_EDGE), outside.labels))
    if not moments[:, 0, 0].all():
        return 0.0, 0.0
    mean, mean_square = moments[1, 1] / moments[1, 0, 0]
    return float(mean_difference(moments)[0]), float(abs(mean_square - mean**2) ** 0.5)
