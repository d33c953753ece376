"""One pass over the whole image, to learn where a sample must look. What it keeps is bounded."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from dask.array.overlap import ensure_minimum_chunksize
from dask.delayed import delayed

from ..backends.protocol import HostArray
from .layers import Layers
from .tiles import Tiling, profiles, tile_sides

TYPICAL_TILES = 512
EXTREME_TILES = 4
"""Kept at each end of each feature."""
LEAST_COVERAGE = 0.25
"""A tile with a smaller share of counted pixels has no profile to speak of."""
DEVIATIONS_IN_MAD = 1.4826
BEYOND_CHANCE = 2.0
"""How many deviations farther out a tile must be than the farthest that Gaussian noise would give."""
MERGED_AT_ONCE = 16


class Tiles(NamedTuple):
    """A table with a row for each tile."""

    corners: HostArray
    profiles: HostArray
    coverage: HostArray
    lots: HostArray
    """Random numbers. The tiles with the lowest are a fair sample of all."""

    def rows(self, chosen: HostArray) -> "Tiles":
        return Tiles(*(column[chosen] for column in self))

    def typical(self) -> HostArray:
        return np.argsort(self.lots)[:TYPICAL_TILES]

    def pruned(self) -> "Tiles":
        order = np.argsort(self.profiles, axis=0, kind="stable")
        return self.rows(np.union1d(self.typical(), [order[:EXTREME_TILES], order[-EXTREME_TILES:]]))


class Landmark(NamedTuple):
    """The tile that holds the most pixels of one kind."""

    pixels: int
    corner: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Survey:
    occupied: list[HostArray]
    """For each axis, the indices at which some pixel counts."""
    landmarks: dict[str, Landmark]
    """For each of `Layers.marks`."""
    tiles: Tiles
    """The typical and the extreme ones."""
    tile_count: int

    def outliers(self) -> HostArray:
        """The corners of a few tiles that stand out in the same way, and by more than chance."""
        tiles = self.tiles
        if not self.tile_count:
            return tiles.corners
        typical = tiles.profiles[tiles.typical()]
        centre = np.median(typical, axis=0)
        spread = DEVIATIONS_IN_MAD * np.median(np.abs(typical - centre), axis=0)
        offsets = (tiles.profiles - centre) * np.sqrt(tiles.coverage)[:, None]
        # Where most tiles agree exactly, the features rank by their plain offsets.
        least_spread = max(1e-3 * spread.max(), 1e-6 * np.abs(offsets).max(), np.finfo(float).tiny)
        scores = np.hstack([offsets, -offsets]) / np.tile(np.maximum(spread, least_spread), 2)
        clearest = scores[:, scores.max(axis=0).argmax()]
        by_chance = math.sqrt(2 * math.log(self.tile_count * scores.shape[1]))
        best = np.argsort(-clearest, kind="stable")[:EXTREME_TILES]
        return tiles.corners[best[clearest[best] > by_chance + BEYOND_CHANCE]]


def take_survey(blocks: Layers) -> Survey:
    sides = tile_sides(blocks.shape)
    # A block at the far edge may be thinner than a tile, and then joins the one before.
    chunks = tuple(map(ensure_minimum_chunksize, sides, blocks.image.chunks[1:]))
    pieces = blocks.map(lambda layer: layer.rechunk((-1, *chunks)[-layer.ndim :]).to_delayed().ravel())
    origins = itertools.product(*(np.cumsum((0, *lengths[:-1])).tolist() for lengths in chunks))
    surveys = [
        delayed(_survey_block)(origin, sides, *(None if all_ is None else all_[index] for all_ in pieces))
        for index, origin in enumerate(origins)
    ]
    while len(surveys) > 1:
        starts = range(0, len(surveys), MERGED_AT_ONCE)
        surveys = [delayed(_merge)(*surveys[start : start + MERGED_AT_ONCE]) for start in starts]
    return surveys[0].compute()


def _survey_block(origin: tuple[int, ...], sides: tuple[int, ...], *layers: HostArray | None) -> Survey:
    block = Layers(*layers)
    tiling, marks = Tiling(block.shape, sides), block.marks()
    counted, corners = marks["counted"], tiling.corners + origin
    axes = range(counted.ndim)
    occupied = [
        origin[axis] + np.flatnonzero(counted.any(tuple(other for other in axes if other != axis)))
        for axis in axes
    ]
    counts = {name: tiling.cut(mark).sum(axis=1) for name, mark in marks.items()}
    landmarks = {
        name: Landmark(int(count.max()), tuple(corners[count.argmax()].tolist()))
        for name, count in counts.items()
    }
    lots = np.random.default_rng(origin).random(len(corners))
    tiles = Tiles(corners, profiles(tiling, block.image, counted), counts["counted"] / math.prod(sides), lots)
    tiles = tiles.rows((tiles.coverage >= LEAST_COVERAGE) & np.isfinite(tiles.profiles).all(axis=1))
    return Survey(occupied, landmarks, tiles.pruned(), len(tiles.lots))


def _merge(*surveys: Survey) -> Survey:
    return Survey(
        [np.unique(np.concatenate(parts)) for parts in zip(*(s.occupied for s in surveys), strict=True)],
        {name: max(survey.landmarks[name] for survey in surveys) for name in surveys[0].landmarks},
        Tiles(*map(np.concatenate, zip(*(survey.tiles for survey in surveys), strict=True))).pruned(),
        sum(survey.tile_count for survey in surveys),
    )
