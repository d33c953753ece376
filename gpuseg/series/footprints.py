"""Objects as lists of pixels on the host, which can each be moved, and may then overlap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy


@dataclass(frozen=True, eq=False)
class Footprints:
    places: HostArray
    """``(axes, pixels)``. They may lie beyond the frame."""
    owners: HostArray
    """For each pixel, its object, from 0 to `count`. No object is without pixels."""
    count: int

    @classmethod
    def of(cls, labels: HostArray) -> Self:
        """Of labels that run from 1 without a gap."""
        places = np.nonzero(labels)
        return cls(np.array(places, np.int32), labels[places] - 1, int(labels.max()))

    @lazy
    def sizes(self) -> HostArray:
        return np.bincount(self.owners, minlength=self.count)

    @lazy
    def centres(self) -> HostArray:
        """``(objects, axes)``."""
        sums = [np.bincount(self.owners, along, self.count) for along in self.places]
        return np.transpose(sums) / self.sizes[:, None]

    def widths(self, spacing: Sequence[float]) -> HostArray:
        return (self.sizes * math.prod(spacing)) ** (1 / len(spacing))

    def moved(self, shifts: HostArray) -> Self:
        """By a row for each object."""
        return replace(self, places=self.places + np.rint(shifts).astype(np.int32)[self.owners].T)

    def only(self, kept: HostArray) -> Self:
        """The objects that a mask of them marks."""
        pixels = kept[self.owners]
        return type(self)(self.places[:, pixels], (kept.cumsum() - 1)[self.owners[pixels]], int(kept.sum()))

    def merged(self, groups: HostArray) -> Self:
        """An object for each group, numbered from 0 without a gap."""
        return type(self)(self.places, groups[self.owners], int(groups.max()) + 1)

    def joined(self, other: Self) -> Self:
        owners = np.r_[self.owners, self.count + other.owners]
        return type(self)(np.hstack([self.places, other.places]), owners, self.count + other.count)

    def under(self, labels: HostArray) -> HostArray:
        """The label at each pixel, or 0 beyond the frame."""
        inside = ((self.places >= 0) & (self.places < np.reshape(labels.shape, (-1, 1)))).all(0)
        return labels.take(np.ravel_multi_index(tuple(self.places), labels.shape, "clip")) * inside

    def overlaps(self, labels: HostArray) -> tuple[HostArray, HostArray, HostArray]:
        """For each pair that meets: the object, the label less one, and how many pixels they share."""
        under, span = self.under(labels), int(labels.max()) + 1
        pairs, shared = np.unique(
            (self.owners.astype(np.int64) * span + under)[under > 0], return_counts=True
        )
        return pairs // span, pairs % span - 1, shared

    def painted(self, values: HostArray, shape: tuple[int, ...]) -> HostArray:
        """An image with a value for each object."""
        image, inside = np.zeros(shape, values.dtype), self.under(np.ones(shape, bool))
        image[tuple(self.places[:, inside])] = values[self.owners[inside]]
        return image
