"""Steps in the ground that run along rows, columns or slices: between tiles, or after dark slices.

The edge of a bar or a layer is as sharp and as straight. But here objects lie on both sides alike.
"""

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .probes import ABRUPT, STRAYS, Probes, lines_of, probe_grids, show_objects, size_of
from .summaries import middle

MOST_TILES = 64
"""More are a pattern."""
WIDEST_MARGIN = 1 / 6
"""Of the side. A wider band along the border that holds no object may be one."""


class Tiles(NamedTuple):
    seams: list[HostArray]
    """For each axis, the first line of every tile but the first."""
    offsets: HostArray
    """``(channels, *tiles)``, from the largest tile's level."""

    def levelled(self, backend: Backend, stack: Array, spans: Sequence[HostArray]) -> Array:
        """For the part of a stack that has these indices along each axis."""
        offsets = backend.asarray(self.offsets.astype(stack.dtype))
        for axis, (seams, span) in enumerate(zip(self.seams, spans, strict=True), 1):
            if len(seams):
                offsets = offsets.take(backend.asarray(seams.searchsorted(span, "right")), axis)
        return stack - offsets


def find_tiles(probes: Probes) -> Tiles | None:
    bundles = probes.bundles
    with np.errstate(all="ignore"):
        seams = list(map(_seams, bundles, probes.common_steps))
        layout = tuple(len(each) + 1 for each in seams)
        if not 1 < math.prod(layout) <= MOST_TILES:
            return None
        numbers = list(_tile_numbers(seams, probes.shape))
        if (offsets := _offsets(bundles, numbers, seams)) is None:
            return None
        offsets -= offsets[:, [np.bincount(np.concatenate(numbers, None)).argmax()]]
        # The scale at which a step as high as the seams would show.
        level = [
            (lines - offsets[:, each]) / np.ptp(offsets, axis=1).max()
            for lines, each in zip(bundles, numbers, strict=True)
        ]
        return Tiles(seams, offsets.reshape(-1, *layout)) if _hold_objects(level, numbers, seams) else None


def _seams(lines: HostArray, steps: HostArray) -> HostArray:
    """Those of their common steps that have none before or after them."""
    if not len(found := steps - 1):
        return found
    padded = np.pad(lines, [(0, 0), (0, 0), (1, 1)], "edge")
    before, own, after = np.moveaxis(np.diff(padded[..., found[:, None] + np.arange(4)]), -1, 0)
    # Along the step, so that noise averages out.
    beside = np.abs([(each * np.sign(own)).mean((0, 1)) for each in (before, after)]).max(0)
    return found[ABRUPT * beside < np.abs(own).mean((0, 1))] + 1


def _tile_numbers(seams: Sequence[HostArray], shape: tuple[int, ...]) -> Iterator[HostArray]:
    """For each axis: ``(lines, length)``."""
    for axis, grid in enumerate(probe_grids(shape)[1:]):
        tiles = [each.searchsorted(along, "right") for each, along in zip(seams, grid, strict=True)]
        numbers = np.ravel_multi_index(np.ix_(*tiles), [len(each) + 1 for each in seams])
        yield lines_of(np.asarray(numbers)[None], axis)[0]


def _offsets(
    bundles: Sequence[HostArray], numbers: Sequence[HostArray], seams: Sequence[HostArray]
) -> HostArray | None:
    """``(channels, tiles)``, by least squares from the steps between each two. None if they make new ones."""
    crossings = list(zip(bundles, numbers, seams, strict=True))
    steps = np.hstack(
        [(lines[..., at] - lines[..., at - 1]).reshape(len(lines), -1) for lines, _, at in crossings]
    )
    pairs = np.hstack([[tiles[:, at - 1].ravel(), tiles[:, at].ravel()] for _, tiles, at in crossings])
    is_known = np.isfinite(steps).all(0)
    steps, (links, link) = steps[:, is_known], np.unique(pairs[:, is_known], axis=1, return_inverse=True)
    link, each_tile = link.ravel(), np.eye(math.prod(len(each) + 1 for each in seams))
    usual = np.array([list(map(_commonest, steps[:, link == each])) for each in range(links.shape[1])])
    design = each_tile[links[1]] - each_tile[links[0]]
    offsets = np.linalg.lstsq(design, usual, rcond=None)[0]
    before, after = size_of(steps), size_of(steps - (design @ offsets)[link].T)
    # Levelling the straight side of an object would make steps beyond its ends.
    is_new = after > np.maximum(ABRUPT * before, middle(before) / 2)
    return None if is_new.mean() > STRAYS else offsets.T


def _commonest(steps: HostArray) -> float:
    """The mean around the tightest half. Where tiles differ in gain, objects would sway a median."""
    halves = np.lib.stride_tricks.sliding_window_view(np.sort(steps), len(steps) // 2 + 1)
    tightest = halves[np.ptp(halves, axis=1).argmin()]
    return float(steps[abs(steps - middle(tightest)) <= 2 * np.ptp(tightest)].mean())


def _hold_objects(
    bundles: Sequence[HostArray], numbers: Sequence[HostArray], seams: Sequence[HostArray]
) -> bool:
    """Whether every tile does that is no margin."""
    inner = [
        (np.r_[each, size] > WIDEST_MARGIN * size) & (np.r_[0, each] < (1 - WIDEST_MARGIN) * size)
        for each, size in zip(seams, (lines.shape[2] for lines in bundles), strict=True)
    ]
    return all(
        show_objects(
            [np.where(tiles == tile, lines, np.nan) for lines, tiles in zip(bundles, numbers, strict=True)]
        )
        for tile in np.flatnonzero(reduce(np.logical_and.outer, inner))
    )
