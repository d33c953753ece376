"""The view that the search settles on: under a quadratic, or under light of any shape that has no edge."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..backends.protocol import HostArray
from ..image.picture import Picture, measured_once
from ..image.summaries import quantiles
from .agreement import DIMMEST
from .contrast import SETTLED, best_under, cells_for
from .light import Light, Trend, on_border
from .terraces import in_points
from .views import CLEAR, LEAST_SHARE, PLAUSIBLE, View, measure_trend, view_of

GLOW, GLOW_PIXELS = 1 / 9, {2: 20, 3: 6}
"""The least width of light's slopes: as a share of the side, and in pixels. Narrower ones are objects'."""
STEEPEST = 0.03
"""Of the lattice. With less, what edges have left in the light would count."""
ENCLOSED = 0.25
"""Of its range, along the border. What varies less there may be one blurred object."""


def best_view(picture: Picture, sign: int | None = None) -> View | None:
    """None if no brightness marks out an object. With a `sign`, only what lies on that side of the ground."""
    return best_under(picture, telling_trend(picture), sign)


@measured_once
def telling_trend(picture: Picture) -> Trend:
    plain = best_under(picture, "quadratic", None)
    if plain and plain.verdict().agreement > SETTLED:
        return "quadratic"
    view = plain or view_of(picture, picture.intensities.brightness, 1)
    height = abs(view.profile.thresholds[view.best_cut()]) if plain else DIMMEST * view.edges.noise.mean()
    finer = view_of(picture, view.mixture, min(view.cell, cells_for(picture, "edgeless")[-1]))
    is_edgeless = _leaves_light(picture, finer, height / 4) and _is_better_without(picture, finer)
    return "edgeless" if is_edgeless else "quadratic"


def _leaves_light(picture: Picture, view: View, least: float) -> bool:
    """Whether its trend misses something broad that has no edge, and whose range is over the least."""
    if _range_of_blocks(view.lattice.levels - view.trend) <= least:  # A quick test.
        return False
    left = view.lattice.at(measure_trend(picture, view.mixture, view.cell, "edgeless").levels - view.trend)
    narrowest = max(GLOW * picture.mean_side, GLOW_PIXELS[picture.dimensions])
    return bool(np.ptp(left.levels) > least and _width(left, view) > narrowest)


def _is_better_without(picture: Picture, view: View) -> bool:
    """Whether objects show better without that light, or else it is plainly all that there is."""
    flat = view_of(picture, view.mixture, view.cell, "edgeless")
    # This spares the search. On coarse cells the light's own slopes would count as edges.
    if view.cell == 1 and flat.verdict().clarity > CLEAR and not _beats_quadratic(picture, flat):
        return False
    if found := best_under(picture, "edgeless", None):
        return _beats_quadratic(picture, found)
    is_all = np.nanstd(view.lattice.levels - flat.trend) < LEAST_SHARE * np.std(flat.trend - view.trend)
    return bool(is_all and np.ptp(on_border(flat.trend)) > ENCLOSED * np.ptp(flat.trend))


def _beats_quadratic(picture: Picture, view: View) -> bool:
    """The edges that its trend has taken away still count against it, since true light has next to none."""
    rival = view_of(picture, view.mixture, view.cell)
    agreement, clarity = view.verdict()
    agreement *= math.sqrt(min(view.profile.energy / rival.profile.energy, 1))
    # Where edges hardly show, the trend has taken some of the objects too.
    return agreement > max(rival.verdict().agreement, PLAUSIBLE) and clarity > CLEAR / 2


def _range_of_blocks(levels: HostArray) -> float:
    """Of their medians. They are as wide as a glow's slope, and leave small objects out."""
    sides = np.minimum(math.ceil(in_points(levels, GLOW)), levels.shape)
    blocks = sliding_window_view(levels, sides)[tuple(slice(None, None, -(-side // 2)) for side in sides)]
    medians = quantiles(blocks.reshape(-1, sides.prod()).T)
    return float(np.fmax.reduce(medians) - np.fmin.reduce(medians))


def _width(light: Light, view: View) -> float:
    """In pixels: its range over its steepest slopes. Those are read off the unsmoothed lattice."""
    own, measured = light.gradient, light.at(view.lattice.levels - view.trend).gradient
    sizes = np.linalg.norm(own, axis=0)
    are_steep = sizes >= np.quantile(sizes, 1 - STEEPEST)
    slope = quantiles((own * measured).sum(0)[are_steep] / sizes[are_steep])
    return float(np.ptp(light.levels) / np.fmax(slope, 1e-30))
