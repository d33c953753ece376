"""Objects in a lazy mask: each block finds its own with a halo, and those that meet at its faces are one."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import compute
from dask.delayed import delayed
from scipy import ndimage, sparse

from ..backends import select_backend
from ..backends.protocol import HostArray
from ..image.loading import spacing_ratios
from ..results.numbering import find_parts, labels_for, renumbered
from ..results.source import Source
from .blocks import block_sides, in_whole_image
from .halos import Place, map_with_halo, summarise_with_halo
from .tables import ChunkedObjects, Rows

LEAST_SIDE = {2: 1024, 3: 128}
"""Of a block, which judges what is typical by its own objects."""
FIRST_REACH, MOST_REACH = {2: 64, 3: 24}, {2: 512, 3: 64}
REACH_IN_DEPTHS = 3
"""The halo must show a neck and the summits on both sides of it."""


class _Findings(NamedTuple):
    rows: Rows
    last_number: int
    depth: float


class _Summary(NamedTuple):
    findings: _Findings
    faces: list[tuple[HostArray, HostArray]]
    """Along each axis, the numbers in the block's first plane, and in the first plane of the next block."""


@dataclass(frozen=True)
class _Finder:
    backend: Any
    spacing: tuple[float, ...]
    split: bool

    def numbers(self, mask: HostArray, image: HostArray) -> tuple[HostArray, float]:
        backend = select_backend(self.backend)
        parts = find_parts(backend, backend.asarray(mask), Source(image, (), True), self.spacing, self.split)
        dense = 1 + np.unique(parts.owners, return_inverse=True)[1]
        return backend.to_host(renumbered(backend, parts.numbers, dense)), parts.depth

    def summary(self, place: Place, mask: HostArray, image: HostArray) -> _Summary:
        numbers, depth = self.numbers(mask, image)
        rows = Rows.of(select_backend(self.backend), place, numbers, image, self.spacing)
        # With a pixel more along each axis, any two pixels that share a corner lie in one block.
        wider = place.framed(numbers)[(slice(1, None),) * mask.ndim]
        faces = [(wider.take(0, axis), wider.take(-1, axis)) for axis in range(mask.ndim)]
        return _Summary(_Findings(rows, int(numbers.max()), depth), faces)

    def labels(self, place: Place, mask: HostArray, image: HostArray, named: HostArray) -> HostArray:
        """`named` has a row for each object: a pixel of it, and then its label."""
        numbers = self.numbers(mask, image)[0][place.core]
        lookup = np.zeros(numbers.max() + 1, np.int32)
        lookup[numbers[tuple((named[:, :-1] - place.start).T)]] = named[:, -1]
        lookup[0] = 0
        return lookup[numbers]


def find_objects(
    mask: da.Array,
    source: Source,
    spacing: tuple[float, ...],
    backend: Any,
    split: bool,
    min_size: float | None,
) -> ChunkedObjects:
    """This computes the mask once, and again if an object is too thick for the first halo."""
    layers, ratios = [mask[source.window], source.pixels], spacing_ratios(spacing, mask.shape)
    ndim = max(sum(size > 1 for size in mask.shape), 2)
    finder, reach = _Finder(backend, spacing, split), FIRST_REACH[ndim] if split else 1
    while True:
        halo = tuple(math.ceil(reach / step) for step in ratios)
        sides = np.maximum(mask.chunksize, LEAST_SIDE[ndim]).tolist()
        block = block_sides(source.pixels.shape, (1, *sides), halo)
        findings, owners = _survey(summarise_with_halo(finder.summary, layers, block, halo))
        needed = min(REACH_IN_DEPTHS * max(found.depth for found in findings), MOST_REACH[ndim])
        if needed <= reach or len(findings) == 1:
            break
        reach = min(max(math.ceil(needed), 2 * reach), MOST_REACH[ndim])

    rows = Rows.stacked([found.rows for found in findings])
    labels = labels_for(rows.bodies, owners, min_size, mask.shape, spacing)
    ends = np.cumsum([len(found.rows.numbers) for found in findings])
    named = np.split(np.column_stack([rows.bodies.firsts, labels]), ends[:-1])
    lazy_labels = map_with_halo(finder.labels, layers, block, halo, np.int32, named)
    return ChunkedObjects(
        in_whole_image(lazy_labels, source.window, mask.shape, block).rechunk(mask.chunks),
        spacing,
        int(labels.max(initial=0)),
        backend,
        source,
        rows.table(labels, source, mask.shape, spacing),
    )


def _survey(summaries: da.Array) -> tuple[list[_Findings], HostArray]:
    """Each block's findings, and the object that each of all their rows belongs to."""
    blocks, order = summaries.to_delayed().ravel(), np.arange(summaries.size).reshape(summaries.shape)
    pairs = [
        (axis, before, after)
        for axis in range(order.ndim)
        for before, after in zip(np.delete(order, -1, axis).flat, np.delete(order, 0, axis).flat, strict=True)
    ]
    # Faces are compared as they come, so that only a front of them is ever held.
    findings, links = compute(
        [delayed(_findings_of)(block) for block in blocks],
        [delayed(partial(_links, axis))(blocks[before], blocks[after]) for axis, before, after in pairs],
    )
    offsets = np.cumsum([0, *(found.last_number + 1 for found in findings)])
    edges = np.hstack(
        [np.empty((2, 0), int)]
        + [
            link + offsets[[before, after], None]
            for link, (_, before, after) in zip(links, pairs, strict=True)
        ]
    )
    graph = sparse.coo_array((np.ones(edges.shape[1]), edges), shape=(offsets[-1],) * 2)
    nodes = np.concatenate([found.rows.numbers + at for found, at in zip(findings, offsets, strict=False)])
    return findings, sparse.csgraph.connected_components(graph, directed=False)[1][nodes]


def _findings_of(block: HostArray) -> _Findings:
    return block.item().findings


def _links(axis: int, before: HostArray, after: HostArray) -> HostArray:
    """``(2, n)``: the numbers that two blocks give to one object in the plane that both have seen.

    Their cuts may differ by a pixel, so a pair must share most of what one of them has of a piece of it.
    """
    first, second = before.item().faces[axis][1], after.item().faces[axis][0]
    held = first > 0
    pieces = ndimage.label(held, np.ones((3,) * held.ndim))[0][held]
    triples, shared = np.unique([pieces, first[held], second[held]], axis=1, return_counts=True)
    owners = (np.unique(triples[[0, side]], axis=1, return_inverse=True)[1] for side in (1, 2))
    smaller = np.minimum(*(np.bincount(owner, shared)[owner] for owner in owners))
    return triples[1:, (2 * shared >= smaller) & (triples[2] > 0)]
