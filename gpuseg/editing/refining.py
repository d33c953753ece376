"""From a patch's cells to pixels."""

from ..backends.protocol import Array
from .marks import Region
from .patches import Patch

PLAY = 2
"""How far the edge can move, in cells."""
HOLD, FINE_PRICE = 1.5, 2.0
"""In nats: for each cell that a pixel lies from the coarse edge, and for a cell's face."""


def on_pixels(coarse: Patch, cells: Array) -> Region:
    canvas, backend, cell = coarse.canvas, coarse.canvas.backend, coarse.cell
    if max(coarse.factors) == 1:
        return Region(coarse.window, cells)
    # A cell that is mostly on the right side may still hold a sliver of the structure.
    cells = cells | (~coarse.disputed & (coarse.distance_to(cells) < cell))
    rough = Region(coarse.window, coarse.pixels.spread(cells, coarse.factors) & coarse.disputed_pixels)
    rough = rough.trimmed(backend)

    fine = Patch(canvas, coarse.mark, coarse.adds, canvas.around(rough.window, PLAY * cell + 1), 1)
    start = rough.within(fine.window, backend)
    if fine.picture.is_constant:
        return Region(fine.window, start & ~fine.pinned)
    # Only the new cut is in doubt, and not where the structure meets the present boundary.
    within = fine.distance_to(start | ~fine.disputed)
    beyond = backend.xp.where(start, within, fine.distance_to(start)) / cell
    prior = HOLD * beyond.clip(-PLAY - 1, PLAY + 1)
    return Region(fine.window, fine.solve(start, prior, beyond > PLAY, FINE_PRICE * cell, refines=True))
