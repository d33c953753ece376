"""Making what is removed agree with the objects: no crumbs left behind, and no neighbour taken along."""

import numpy as np

from ..backends.protocol import Array
from ..results.basins import find_basins
from ..results.necks import owners_of
from ..statistics.bodies import Pieces
from .canvas import Canvas
from .marks import Region
from .patches import Patch

CRUMB = 0.25
"""The largest, as a share of what is removed."""


def tidied(canvas: Canvas, mark: Region, removed: Region) -> Region:
    removed = removed.trimmed(canvas.backend)
    sides = (
        (side.stop - side.start) * step for side, step in zip(removed.window, canvas.spacing, strict=True)
    )
    removed = _with_crumbs(Patch(canvas, removed, False, canvas.around(removed.window, max(sides) / 2), 1))
    patch = Patch(canvas, mark, False, canvas.around(removed.window, 2), 1)
    return Region(patch.window, _marked_objects(patch, removed.within(patch.window, canvas.backend)))


def _with_crumbs(patch: Patch) -> Region:
    """The patch's mark, and the small pieces that it would cut off."""
    backend, xp = patch.canvas.backend, patch.canvas.backend.xp
    left = backend.keep_touched(patch.disputed, patch.marked) & ~patch.marked
    if not left.any():
        return patch.mark
    left &= ~backend.keep_touched(left, patch.pinned | patch.rim)
    numbers = Pieces.of(backend, left).numbers
    is_small = xp.bincount(numbers.reshape(-1)) <= CRUMB * int(patch.marked.sum())
    return Region(patch.window, patch.marked | (left & is_small.take(numbers))).trimmed(backend)


def _marked_objects(patch: Patch, pixels: Array) -> Array:
    """Of the objects into which `Result.objects` would split `pixels`, those that the mark touches."""
    backend = patch.canvas.backend
    basins, landscape = find_basins(patch.picture, pixels)
    owners = owners_of(basins.bodies(backend), landscape)
    touched = backend.to_host(basins.numbers[patch.marked]) - 1
    return backend.asarray(np.append(False, np.isin(owners, owners[touched]))).take(basins.numbers)
