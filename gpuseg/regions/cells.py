"""A bounded sample of an image's cells, on the host. The search for regions looks at nothing else."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..backends.protocol import Array, HostArray
from ..backends.sampling import scattered
from ..caching import lazy
from ..image.picture import Picture

DEGREE = {2: 4, 3: 3}
"""Of the polynomials that light is made of."""
FULL_ENOUGH = 0.6
"""A cell that the border cuts shorter is noisier, and would stand out from the rest."""
END_SHARE = 6
"""The darkest and the brightest of so many parts show the noise at those levels."""
FLAT_IN_STEPS = 3.0
"""A cell is flat if no neighbour is farther off than this many of the lower quartile of such distances."""


@dataclass(frozen=True, eq=False)
class Cells:
    values: HostArray
    """``(n, features)``."""
    neighbours: HostArray
    """``(axes, n, features)``: the next cells, or the cell itself if there is none."""
    places: HostArray
    """``(1 + axes, n, axes)``: of the cells and their neighbours."""
    factors: tuple[int, ...]
    """A cell's pixels along each axis."""
    is_full: HostArray
    has_rough_regions: bool = False
    """If so, every cell counts as flat."""

    @classmethod
    def sampled(
        cls, picture: Picture, stack: Array, factors: tuple[int, ...], most: int, places: Sequence[HostArray]
    ) -> Self:
        """From a stack on the grid of cells. `places` are those of the pixels along each axis."""
        backend, grid = picture.backend, picture.pooled(factors)
        sizes = backend.block_histograms(backend.xp.zeros(picture.shape, "uint8"), picture.labels, factors, 1)
        counted = backend.xp.flatnonzero(sizes)
        shape = grid.shape if grid.complete else counted.shape
        positions = counted[backend.asarray(scattered(shape, most))]
        found = backend.to_host(backend.gather(stack, grid.labels, positions)).transpose(0, 2, 1)
        found = np.where(np.isnan(found), found[0], found)
        indices = np.unravel_index(backend.to_host(positions), grid.shape)
        steps = np.eye(1 + len(factors), len(factors), -1, dtype=int)
        centres = [
            along[np.minimum((index + step[:, None]) * factor + factor // 2, len(along) - 1)]
            for along, index, step, factor in zip(places, indices, steps.T, factors, strict=True)
        ]
        sizes = backend.to_host(sizes.take(positions))
        return cls(found[0], found[1:], np.stack(centres, -1), factors, sizes >= FULL_ENOUGH * sizes.max())

    def mapped(self, both: HostArray) -> Self:
        """With other values for the cells and then their neighbours."""
        return replace(self, values=both[0], neighbours=both[1:])

    def within_border(self) -> Self:
        """With the outermost cells left out as the short ones are, along each axis that has more."""
        at = self.places[0]
        is_inner = (at > at[self.is_full].min(0)) & (at < at[self.is_full].max(0))
        return replace(self, is_full=self.is_full & is_inner[:, 2 * is_inner.sum(0) > len(at)].all(1))

    @property
    def both(self) -> HostArray:
        return np.concatenate([self.values[None], self.neighbours])

    @lazy
    def terms(self) -> HostArray:
        return terms_at(self.places)

    @lazy
    def flat_values(self) -> HostArray:
        return self.values[self.is_flat]

    @lazy
    def is_flat(self) -> HostArray:
        """Cells on a boundary are mixtures, and would pass for a region between the two."""
        if self.has_rough_regions:
            return np.ones(len(self.values), bool)
        steps = np.sqrt(np.square(self.neighbours - self.values).sum(2).max(0))
        # Noise often grows with the level. The darkest and the brightest cells are seldom mixtures.
        levels = self.values.sum(1)
        darkest, *_, brightest = np.array_split(np.argsort(levels), min(END_SHARE, len(levels) + 1))
        ends = [end for end in (darkest, brightest) if len(end)]
        usual = np.interp(
            levels, [levels[end].mean() for end in ends], [np.quantile(steps[end], 0.25) for end in ends]
        )
        is_flat = self.is_full & (steps <= FLAT_IN_STEPS * usual + 1e-4 * np.ptp(self.values))
        return is_flat if is_flat.any() else self.is_full


def places_in(shape: Sequence[int]) -> list[HostArray]:
    return [np.linspace(-1, 1, size) for size in shape]


def terms_at(places: HostArray) -> HostArray:
    """The Legendre polynomials that light is made of, at places from -1 to 1 along a last axis."""
    axes = places.shape[-1]
    powers = [np.polynomial.legendre.legvander(places[..., axis], DEGREE[axes]).T for axis in range(axes)]
    orders = (
        each for each in itertools.product(range(DEGREE[axes] + 1), repeat=axes) if sum(each) <= DEGREE[axes]
    )
    return np.array([math.prod(power[k] for power, k in zip(powers, each, strict=True)) for each in orders]).T
