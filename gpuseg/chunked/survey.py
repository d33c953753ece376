"""One pass over the whole image, to learn where a sample must look. What it keeps is bounded."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from dask.array.core import normalize_chunks
from dask.array.overlap import ensure_minimum_chunksize
from dask.delayed import delayed

from ..backends.protocol import HostArray
from ..image.probes import probe_grids
from .layers import Layers
from .tiles import Tiling, profiles

TYPICAL_TILES = 512
EXTREME_TILES = 3
"""Kept at each end of each feature."""
LEAST_COVERAGE = 0.25
"""A tile with a smaller share of pixels that can be object has no profile to speak of."""
FEWEST_TILES = 64
"""Fewer do not show what is typical."""
TAIL_DECAYS = (0.8, 2.7)
"""In median offsets. A Gaussian gives 0.9 and an exponential 2.1; a longer tail is itself made of objects."""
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
    probes: list[tuple[int, tuple[HostArray, ...], HostArray]]
    """Pieces of the image at the `probe_grids`: the grid's number, their places in it, and their pixels."""

    def views(self, shape: tuple[int, ...]) -> list[HostArray]:
        """The pieces put together."""
        like = self.probes[0][2]
        views = [np.empty((len(like), *map(len, grid)), like.dtype) for grid in probe_grids(shape)]
        for number, places, pixels in self.probes:
            index: Any = (slice(None), *places)
            views[number][index] = pixels
        return views

    def outliers(self) -> HostArray:
        """The corners of a few tiles that stand out in the same way, and by more than chance."""
        tiles = self.tiles
        if self.tile_count < FEWEST_TILES:
            return tiles.corners[:0]
        offsets = tiles.profiles - np.median(tiles.profiles[tiles.typical()], axis=0)
        offsets = np.hstack([offsets, -offsets]) * np.sqrt(tiles.coverage)[:, None]
        reach = _reach_of_chance(offsets[tiles.typical()], self.tile_count * offsets.shape[1])
        # Where most tiles agree exactly, the features rank by their plain offsets.
        least = max(1e-3 * reach.max(), 1e-6 * offsets.max(), np.finfo(float).tiny)
        scores = offsets / np.maximum(reach, least)
        clearest = scores[:, scores.max(axis=0).argmax()]
        best = np.argsort(-clearest, kind="stable")[:EXTREME_TILES]
        return tiles.corners[best[clearest[best] > 1]]


def _reach_of_chance(offsets: HostArray, draws: int) -> HostArray:
    """For each column, the greatest offset to expect in so many draws, if its tail is exponential."""
    spread = np.median(np.abs(offsets), axis=0)
    upper_quartile, upper_twentieth = np.quantile(offsets, [0.75, 0.95], axis=0)
    decay = (upper_twentieth - upper_quartile) / math.log(0.25 / 0.05)
    return spread + np.clip(decay, *np.outer(TAIL_DECAYS, spread)) * math.log(draws)


def take_survey(layers: Layers, block: tuple[int, ...], sides: tuple[int, ...]) -> Survey:
    """Read the layers block by block, in tiles with these `sides`."""
    # A block at the far edge may be thinner than a tile, and then joins the one before.
    chunks = tuple(map(ensure_minimum_chunksize, sides, normalize_chunks(block, layers.shape)))
    pieces = layers.map(lambda layer: layer.rechunk((-1, *chunks)[-layer.ndim :]).to_delayed().ravel())
    origins = itertools.product(*(np.cumsum((0, *lengths[:-1])).tolist() for lengths in chunks))
    surveys = [
        delayed(_survey_block)(
            layers.shape, origin, sides, *(None if all_ is None else all_[index] for all_ in pieces)
        )
        for index, origin in enumerate(origins)
    ]
    while len(surveys) > 1:
        starts = range(0, len(surveys), MERGED_AT_ONCE)
        surveys = [delayed(_merge)(*surveys[start : start + MERGED_AT_ONCE]) for start in starts]
    return surveys[0].compute()


def _survey_block(
    shape: tuple[int, ...], origin: tuple[int, ...], sides: tuple[int, ...], *layers: HostArray | None
) -> Survey:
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
    coverage = counts["allowed"] / math.prod(sides)
    tiles = Tiles(corners, profiles(tiling, block.image, marks["allowed"]), coverage, lots)
    tiles = tiles.rows((tiles.coverage >= LEAST_COVERAGE) & np.isfinite(tiles.profiles).all(axis=1))
    probes = []
    for number, grid in enumerate(probe_grids(shape)):
        local = [along - start for along, start in zip(grid, origin, strict=True)]
        places = [
            np.flatnonzero((at >= 0) & (at < size)) for at, size in zip(local, block.shape, strict=True)
        ]
        if all(map(len, places)):
            pixels = block.image[(slice(None), *np.ix_(*map(np.take, local, places)))]
            probes.append((number, np.ix_(*places), pixels))
    return Survey(occupied, landmarks, tiles.pruned(), len(tiles.lots), probes)


def _merge(*surveys: Survey) -> Survey:
    return Survey(
        [np.unique(np.concatenate(parts)) for parts in zip(*(s.occupied for s in surveys), strict=True)],
        {
            name: min((s.landmarks[name] for s in surveys), key=_fullest_first)
            for name in surveys[0].landmarks
        },
        Tiles(*map(np.concatenate, zip(*(survey.tiles for survey in surveys), strict=True))).pruned(),
        sum(survey.tile_count for survey in surveys),
        [piece for survey in surveys for piece in survey.probes],
    )


def _fullest_first(landmark: Landmark) -> tuple[int, tuple[int, ...]]:
    """Ties go to the first tile, as they do within a block, so that the chunks do not decide."""
    return -landmark.pixels, landmark.corner
