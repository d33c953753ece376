"""Which of a frame's objects continue which earlier ones, given where those are expected."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from .footprints import Footprints
from .motion import FARTHEST, LEAST_REACH, REACH

UNMATCHED = -1
LEAST_SHARE = 0.2
"""Of the smaller of two objects. A lesser overlap says no more than their distance does."""
MOST_RATIO = 3.0
"""Between the sizes of an object before and after it has left its place."""
ABSENCE = 0.5
"""What an overlap counts for if the object was missing in the last frame."""
BESIDE, SHRUNK = 1.5, 0.8
"""Of a mother's width, and of her size."""
OFF_CENTRE = 0.6
"""How far two daughters' common centre may lie from their mother's, as a share of either's distance."""


@dataclass(frozen=True, eq=False)
class Matching:
    expected: Footprints
    is_missing: HostArray
    labels: HostArray
    spacing: Sequence[float]

    @lazy
    def found(self) -> Footprints:
        return Footprints.of(self.labels)

    @lazy
    def overlaps(self) -> tuple[HostArray, HostArray, HostArray]:
        return self.expected.overlaps(self.labels)

    @property
    def held(self) -> tuple[HostArray, HostArray]:
        """The earlier objects that lie mostly in one of this frame's, and those that hold them."""
        old, new, shared = self.overlaps
        is_held = 2 * shared > self.expected.sizes[old]
        return old[is_held], new[is_held]

    def clumps(self) -> dict[int, HostArray]:
        """The objects of this frame that hold several of the last one's, and are big enough to."""
        old, new = (each[~self.is_missing[self.held[0]]] for each in self.held)
        clumps = {}
        for clump in np.flatnonzero(np.bincount(new) > 1):
            sizes = self.expected.sizes[members := old[new == clump]]
            if 2 * self.found.sizes[clump] > sizes.sum() + sizes.max():
                clumps[int(clump)] = members
        return clumps

    def divided(self, clumps: dict[int, HostArray]) -> HostArray:
        """The labels, with each pixel of a clump given to the member that is expected nearest."""
        from scipy import ndimage

        labels, count = self.labels.copy(), self.found.count
        boxes = ndimage.find_objects(labels)
        expected = self.expected.painted(np.arange(self.expected.count, dtype=np.int32) + 1, labels.shape)
        for clump, members in clumps.items():
            part, marks = labels[boxes[clump]], expected[boxes[clump]]
            inside, sides = part == clump + 1, [np.pad(marks == member + 1, 1) for member in members]
            depths = [
                ndimage.distance_transform_edt(~side, self.spacing)
                - ndimage.distance_transform_edt(side, self.spacing)
                for side in sides
                if side.any()
            ]
            nearest = np.argmin(depths, 0)[(slice(1, -1),) * labels.ndim][inside]
            pieces = np.unique(nearest, return_inverse=True)[1]
            part[inside] = np.where(pieces > 0, count + pieces, clump + 1)
            count += int(pieces.max())
        return labels

    @lazy
    def sources(self) -> HostArray:
        """For each object found, the earlier one that it is: by overlap, and else by distance."""
        expected, found, (old, new, shared) = self.expected, self.found, self.overlaps
        sizes = np.array([expected.sizes[old], found.sizes[new]])
        scores = shared / (sizes.sum(0) - shared) * np.where(self.is_missing[old], ABSENCE, 1)
        order = [
            pair
            for pair in np.argsort(-scores, stable=True)
            if shared[pair] > LEAST_SHARE * sizes[:, pair].min()
        ]
        near = [
            (one, other)
            for one, other in self._neighbours
            if _are_alike(expected.sizes[one], found.sizes[other])
        ]

        sources, taken = np.full(found.count, UNMATCHED), set()
        for one, other in *zip(old[order], new[order], strict=True), *near:
            if sources[other] == UNMATCHED and one not in taken:
                sources[other] = one
                taken.add(one)
        return sources

    def origins(self) -> dict[int, int]:
        """For objects that seem new, the earlier one that they broke off from."""
        found, (old, new, shared) = self.found, self.overlaps
        heirs = {int(source): index for index, source in enumerate(self.sources) if source != UNMATCHED}
        origins: dict[int, int] = {}
        inside = np.flatnonzero((self.sources[new] == UNMATCHED) & (shared > LEAST_SHARE * found.sizes[new]))
        for pair in inside[np.argsort(-shared[inside], stable=True)]:
            if old[pair] in heirs:
                origins.setdefault(int(new[pair]), int(old[pair]))
        for mother, other in self._neighbours:
            is_open = self.sources[other] == UNMATCHED and other not in origins and mother in heirs
            if is_open and self._may_be_daughters(mother, [heirs[mother], other]):
                origins[other] = mother
        return origins

    def _may_be_daughters(self, mother: int, pair: list[int]) -> bool:
        """If they lie on opposite sides of her place, or she has shrunk as the second appeared beside her."""
        expected, sizes = self.expected, self.found.sizes[pair]
        offsets = (self.found.centres[pair] - expected.centres[mother]) * self.spacing
        distances, common = np.linalg.norm(offsets, axis=1), np.linalg.norm(np.average(offsets, 0, sizes))
        is_beside = distances[1] < BESIDE * expected.widths(self.spacing)[mother]
        return bool(
            common < OFF_CENTRE * distances.min()
            or (is_beside and sizes[0] < SHRUNK * expected.sizes[mother])
        )

    @lazy
    def _neighbours(self) -> list[tuple[int, int]]:
        """Each earlier object with those found within its reach, the nearest pairs first."""
        from scipy.spatial import KDTree

        before, now = self.expected.centres * self.spacing, self.found.centres * self.spacing
        reaches = FARTHEST * np.maximum(REACH * self.expected.widths(self.spacing), LEAST_REACH)
        within = KDTree(now).query_ball_point(before, reaches)
        pairs = np.array(
            [(one, other) for one, others in enumerate(within) for other in others], int
        ).reshape(-1, 2)
        distances = np.linalg.norm(before[pairs[:, 0]] - now[pairs[:, 1]], axis=1)
        return pairs[np.argsort(distances, stable=True)].tolist()


def _are_alike(size: int, other: int) -> bool:
    return bool(size < MOST_RATIO * other and other < MOST_RATIO * size)
