"""The view that the search settles on: under a quadratic, or under light of any shape that has no edge."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..backends.protocol import HostArray
from ..image.picture import Picture, measured_once
from ..image.summaries import quantiles
from .agreement import DIMMEST
from .contrast import SETTLED, best_under, cells_for
from .light import Light, Trend
from .terraces import in_points
from .views import CLEAR, PLAUSIBLE, View, measure_trend, view_of

GLOW, LIGHT_ALONE = 1 / 9, 1 / 6
"""The least width of light's slopes, as a share of the side: beside sharper things, and with nothing else.

What is narrower is an object out of focus.
"""


def best_view(picture: Picture, sign: int | None = None) -> View | None:
    """None if no brightness marks out an object. With a `sign`, only what lies on that side of the ground."""
    return best_under(picture, _telling_trend(picture), sign)


@measured_once
def _telling_trend(picture: Picture) -> Trend:
    plain = best_under(picture, "quadratic", None)
    if plain and plain.verdict().agreement > SETTLED:
        return "quadratic"
    view = plain or view_of(picture, picture.intensities.brightness, 1)
    height = abs(view.profile.thresholds[view.best_cut()]) if plain else DIMMEST * view.edges.noise.mean()
    finer = view_of(picture, view.mixture, min(view.cell, cells_for(picture, "edgeless")[-1]))
    if (left := _light_left(picture, finer, height / 2)) is None:
        return "quadratic"
    width = _width(left) / picture.mean_side
    if width < GLOW:
        return "quadratic"
    flat = view_of(picture, finer.mixture, finer.cell, "edgeless")
    if flat.verdict().clarity > CLEAR and not _beats_quadratic(picture, flat):  # It spares the search.
        return "quadratic"
    if found := best_under(picture, "edgeless", None):
        return "edgeless" if _beats_quadratic(picture, found) else "quadratic"
    would_show_edge = np.ptp(left.levels) > CLEAR * DIMMEST * flat.edges.noise.mean()
    return "edgeless" if width > LIGHT_ALONE and would_show_edge else "quadratic"


def _beats_quadratic(picture: Picture, view: View) -> bool:
    """Where edges hardly show, the trend has taken some of the objects too."""
    (agreement, clarity), rival = view.verdict(), view_of(picture, view.mixture, view.cell).verdict()
    return agreement > max(rival.agreement, PLAUSIBLE) and clarity > CLEAR / 2


def _light_left(picture: Picture, view: View, least: float) -> Light | None:
    """What has no edge and is no quadratic, if its range is over the least."""
    if _range_of_blocks(view.lattice.levels - view.trend) <= least:  # A quick test.
        return None
    left = measure_trend(picture, view.mixture, view.cell, "edgeless").levels - view.trend
    return view.lattice.at(left) if np.ptp(left) > least else None


def _range_of_blocks(levels: HostArray) -> float:
    """Of their medians. They are as wide as a glow's slope, and leave small objects out."""
    sides = np.minimum(math.ceil(in_points(levels, GLOW)), levels.shape)
    blocks = sliding_window_view(levels, sides)[tuple(slice(None, None, -(-side // 2)) for side in sides)]
    medians = quantiles(blocks.reshape(-1, sides.prod()).T)
    return float(np.fmax.reduce(medians) - np.fmin.reduce(medians))


def _width(light: Light) -> float:
    """In pixels: its range over its slope. The steepest hundredth may be what edges have left."""
    squares = np.zeros(light.levels.shape)
    for axis, stride in light.strides.items():
        squares += np.square(np.gradient(light.levels, stride, axis=axis))
    return float(np.ptp(light.levels) / math.sqrt(np.quantile(squares, 0.99) + 1e-30))
