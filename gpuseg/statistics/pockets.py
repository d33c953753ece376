"""What a mask encloses, where only the objects' rims stand out: in bright field, or in an SEM."""

from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.pixels import Pixels
from .bodies import Bodies, Pieces

BETWEEN = 0.6
"""Of a mask of rims, between a pocket and the ground. Others are broken, cut or shared."""
BAND = 3, 8
"""In cells from the rims: beyond their blur, and under the same light."""
FAINTEST = 0.05
"""Of the rims' height. Their own glow is less."""


class Pockets(NamedTuple):
    """The pieces that a mask leaves, once it has grown by a cell to close its gaps."""

    grid: Pixels
    pieces: Pieces
    bodies: Bodies

    @classmethod
    def of(cls, grid: Pixels, mask: Array, spans_gaps: bool = False) -> Self:
        """With `spans_gaps`, ignored cells part no pieces."""
        backend, rest = grid.backend, ~grid.within(mask, 1)
        pieces = Pieces.of(backend, rest if spans_gaps else rest & grid.counted)
        return cls(grid, pieces, pieces.bodies(backend))

    @property
    def widths(self) -> HostArray:
        return np.asarray(((self.bodies.stops - self.bodies.starts) * self.grid.spacing).max(1))

    def mask_of(self, chosen: HostArray) -> Array:
        return self.grid.backend.asarray(np.r_[False, chosen]).take(self.pieces.numbers)

    @property
    def is_ground(self) -> HostArray:
        """The largest, even in a crop that is no wider than a pocket."""
        return np.asarray(self.bodies.sizes == self.bodies.sizes.max(initial=0))

    def up_to(self, widest: float) -> HostArray:
        """Which others are compact, and no wider than that."""
        return np.asarray(
            self.bodies.are_compact(self.grid.shape) & (self.widths <= widest) & ~self.is_ground
        )

    def filling(self, widest: float) -> Array:
        """Those, grown into their rims."""
        return self.grid.within(self.mask_of(self.up_to(widest)), 2)


def widest_pocket(grid: Pixels, rims: Array, heights: Array, height: float) -> float:
    """In cells: thrice the usual one, if they are plainly not the open ground. Otherwise 0."""
    pockets = Pockets.of(grid, rims, spans_gaps=True)  # Or a dead line would cut the ground in two.
    sizes, widths, is_ground = pockets.bodies.sizes, pockets.widths, pockets.is_ground
    widest = widths[is_ground].max(initial=0) / 2
    is_pocket = pockets.up_to(widest)
    if not is_pocket.any():
        return 0.0
    inner, outer = pockets.mask_of(is_pocket), pockets.mask_of(is_ground)
    # Little of a net faces any one mesh, and little of print or of a tangle lines a loop.
    between = rims & grid.within(inner, BAND[1]) & grid.within(outer, BAND[1])
    if int(between.sum()) < BETWEEN * int(rims.sum()):
        return 0.0
    band = grid.within(rims, BAND[1]) & ~grid.within(rims, BAND[0]) & (inner | outer)
    heights = _above_ground(grid, heights, band & outer)
    moments = grid.backend.moments(heights[None], inner, grid.without(~band).labels)
    if not _differ(grid.backend.to_host(moments), FAINTEST * height):
        return 0.0
    return float(min(3 * np.average(widths[is_pocket], weights=sizes[is_pocket]), widest))


def _above_ground(grid: Pixels, heights: Array, ground: Array) -> Array:
    """Less the mean of the nearby ground, since some of the light may be left."""
    backend, weights = grid.backend, (ground & grid.counted).astype("float32")
    radii = [round(2 * BAND[1] / step) for step in grid.spacing]
    sums, counts = backend.box_filter(backend.xp.stack([weights * heights, weights]), radii, 2)
    return heights - sums / backend.xp.maximum(counts, 1e-6)


def _differ(moments: HostArray, least: float) -> bool:
    """Whether the first side departs from the second by more than that, and than the second varies."""
    counts = moments[:, 0, 0]
    if not counts.all():
        return False
    means = moments[:, 0, 1] / counts
    inner, outer = moments[:, 1, 1] / counts - means**2
    return bool((means[0] - means[1]) ** 2 + inner - outer > max(least**2, outer))
