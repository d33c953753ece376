"""A bounded part of an image at one scale, so that the cost of a search does not grow with the image."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..backends.protocol import Array, HostArray, cell_shape
from ..image.pixels import Pixels

MOST_PIXELS = {2: 1 << 17, 3: 1 << 18}
STRIPS = {2: 9, 3: 3}
"""Along each axis that is cut. A third run through the strongest edges, so that a rare object shows."""
BESIDE = 0.3
"""The weight of each next pixel in a blur. Two blurs make a deviation of 1.1 pixels."""


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Cells of an image, with slabs cut out along each axis. A line of ignored cells marks each cut."""

    pixels: Pixels
    """Its spacing is in cells."""
    image: Pixels
    factors: tuple[int, ...]
    kept: list[HostArray]
    """The cells' indices along each axis."""

    @property
    def places(self) -> list[HostArray]:
        """Where the cells' centres lie in the image."""
        return [
            kept * factor + (factor - 1) / 2 for kept, factor in zip(self.kept, self.factors, strict=True)
        ]

    @property
    def has_cuts(self) -> bool:
        return self.pixels.shape != cell_shape(self.image.shape, self.factors)

    def of(self, values: Array) -> Array:
        """The same part of another float32 array."""
        cells = pooled(self.image, values, self.factors)
        if not self.has_cuts:
            return cells
        return self.image.backend.pick(cells, self.image.pooled(self.factors).labels, self.kept)[0]


def cells_of(image: Pixels, cell: int) -> Pixels:
    """The grid of cells of that side, with a cell as the unit of length."""
    grid = image.pooled(image.factors(cell))
    return Pixels(
        grid.backend, grid.labels, tuple(max(step / cell, 1) for step in grid.spacing), grid.complete
    )


def pooled(image: Pixels, values: Array, factors: tuple[int, ...]) -> Array:
    return values if max(factors) == 1 else image.backend.pool(values, image.labels, factors)


def blur_weights(grid: Pixels) -> list[float]:
    return [BESIDE / step**2 * (size > 1) for step, size in zip(grid.spacing, grid.shape, strict=True)]


def blurred(grid: Pixels, values: Array) -> Array:
    return grid.backend.blur(values, grid.labels, blur_weights(grid))


def excerpt_of(image: Pixels, values: Array, cell: int) -> tuple[Excerpt, Array]:
    """The excerpt that suits some values, and those values in it."""
    factors, grid = image.factors(cell), cells_of(image, cell)
    cells = pooled(image, values, factors)
    if math.prod(grid.shape) <= MOST_PIXELS[grid.dimensions]:
        return Excerpt(grid, image, factors, [np.arange(size) for size in grid.shape]), cells

    kept = _strips(grid, cells)
    lines = [np.where(np.diff(each, prepend=-1) == 1, each, ~each) for each in kept]
    part, labels = image.backend.pick(cells, grid.labels, lines)
    # A sample that happens on a cut only has a few pixels less.
    return Excerpt(replace(grid, labels=labels), image, factors, kept), part


def window_of(image: Pixels, values: Array, cell: int, centre: Sequence[float]) -> tuple[Excerpt, Array]:
    """An excerpt in one piece, about a place in the image. Its outermost cells are ignored."""
    factors, grid = image.factors(cell), cells_of(image, cell)
    side = round(MOST_PIXELS[grid.dimensions] ** (1 / grid.dimensions))
    starts = np.clip(
        np.divide(centre, factors).astype(int) - side // 2, 0, np.maximum(np.subtract(grid.shape, side), 0)
    )
    kept = [np.arange(start, min(start + side, size)) for start, size in zip(starts, grid.shape, strict=True)]
    lines = [np.r_[~each[0], each[1:-1], ~each[-1]] if len(each) > 2 else each for each in kept]
    part, labels = image.backend.pick(pooled(image, values, factors), grid.labels, lines)
    return Excerpt(replace(grid, labels=labels), image, factors, kept), part


def _strips(grid: Pixels, cells: Array) -> list[HostArray]:
    backend, count = grid.backend, STRIPS[grid.dimensions]
    # Short axes stay whole, and leave more room for the others.
    room, lengths = float(MOST_PIXELS[grid.dimensions]), np.array(grid.shape)
    for done, axis in enumerate(np.argsort(grid.shape)):
        lengths[axis] = min(lengths[axis], room ** (1 / (len(lengths) - done)))
        room /= lengths[axis]

    pairs = grid.factors(4)
    coarse = grid.pooled(pairs)
    tile = tuple(
        max(length // count // pair // 2, 1) for length, pair in zip(lengths.tolist(), pairs, strict=True)
    )
    no_noise = [1e-6] * len(pairs)
    slopes = backend.edges(pooled(grid, cells, pairs), coarse.labels, [1] * len(pairs), no_noise, None)
    slopes *= slopes
    strength = backend.to_host(backend.pool(slopes, coarse.labels, tile)).sum(0)
    (high,) = np.nonzero(strength.ravel() >= np.sort(strength, axis=None)[-(count // 3) :][0])
    strongest = np.unravel_index(
        high[np.argsort(-strength.ravel()[high], kind="stable")][: count // 3], strength.shape
    )

    kept = []
    for size, length, side, tiles in zip(
        grid.shape, lengths, np.multiply(tile, pairs), strongest, strict=True
    ):
        # A strip is two tiles wide, and has a strong one in its middle.
        gaps, chosen = count - len(tiles) - 1, np.full(size, length == size)
        spread = (size * gap / gaps for gap in range(gaps + 1))  # Uneven light shows most at the ends.
        for centre in (*((tiles + 0.5) * side), *spread):
            start = max(min(int(centre), size - side) - side, 0)
            chosen[start : start + 2 * side] = True
        kept.append(np.flatnonzero(chosen))
    return kept
