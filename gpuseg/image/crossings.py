"""Lines that start at one level along an image's border, and cross from it into the picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from .probes import joined, lines_of, probe_grids

NEAR = 0.25
"""Of the way from the surround's level to the picture's."""
MOSTLY = 0.7
"""The share of anything that must keep a rule. Text, noise and objects at the outline take the rest."""
TOLERANCE = 0.005
"""Of the shorter side: how far a sharp outline may stray beyond one pixel."""


def levels_at_border(
    overview: HostArray, bundles: Sequence[HostArray], axes: tuple[int, ...]
) -> Iterator[tuple[HostArray, float]]:
    """Those that the corners or a side hold and the picture does not, and how far from each it lies."""
    plane = np.moveaxis(overview, np.add(axes, 1).tolist(), (1, 2))
    third = plane.shape[1] // 3
    centre = plane[:, third:-third, third:-third].reshape(len(plane), -1, 1)
    corners = plane[:, [0, 0, -1, -1], [0, -1, 0, -1]].reshape(len(plane), -1)
    # A bar may have a border of its own.
    sides = [lines[..., end] for lines in bundles for end in (0, -1, 3, -4)]
    count = sides[0].shape[1]
    parts = np.stack([corners[:, np.arange(count) * corners.shape[1] // count], *sides], -1)
    levels = np.sort(parts, 1)[:, [count // 2]]
    contrasts = np.sort(size_of(centre - levels), 0)[centre.shape[1] // 2]
    sizes = size_of(parts - levels)
    is_held = (sizes < NEAR * contrasts).mean(0) > MOSTLY
    is_held[1:] &= (sizes[:, 1:] == 0).mean(0) > 1 - MOSTLY  # On one side alone, it has to be drawn.
    while is_held.any():
        level, contrast = levels[..., [is_held.argmax()]], contrasts[is_held.argmax()]
        yield level, contrast
        is_held &= size_of(levels - level)[0] >= NEAR * contrast


@dataclass(frozen=True, eq=False)
class Crossings:
    """The lines along two axes. The surround's level is 0, and the picture's is 1 away."""

    bundles: Sequence[HostArray]
    """For each axis, ``(channels, lines, length)``."""
    axes: tuple[int, ...]
    image_shape: tuple[int, ...]

    def split(self, values: HostArray) -> list[HostArray]:
        """One value for each pixel, as ``(lines, length)`` for each axis."""
        parts = np.split(values, [self.bundles[0][0].size])
        return [part.reshape(lines.shape[1:]) for part, lines in zip(parts, self.bundles, strict=True)]

    @lazy
    def values(self) -> HostArray:
        """``(channels, n)``: all of them, end to end."""
        return joined(self.bundles)

    @lazy
    def places(self) -> HostArray:
        """``(2, n)``."""
        grids = probe_grids(self.image_shape)
        each = [lines_of(np.array(np.meshgrid(*grids[1 + axis], indexing="ij")), axis) for axis in self.axes]
        return joined(each)[list(self.axes)]

    @lazy
    def shape(self) -> HostArray:
        return np.take(self.image_shape, self.axes)

    @lazy
    def tolerance(self) -> float:
        return float(1 + TOLERANCE * self.shape.min())

    @lazy
    def sizes(self) -> HostArray:
        """NaN where a pixel is missing."""
        return np.nan_to_num(size_of(self.values), nan=np.nan, posinf=np.nan)

    @lazy
    def entries(self) -> HostArray:
        """``(2, n)``: where lines that start in the surround enter the picture."""
        found = []
        for forth in self.split(np.arange(len(self.sizes))):
            both = np.vstack([forth, forth[:, ::-1]])
            # The stretch in which the surround leads by most, so that text and noise do not end it.
            lead = np.where(self.sizes[both] >= NEAR, -1, 1).cumsum(1)
            (line,) = np.nonzero((lead.max(1) > 0) & (lead.max(1) - lead[:, -1] > self.shape.min() / 8))
            last, first = (self.places[:, both[line, lead[line].argmax(1) + step]] for step in (0, 1))
            found.append((last + first) / 2)
        return np.hstack(found)


def size_of(values: HostArray) -> HostArray:
    """The greatest over the channels."""
    return np.asarray(abs(values).max(0))
