"""Lines that start at one level along an image's border, and cross from it into the picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from .probes import joined, line_origins, size_of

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
    # With the pixels beside them, or noise would often pass for one level.
    beside = [lines[:, [0, -1]][..., np.r_[:4, -4:0]].reshape(len(plane), -1) for lines in bundles]
    corners = np.hstack([corners, *beside])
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
    def places(self) -> list[list[HostArray]]:
        """For each bundle, its rows and its columns, which broadcast to ``(lines, length)``."""
        shape = self.image_shape
        return [
            [
                np.arange(shape[axis]) if each == axis else line_origins(shape, axis)[each, :, None]
                for each in self.axes
            ]
            for axis in self.axes
        ]

    @lazy
    def shape(self) -> HostArray:
        return np.take(self.image_shape, self.axes)

    @lazy
    def tolerance(self) -> float:
        return float(1 + TOLERANCE * self.shape.min())

    @lazy
    def sizes(self) -> HostArray:
        """NaN where a pixel is missing."""
        sizes = size_of(self.values)
        return np.where(sizes < np.inf, sizes, np.nan)

    @lazy
    def entries(self) -> HostArray:
        """``(2, n)``: where lines that start in the surround enter the picture."""
        found = []
        for sizes, places in zip(self.split(self.sizes), self.places, strict=True):
            # The stretch in which the surround leads by most, so that text and noise do not end it.
            lead = (1 - 2 * (sizes >= NEAR).view(np.int8)).cumsum(1, np.int32)
            back = (lead[:, -1:] - np.pad(lead[:, :-1], [(0, 0), (1, 0)]))[:, ::-1]
            for ahead, way in (lead, 1), (back, -1):
                most = ahead.max(1)
                (line,) = np.nonzero((most > 0) & (most - ahead[:, -1] > self.shape.min() / 8))
                last = ahead[line].argmax(1)
                along = (np.broadcast_to(each, sizes.shape)[:, ::way] for each in places)
                found.append([(each[line, last] + each[line, last + 1]) / 2 for each in along])
        return np.hstack(found)
