"""The sizes, centres and spreads of parts of a mask, laid out so that a million are joined quickly."""

import itertools
from typing import NamedTuple, Self

import numpy as np

from ..backends.protocol import HostArray
from ..statistics.bodies import Bodies


class Masses(NamedTuple):
    """As in `Bodies`, but the last axis of each array runs over the parts."""

    sizes: HostArray
    centres: HostArray
    scatters: HostArray

    @classmethod
    def of(cls, bodies: Bodies) -> Self:
        columns = bodies.sizes, bodies.centres, bodies.scatters
        return cls(*(np.ascontiguousarray(np.moveaxis(each, 0, -1), float) for each in columns))

    def select(self, parts: HostArray) -> "Masses":
        return Masses(*(each.take(parts, -1) for each in self))

    def joined(self, owners: HostArray) -> "Masses":
        """Each owner's parts as one, in that owner's place. The other places are left empty."""

        def total(values: HostArray) -> HostArray:
            return np.bincount(owners, values, len(owners))

        sizes = total(self.sizes)
        centres = np.array([total(self.sizes * along) for along in self.centres]) / np.maximum(sizes, 1)
        offsets, scatters = self.centres - centres.take(owners, 1), np.empty_like(self.scatters)
        for row, column in itertools.combinations_with_replacement(range(len(centres)), 2):
            moved = self.scatters[row, column] + self.sizes * offsets[row] * offsets[column]
            scatters[row, column] = scatters[column, row] = total(moved)
        return Masses(sizes, centres, scatters)

    def joined_to(self, others: "Masses") -> "Masses":
        """Each with the one in the same place."""
        sizes, gaps = self.sizes + others.sizes, others.centres - self.centres
        to_centres = gaps * (others.sizes / sizes)
        between = self.sizes * to_centres[:, None] * gaps
        return Masses(sizes, self.centres + to_centres, self.scatters + others.scatters + between)

    @property
    def covariances(self) -> HostArray:
        return self.scatters / np.maximum(self.sizes, 1)

    @property
    def ellipses(self) -> HostArray:
        """In proportion to the size of the ellipse with these moments, where each pixel is a unit square."""
        return np.sqrt(_determinants(self.covariances + np.eye(len(self.centres))[..., None] / 12))


def _determinants(matrices: HostArray) -> HostArray:
    """Of positive definite ones, by elimination. LAPACK would be called once for each."""
    pivots = matrices[0, 0]
    if len(matrices) == 1:
        return pivots
    return pivots * _determinants(matrices[1:, 1:] - matrices[1:, :1] * (matrices[:1, 1:] / pivots))
