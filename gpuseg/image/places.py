"""A few pixels of a plane, by their flat positions."""

from dataclasses import dataclass

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy

WIDEST_LINE = 3
SIDES = (1, 0), (-1, 0), (0, 1), (0, -1)


@dataclass(frozen=True, eq=False)
class Places:
    """A mask that is too sparse to write out."""

    flat: HostArray
    shape: tuple[int, int]

    @lazy
    def indices(self) -> HostArray:
        return np.array(np.divmod(self.flat, self.shape[1]))

    def moved(self, rows: int, columns: int) -> HostArray:
        """They stop at the border."""
        return np.asarray(
            np.ravel_multi_index(tuple(np.add(self.indices, [[rows], [columns]])), self.shape, "clip")
        )

    def number(self, places: HostArray) -> HostArray:
        """Where each is among these, or -1."""
        found = np.searchsorted(self.flat, places).clip(max=len(self.flat) - 1)
        return np.where(self.flat[found] == places, found, -1)

    def groups(self, *ways: tuple[int, int]) -> HostArray:
        """A number for each, which it shares with those that steps in these ways lead to."""
        from scipy.sparse import coo_array, csgraph

        to = np.concatenate([self.number(self.moved(*way)) for way in ways])
        own = np.tile(np.arange(len(self.flat)), len(ways))
        links = coo_array(((to >= 0)[to >= 0], (own[to >= 0], to[to >= 0])), (len(self.flat),) * 2)
        return np.asarray(csgraph.connected_components(links, directed=False)[1])

    def stand_ins(self) -> HostArray:
        """The nearest other place for each that lies in a thin stroke, and -1 for the rest."""
        reached = np.array(
            [[self.moved(*np.multiply(side, k + 1)) for k in range(WIDEST_LINE)] for side in SIDES]
        )
        is_other = self.number(reached) < 0
        depth = np.where(is_other.any(1), is_other.argmax(1), WIDEST_LINE)
        is_thin = (depth[::2] + depth[1::2] < WIDEST_LINE).any(0)
        side, each = depth.argmin(0), np.arange(len(self.flat))
        return np.where(is_thin, reached[side, depth[side, each].clip(max=WIDEST_LINE - 1), each], -1)
