"""What tells a crowd of objects from coarse noise, when edges lie all over and none stands out."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, HostArray
from ..image.pixels import Pixels
from ..image.summaries import middle
from .excerpts import cells_of, pooled

LIKE_SPECKLE = 0.33
"""The roundness that speckle reaches, however it is displayed. Gaussian noise has none."""
NOISE_TWO_LEVELS = {2: (0.31, 0.44), 3: (0.19, 0.44)}
"""What Gaussian noise shows once its contrast is evened out, and the most that speckle does."""
SPECKLE_TWO_LEVELS = 0.2
"""What speckle shows as it is, at the power that gathers it most, or where it saturates."""
BY_CHANCE = 4
"""The roundness that Gaussian noise stays under, times the root of its independent values."""
MEAN_BLUR, SPREAD_BLUR = 0.45, 0.7
"""In `Crowd.width`: the local mean is taken over about one object, and the contrast over a little more."""
WIDEST = 6
"""In cells. Wider objects are measured on a coarser grid."""


class Crowd(NamedTuple):
    """Some smooth values, on a grid that suits the width of what they show."""

    grid: Pixels
    stack: Array
    width: float
    """In cells: a plane's area over the length of its outlines."""
    chance: float

    @classmethod
    def of(cls, grid: Pixels, smooth: Array, faces: float) -> "Crowd | None":
        """`faces` is the boundary for each cell. None if that leaves too few objects to judge by."""
        independent = math.prod(grid.shape) * faces**grid.dimensions
        if independent <= BY_CHANCE**2:
            return None
        return cls(*at_own_scale(grid, smooth, faces, WIDEST), BY_CHANCE / math.sqrt(independent))

    def significance(self, least_spread: float) -> float:
        """Over 1 if the values gather at two levels, or in round pieces, more than any noise does."""
        # With the local mean and contrast taken off, dim objects count like bright ones.
        detail = self.stack - self.grid.blur(self.stack, MEAN_BLUR * self.width)
        spread = (self.grid.blur(detail * detail, SPREAD_BLUR * self.width) + least_spread**2 + 1e-12) ** 0.5
        detail, evened = self.grid.on_host(self.grid.backend.xp.concatenate([detail, detail / spread]))
        if not np.nanstd(detail) > least_spread:
            return 0.0
        gaussian, speckle = NOISE_TWO_LEVELS[self.grid.dimensions]
        two_levels = LIKE_SPECKLE * (bimodality(evened) - gaussian) / (speckle - gaussian)
        # Sparse objects on a flat ground have long tails, and the halos of their detail are round too.
        roundness = max(abs(_roundness(detail)) + min(two_levels, 0), 0)
        return math.hypot(max(two_levels, 0), roundness) / max(LIKE_SPECKLE, self.chance)

    def labyrinth(self, least_spread: float) -> float:
        """Over 1 if the values gather at two levels, more than speckle's do and beyond chance."""
        (flat,) = self.grid.on_host(self.stack - self.grid.blur(self.stack, self.width))
        if not np.nanstd(flat) > least_spread:
            return 0.0
        return max(bimodality(flat) - SPECKLE_TWO_LEVELS, 0) / self.chance


def at_own_scale(grid: Pixels, smooth: Array, faces: float, widest: int) -> tuple[Pixels, Array, float]:
    """The grid, stack and width of a `Crowd`, on cells of which that width is under twice the `widest`."""
    width = 2 * grid.dimensions / (math.pi * faces)
    cell = max(int(width / widest), 1)
    return cells_of(grid, cell), pooled(grid, smooth, grid.factors(cell))[None], width / cell


def bimodality(values: HostArray) -> float:
    """1 for two values in any shares, and 0 for a Gaussian: Pearson's bound on the kurtosis."""
    known = values[~np.isnan(values)]
    offsets = (known - known.mean()) / known.std()
    squares = offsets * offsets
    return float(3 - (squares * squares).mean() + (squares * offsets).mean() ** 2) / 2


def _roundness(values: HostArray) -> float:
    """1 if what lies above the median is separate discs, and -1 if the rest is.

    It is ``4 pi area (pieces - holes) / outline ** 2``, in the widest planes.
    """
    planes = values.transpose(np.argsort(values.shape, kind="stable"))
    counted = ~np.isnan(planes)
    above = _in_squares(planes > middle(planes[counted]))
    _, one, two, three, _ = kinds = np.bincount(above[_in_squares(counted) == 4], minlength=5)
    # A square that holds a corner turns the outline by a quarter.
    euler, outline = (one - three) / 4, (one + two + three) * math.pi / 4
    return float(2 * math.pi * kinds.sum() * euler / max(outline, 1) ** 2)


def _in_squares(marks: HostArray) -> HostArray:
    """How many lie in each 2 by 2 pixels of a plane."""
    rows = marks[..., 1:, :].astype(np.uint8) + marks[..., :-1, :]
    return rows[..., 1:] + rows[..., :-1]
