"""A small image that stands for a large one: the same image, with slabs cut out along every axis.

Cutting keeps regions next to each other and the border on the border, so the rules that choose a
model, a start and the object's side in memory apply to a sample unchanged.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import dask.array as da
import numpy as np

from ..backends.protocol import HostArray
from .blocks import affordable
from .layers import Layers

SAMPLE_PIXELS = 1 << 21
FEWEST_STRIPS = 4
SHRINKING_STEP = 0.95
GUTTER = 4
"""Ignored pixels at each cut, so that it does not pass for an edge."""


@dataclass(frozen=True, eq=False)
class Cuts:
    kept: list[HostArray]
    """For each axis, the indices that are kept, in order."""

    @property
    def pixels(self) -> int:
        return math.prod(len(indices) + GUTTER * len(_joins(indices)) for indices in self.kept)

    @property
    def is_seamless(self) -> bool:
        return not any(len(_joins(indices)) for indices in self.kept)

    def take(self, layer: da.Array) -> da.Array:
        """Only the chunks that the strips cross are read."""
        for axis, indices in enumerate(self.kept, layer.ndim - len(self.kept)):
            strips = (slice(run[0], run[-1] + 1) for run in np.split(indices, _joins(indices)))
            layer = da.concatenate([layer[(*[slice(None)] * axis, strip)] for strip in strips], axis)
        return layer

    def covering(self, corners: Iterable[Sequence[int]], sides: Sequence[int]) -> HostArray:
        """The pixels of the sample that lie in some tiles."""
        covered = np.zeros([len(indices) for indices in self.kept], bool)
        for corner in corners:
            ends = map(np.searchsorted, self.kept, zip(corner, np.add(corner, sides), strict=True))
            covered[tuple(slice(*pair) for pair in ends)] = True
        return covered

    def in_image(self, place: Sequence[int]) -> HostArray:
        """Where a pixel of the sample with gutters lies."""
        spaced = (np.insert(indices, _joins(indices).repeat(GUTTER), 0) for indices in self.kept)
        return np.array([indices[at] for indices, at in zip(spaced, place, strict=True)])

    def with_gutters(self, sample: Layers) -> Layers:
        def spaced(layer: HostArray) -> HostArray:
            for axis, indices in enumerate(self.kept, layer.ndim - len(self.kept)):
                layer = np.insert(layer, _joins(indices).repeat(GUTTER), 0, axis)
            return layer

        return sample if self.is_seamless else sample._replace(roi=sample.counted()).map(spaced)


def overview(
    occupied: list[HostArray], sides: Sequence[int], corners: Sequence[Sequence[int]], channels: int
) -> Cuts:
    """As many evenly spread strips as there is room for, and those through the tiles at `corners`."""
    room, lengths = affordable(SAMPLE_PIXELS, channels), np.array([len(indices) for indices in occupied])
    cuts, counts, share = Cuts(occupied), np.ceil(lengths / sides), 1.0
    while cuts.pixels > room and counts.max() > FEWEST_STRIPS:
        share *= SHRINKING_STEP
        counts = np.maximum(np.rint(share * lengths / sides), FEWEST_STRIPS).astype(int)
        cuts = _strips(occupied, sides, counts.tolist(), corners, margin=0)
    return cuts


def close_up(occupied: list[HostArray], sides: Sequence[int], corners: Sequence[Sequence[int]]) -> Cuts:
    """The tiles at `corners` with their surroundings, and a little of the image's ends for background."""
    return _strips(occupied, sides, [2] * len(sides), corners, margin=min(sides) // 2)


def _strips(
    occupied: list[HostArray],
    sides: Sequence[int],
    counts: Sequence[int],
    corners: Sequence[Sequence[int]],
    margin: int,
) -> Cuts:
    kept, rng = [], np.random.default_rng(0)
    for axis, (indices, side, count) in enumerate(zip(occupied, sides, counts, strict=True)):
        chosen = np.full(len(indices), len(indices) <= count * side)
        # The strips at the ends are half as wide, as they stand for half as much. The others are
        # shifted at random, so that they cannot fall in step with a pattern in the image.
        centres, step = np.linspace(0, len(indices), count, retstep=True)
        centres[1:-1] += rng.uniform(-0.25, 0.25, count - 2) * step
        for start in centres.astype(int) - side // 2:
            chosen[max(start, 0) : start + side] = True
        for corner in corners:
            chosen |= (corner[axis] - margin <= indices) & (indices < corner[axis] + side + margin)
        kept.append(indices[chosen])
    return Cuts(kept)


def _joins(indices: HostArray) -> HostArray:
    return np.flatnonzero(np.diff(indices) > 1) + 1
