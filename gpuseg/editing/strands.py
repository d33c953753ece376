"""A vessel, a crack or a scratch outruns any scale that resolves it, so it is followed from a piece."""

import math

from ..backends.protocol import Array
from ..image.hints import bounds
from .marks import Region
from .merits import bare_cut, new_boundary, outline
from .patches import Patch
from .refining import on_pixels

BARE_PIECE, BARE_STRAND = 0.5, 0.2
"""The greatest share of the outline that is a bare cut: for a piece of a strand, and for the strand."""
THINNEST, THICKEST, SHORTEST = 0.6, 1.25, 8
"""A strand's radius and length, in radii of the first piece."""
RIM = 0.25
LEAST_GROWTH = 1.1


def whole_strand(patch: Patch, cells: Array) -> Region:
    """The pixels of `cells`, and of the rest of the strand if they are a piece of one."""
    canvas, region = patch.canvas, on_pixels(patch, cells)
    radius, cut = 0.5 - float(patch.distance_to(cells).min()), bare_cut(patch, cells)
    # Any cut through the mask is an open end. A new outline is a little bare even on a good edge.
    has_open_end = cut > ((radius / patch.cell) ** (canvas.dimensions - 1) if patch.adds else 0)
    if not has_open_end or cut > BARE_PIECE * outline(patch.picture, cells):
        return region
    reach = SHORTEST * radius
    while True:
        patch = Patch.around(canvas, region.trimmed(canvas.backend), patch.adds, reach, cell=radius / 3)
        if patch.picture.is_constant:
            return region
        cells = patch.like_mark(patch.distance_to(patch.marked) > reach, price=radius / patch.cell)
        if not _is_strand(patch, cells, radius):
            return region
        longer = on_pixels(patch, cells)
        if int(longer.pixels.sum()) < LEAST_GROWTH * int(region.pixels.sum()):
            return longer
        region, reach = longer, 2 * reach


def _is_strand(patch: Patch, cells: Array, radius: float) -> bool:
    backend, depth = patch.canvas.backend, 0.5 - patch.distance_to(cells)
    # Objects that only touch are joined by necks, which part their cores.
    core = backend.keep_touched(depth > THINNEST * radius, patch.marked)
    if not core.any() or depth.max() > THICKEST * radius + 1:
        return False
    sides = zip(bounds(backend, core), patch.grid.spacing, strict=True)
    length = math.hypot(*((side.stop - side.start) * step for side, step in sides))
    around = outline(patch.picture, cells)
    # A rim has the present boundary on one side and a new one on the other. A strand has one kind only.
    new = new_boundary(patch, cells) / around
    is_rim = RIM < new < 1 - RIM
    return length > SHORTEST * radius and not is_rim and bare_cut(patch, cells) < BARE_STRAND * around
