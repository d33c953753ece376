"""The sizes, places and outlines of numbered objects, in a form that adds up over their parts."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import Array, Backend, HostArray, Shapes, directions

WEIGHT_UNIT = 1 << 24
SAMPLED_DIRECTIONS = 7200
COMPACT = 0.85
"""Half a disc has 0.96, and the gap between discs under 0.8."""


class Pieces(NamedTuple):
    """Parts of a mask on a backend, numbered from 1."""

    numbers: Array
    roots: Array
    """The flat index of one pixel in each."""

    @classmethod
    def numbered(cls, backend: Backend, roots: Array, is_root: Array) -> "Pieces":
        """From `Backend.components` or `Backend.climb`."""
        xp = backend.xp
        positions, lookup = xp.flatnonzero(is_root), xp.zeros(roots.size + 1, "int32")
        lookup[positions] = xp.arange(1, len(positions) + 1, dtype="int32")
        return cls(lookup.take(roots), positions)

    @classmethod
    def of(cls, backend: Backend, mask: Array) -> "Pieces":
        """Its connected ones."""
        return cls.numbered(backend, *backend.components(mask))

    def bodies(self, backend: Backend) -> "Bodies":
        """Without their outlines."""
        return Bodies.of(backend, self.numbers, len(self.roots), None)


class Bodies(NamedTuple):
    """On the host, in pixels, with a row for each."""

    sizes: HostArray
    centres: HostArray
    scatters: HostArray
    """``(n, axes, axes)``: the sum of each pixel's ``outer(offset, offset)`` from the centre."""
    firsts: HostArray
    """``(n, axes)``: the first pixel in raster order."""
    starts: HostArray
    stops: HostArray
    outlines: HostArray
    """The perimeter or the surface's area, in the units of the spacing."""

    @classmethod
    def of(
        cls, backend: Backend, numbers: Array, count: int, spacing: tuple[float, ...] | None, margin: int = 0
    ) -> Self:
        """Without `spacing`, outlines are not measured. The `margin` only shows where they end."""
        weights = np.zeros(1) if spacing is None else _crofton_weights(spacing)
        unit = weights.max() / WEIGHT_UNIT
        whole = None if spacing is None else np.rint(weights / unit).astype(int).tolist()
        found = backend.to_host(backend.object_shapes(numbers, max(count, 1), whole, margin))[:count]
        shapes = Shapes(*np.split(found, np.cumsum(Shapes.widths(numbers.ndim))[:-1], 1))
        starts = numbers.shape - shapes.starts
        sizes, centres, scatters = _about_centres(shapes.moments, (starts + shapes.stops) // 2)
        firsts = np.column_stack(np.unravel_index(-shapes.firsts[:, 0] % numbers.size, numbers.shape))
        return cls(sizes, centres, scatters, firsts, starts, shapes.stops.copy(), shapes.exits[:, 0] * unit)

    def select(self, rows: HostArray) -> "Bodies":
        return Bodies(*(column[rows] for column in self))

    def moved(self, by: Sequence[int]) -> Self:
        places = {name: getattr(self, name) + by for name in ("centres", "firsts", "starts", "stops")}
        return self._replace(**places)

    @property
    def raster_order(self) -> HostArray:
        return np.lexsort(self.firsts.T[::-1])

    def are_compact(self, shape: tuple[int, ...]) -> HostArray:
        """Whether each nearly fills the ellipse or ellipsoid that has its moments, in such an image."""
        ndim = max(2, sum(size > 1 for size in shape))
        axes = np.argsort(shape)[-ndim:]
        scatters = self.scatters[:, axes[:, None], axes]
        covariances = scatters / self.sizes[:, None, None] + np.eye(ndim) / 12  # Each pixel is a square.
        ellipses = ball_volume(2, ndim) * np.sqrt(np.linalg.det((ndim + 2) * covariances))
        return np.asarray(self.sizes > COMPACT * ellipses)

    def joined(self, owners: HostArray) -> "Bodies":
        """A body for each distinct owner, in rising order. None of the parts may be empty."""
        order = np.lexsort([*self.firsts.T[::-1], owners])
        parts, is_first = self.select(order), np.diff(owners[order], prepend=-1) != 0
        heads = np.flatnonzero(is_first)
        sizes = np.add.reduceat(parts.sizes, heads)
        centres = np.add.reduceat(parts.centres * parts.sizes[:, None], heads) / sizes[:, None]
        offsets = parts.centres - centres[is_first.cumsum() - 1]
        return Bodies(
            sizes,
            centres,
            np.add.reduceat(parts.scatters + outer_products(offsets, parts.sizes), heads),
            parts.firsts[heads],
            np.minimum.reduceat(parts.starts, heads),
            np.maximum.reduceat(parts.stops, heads),
            np.add.reduceat(parts.outlines, heads),
        )


def outer_products(vectors: HostArray, weights: HostArray) -> HostArray:
    return np.einsum("n,ni,nj->nij", weights, vectors, vectors)


def ball_volume(diameter: float, ndim: int) -> float:
    return math.pi / (2 * ndim) * diameter**ndim


def _about_centres(triangles: HostArray, middles: HostArray) -> tuple[HostArray, HostArray, HostArray]:
    """The sums first move to each box's middle in integers, which undoes wrapping and rounds nothing."""
    middles, order = np.ascontiguousarray(middles.T), 1 + middles.shape[1]
    moments = np.empty((order, order, len(triangles)), np.int64)
    rows, columns = np.triu_indices(order)
    moments[rows, columns] = moments[columns, rows] = triangles.T
    moments[1:] -= middles[:, None] * moments[:1]
    moments[:, 1:] -= middles * moments[:, :1]
    sizes = moments[0, 0].copy()
    offsets = moments[0, 1:] / np.maximum(sizes, 1)
    return sizes, (middles + offsets).T, (moments[1:, 1:] - sizes * offsets[:, None] * offsets).T


@lru_cache(16)
def _crofton_weights(spacing: tuple[float, ...]) -> HostArray:
    """What a line's passage through an object adds to its outline, for each of the `directions`.

    By Crofton's formula, an outline is pi times the mean width in 2D, and 4 times the mean shadow in 3D.
    Each direction stands for those that are nearest to it.
    """
    steps = np.multiply(directions(len(spacing)), spacing)
    lengths, turns = np.linalg.norm(steps, axis=1), np.arange(SAMPLED_DIRECTIONS) + 0.5
    heights = turns / SAMPLED_DIRECTIONS
    if len(spacing) == 2:
        samples = np.stack([np.cos(np.pi * heights), np.sin(np.pi * heights)])
    else:
        angles, radii = np.pi * (3 - math.sqrt(5)) * turns, np.sqrt(1 - heights**2)
        samples = np.stack([heights, radii * np.cos(angles), radii * np.sin(angles)])
    nearest = np.abs(np.einsum("da,an->dn", steps / lengths[:, None], samples)).argmax(0)
    shares = np.bincount(nearest, minlength=len(steps)) / SAMPLED_DIRECTIONS
    return (math.pi if len(spacing) == 2 else 4) * shares * math.prod(spacing) / lengths
