"""Whether bright parts are the rims of dimmer bodies, as the envelope of a nucleus is."""

import numpy as np

from ..backends.protocol import Array
from ..image.picture import Picture
from .excerpts import Excerpt, blurred, window_of
from .spikes import despiked
from .views import View

SLOPE, RIM = 2, 5
"""In cells: half the width of a blurred edge, and how far a thin rim's middle lies from the level ground."""


def are_rimmed(picture: Picture, view: View, sign: int, low: float, high: float) -> bool:
    """Whether the values between two levels are ringed by higher ones, or lined with them."""
    window, values = about_highest(picture, view, sign)
    grid = window.pixels
    flat = view.lattice.at(sign * view.trend).subtract(grid.backend, values, sign, window.places)
    values = blurred(grid, blurred(grid, flat))
    within, below, keep_touched = values < high, values < low, grid.backend.keep_touched
    between = within & ~below & grid.counted
    reached = keep_touched(within & grid.counted, below)
    # What the window has cut off from the ground tells nothing.
    ringed = ~keep_touched(within | ~grid.counted, below | ~grid.counted)
    if (between & ringed).sum() > (between & reached).sum():
        return True
    # A rim with gaps rings nothing, but has the body on one side and the ground on the other.
    parts, plateau = ~within & grid.counted, between & ~grid.within(~between & grid.counted, SLOPE)
    lining = parts & grid.within(plateau, RIM + SLOPE) & grid.within(below & grid.counted, RIM)
    return bool(2 * lining.sum() > parts.sum())


def about_highest(picture: Picture, view: View, sign: int) -> tuple[Excerpt, Array]:
    """In one piece, since the strips of the view's own excerpt would cut the rings."""
    lattice = view.lattice
    highest = np.unravel_index(np.nanargmax(sign * (lattice.levels - view.trend)), view.trend.shape)
    centre = [at[k] for at, k in zip(lattice.centres, highest, strict=True)]
    return window_of(picture, despiked(picture, view.mixture), view.cell, centre)
