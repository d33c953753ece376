"""Where to cut flat objects whose edges are blurred: halfway up, so that they keep their area."""

import math

import numpy as np

from ..statistics.agreement import NOISE_REACH
from ..statistics.excerpts import BESIDE
from ..statistics.views import CLEAR, LEAST_SHARE, WIDEST_EDGE, View
from .contrast_criterion import PEAK_CELL
from .contrast_drafts import Judged
from .contrast_prices import height_above

TOP = 0.75, 0.95
"""Quantiles of the objects' heights. Their blurred rims lie lower."""
SLACK = 0.2
"""In pixels: how far outside of its halfway point an edge is cut. Blur shrinks what is convex."""
STAIRS = {2: 4 / math.pi, 3: 3 / 2}
"""The faces on a boundary that runs every way, for each unit of its length or area."""
OWN_VARIANCE = 4 * BESIDE
"""In cells: that of the two blurs which a view has added."""


def edge_share_of_plateaus(view: View, found: Judged) -> float:
    """The share of the nearby peak at which they end, or 0 unless they have one flat top within its reach.

    A dome, such as a nucleus, ends lower than halfway.
    """
    profile, cut = view.profile, view.best_cut(found.criterion.sign)
    shoulder, top = (height_above(found.profile, found.criterion.floor, share) for share in TOP)
    if top - shoulder >= LEAST_SHARE * top or profile.clarity[cut] <= CLEAR:
        return 0.0
    slope = _slope(view, cut)
    variance = (shoulder / slope) ** 2 / (2 * math.pi) - OWN_VARIANCE
    if variance <= 0 or shoulder > WIDEST_EDGE * slope:
        return 0.0
    level = 1 / 2 - SLACK / view.cell / math.sqrt(2 * math.pi * variance)
    return level / _peak_at_edge(variance)


def _slope(view: View, cut: int) -> float:
    """Across that cut's boundary, as it was before `Edges` shrank it by the noise."""
    profile, dimensions = view.profile, view.excerpt.image.dimensions
    shrunk = STAIRS[dimensions] * profile.inflow[cut] / max(profile.boundary[cut], 1)
    return float(shrunk / 2 + math.hypot(shrunk / 2, NOISE_REACH[dimensions] * view.edges.noise.mean()))


def _peak_at_edge(variance: float) -> float:
    """What `Peaks` measures there, for a straight step of one under a Gaussian blur."""
    reach = 3 * PEAK_CELL
    places = [place + 1 / 2 for place in range(-reach, reach)]
    values = [(1 + math.erf(place / math.sqrt(2 * variance))) / 2 for place in places]
    weights = np.square(values) * (reach - np.abs(places))
    return float(weights @ values / weights.sum())
