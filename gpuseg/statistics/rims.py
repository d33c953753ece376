"""Whether strong parts belong to dimmer bodies, as the envelope and the chromatin of a nucleus do."""

import numpy as np

from ..backends.protocol import Array
from ..image.picture import Picture
from ..image.pixels import Pixels
from ..image.summaries import are_few
from .bodies import Pieces
from .excerpts import Excerpt, blurred, window_of
from .spikes import despiked
from .views import View

SLOPE, RIM = 2, 5
"""In cells: half the width of a blurred edge, and how far a thin rim's middle lies from the level ground."""


def are_rimmed(picture: Picture, view: View, sign: int, low: float, high: float) -> bool:
    """Whether the values between two levels are ringed by higher ones, or lined with them."""
    grid, values = _heights(picture, view, sign)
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


def are_flecked(picture: Picture, view: View, sign: int, low: float, high: float) -> bool:
    """Whether the lower level outlines several compact bodies, and the higher clearly more parts.

    A stain is one or is ragged, and a cytoplasm has one nucleus.
    """
    grid, values = _heights(picture, view, sign)
    bodies = Pieces.of(grid.backend, (values > low) & grid.counted).bodies(grid.backend)
    sizes = bodies.sizes[bodies.are_compact(grid.shape)]
    if 2 * sizes.sum() <= bodies.sizes.sum() or are_few(sizes):
        return False
    parts = Pieces.of(grid.backend, (values > high) & grid.counted)
    return 2 * len(parts.roots) > 3 * len(bodies.sizes)


def _heights(picture: Picture, view: View, sign: int) -> tuple[Pixels, Array]:
    window, values = about_highest(picture, view, sign)
    grid = window.pixels
    flat = view.lattice.at(sign * view.trend).subtract(grid.backend, values, sign, window.places)
    return grid, blurred(grid, blurred(grid, flat))


def about_highest(picture: Picture, view: View, sign: int) -> tuple[Excerpt, Array]:
    """In one piece, since the strips of the view's own excerpt would cut the rings."""
    lattice = view.lattice
    highest = np.unravel_index(np.nanargmax(sign * (lattice.levels - view.trend)), view.trend.shape)
    centre = [at[k] for at, k in zip(lattice.centres, highest, strict=True)]
    return window_of(picture, despiked(picture, view.mixture), view.cell, centre)
