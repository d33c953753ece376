"""Mapping a function over blocks with halos, in memory that does not grow with the image.

Dask keeps a chunk until every block that overlaps it is done, so `map_overlap` holds a front that
runs through the whole image. Here neighbouring groups of blocks read their own copies of the chunks
between them, and one group is finished before the next is read.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, chain, product
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef

from ..backends.protocol import HostArray
from .rereading import read_again

CHUNKS_IN_GROUP = 4
"""Along each axis. Larger groups read fewer chunks twice, and hold more."""


class _Piece(NamedTuple):
    """Along one axis, the part of a chunk that a block or its halo covers."""

    parity: int
    """Of the block's group. It picks the copy of the chunk."""
    chunk: int
    part: slice

    @property
    def size(self) -> int:
        return self.part.stop - self.part.start


class Place(NamedTuple):
    """Where a block lies."""

    start: tuple[int, ...]
    """In the image."""
    core: tuple[slice, ...]
    """In the arrays that hold it with its halo."""

    @property
    def corner(self) -> tuple[int, ...]:
        """Where the halo begins in the image."""
        return tuple(start - side.start for start, side in zip(self.start, self.core, strict=True))

    def framed(self, window: HostArray) -> HostArray:
        """The block with one pixel around it, which is zero beyond the image."""
        return np.pad(window, 1)[tuple(slice(side.start, side.stop + 2) for side in self.core)]


def map_with_halo(
    function: Callable[..., HostArray],
    layers: Sequence[da.Array],
    block: tuple[int, ...],
    halo: tuple[int, ...],
    dtype: Any,
    extras: Sequence[Any] | None = None,
) -> da.Array:
    """An array whose blocks are ``function(place, *windows)``. A window is a layer's block with its halo.

    A layer may have channels in front of its spatial axes. The function's result has neither those nor
    a halo. `extras` are a last argument for each block, in raster order.
    """
    arrays = _gated_windows(layers, block, halo)
    if extras is not None:
        boxes = np.fromiter(extras, object, len(extras)).reshape(arrays[0].shape)
        arrays, function = [*arrays, da.from_array(boxes, 1, name=False)], partial(_with_extra, function)
    chunks = da.core.normalize_chunks(block, layers[0].shape[-len(block) :])
    return _by_block(partial(_past_gate, function), arrays, chunks, dtype)


def summarise_with_halo(
    function: Callable[..., Any], layers: Sequence[da.Array], block: tuple[int, ...], halo: tuple[int, ...]
) -> da.Array:
    """As `map_with_halo`, but an array of Python objects with one item for each block."""
    summarise = partial(_past_gate, partial(_boxed, function))
    return _by_block(summarise, _gated_windows(layers, block, halo), (1,) * len(block), object)


def _gated_windows(
    layers: Sequence[da.Array], block: tuple[int, ...], halo: tuple[int, ...]
) -> list[da.Array]:
    """The blocks' places, and then each layer's windows."""
    ndim = len(block)
    widest = np.max([layer.chunksize[-ndim:] for layer in layers], axis=0)
    group = tuple(
        CHUNKS_IN_GROUP * math.ceil(chunk / side) for chunk, side in zip(widest, block, strict=True)
    )
    windows = [_with_halos(layer, block, halo, group) for layer in layers]

    # Dask would take blocks from all groups in turn. A gate that opens once a group is read makes
    # all its blocks ready together, and Dask runs ready tasks before it reads more.
    arrivals = _by_block(partial(_arrived, ndim), windows, (1,) * ndim, bool)
    gates = arrivals.rechunk(group).rechunk(1)
    place = partial(_place, layers[0].shape[-ndim:], block, halo)
    return [gates.map_blocks(place, meta=np.empty((0,) * ndim, object)), *windows]


def _by_block(
    function: Callable[..., HostArray], arrays: Sequence[da.Array], sides: tuple[Any, ...], dtype: Any
) -> da.Array:
    """Like `map_blocks`, for arrays that have the same spatial blocks but may differ in all else."""
    axes = tuple(range(1 + len(sides)))
    return da.blockwise(
        function,
        axes[1:],
        *(item for array in arrays for item in (array, axes[-array.ndim :])),
        adjust_chunks=dict(zip(axes[1:], sides, strict=True)),
        align_arrays=False,
        concatenate=True,
        meta=np.empty((0,) * len(sides), dtype),
    )


def _arrived(ndim: int, *windows: HostArray) -> HostArray:
    return np.ones((1,) * ndim, bool)


def _place(
    shape: tuple[int, ...],
    block: tuple[int, ...],
    halo: tuple[int, ...],
    _: HostArray,
    block_id: tuple[int, ...],
) -> HostArray:
    start = np.multiply(block_id, block)
    before, sides = np.minimum(start, halo), np.minimum(block, shape - start)
    place = Place(tuple(start.tolist()), tuple(map(slice, before.tolist(), (before + sides).tolist())))
    return _boxed(lambda place: place, place)


def _boxed(function: Callable[..., Any], place: Place, *windows: HostArray) -> HostArray:
    box = np.empty((1,) * len(place.start), object)
    box.fill(function(place, *windows))
    return box


def _past_gate(function: Callable[..., HostArray], place: HostArray, *windows: HostArray) -> HostArray:
    return function(place.item(), *windows)


def _with_extra(function: Callable[..., HostArray], *arguments: Any) -> HostArray:
    return function(*arguments[:-1], arguments[-1].item())


def _with_halos(
    layer: da.Array, block: tuple[int, ...], halo: tuple[int, ...], group: tuple[int, ...]
) -> da.Array:
    """An array in which each chunk is a block with its halo, as far as the image reaches."""
    channels = layer.shape[: -len(block)]
    cuts = [*((count, 0, 1) for count in channels), *zip(block, halo, group, strict=True)]
    windows = [_windows_along(sizes, *cut) for sizes, cut in zip(layer.chunks, cuts, strict=True)]
    pieces = [list(chain.from_iterable(along)) for along in windows]

    name = f"halo-piece-{tokenize(layer, cuts)}"
    copies: dict[Any, Any] = {
        parities: read_again(layer, parities) if any(parities) else layer
        for parities in product(*({piece.parity for piece in along} for along in pieces))
    }
    tasks: dict[Any, Any] = {}
    for index, place in zip(np.ndindex(*map(len, pieces)), product(*pieces), strict=True):
        parities, chunk, part = zip(*place, strict=True)
        key = name, *index
        tasks[key] = Task(key, _cut, TaskRef((copies[parities].name, *chunk)), part)
    graph = HighLevelGraph.from_collections(name, tasks, list(copies.values()))
    apart = da.Array(graph, name, [[piece.size for piece in along] for along in pieces], meta=layer)
    return apart.rechunk([[sum(piece.size for piece in window) for window in along] for along in windows])


def _windows_along(chunks: Sequence[int], side: int, depth: int, group: int) -> list[list[_Piece]]:
    """Along one axis, the pieces that make up each block with its halo."""
    edges = [0, *accumulate(chunks)]
    windows = []
    for index, corner in enumerate(range(0, edges[-1], side)):
        start, stop = max(corner - depth, 0), min(corner + side + depth, edges[-1])
        window = []
        for chunk in range(bisect_right(edges, start) - 1, bisect_left(edges, stop)):
            offset = edges[chunk]
            part = slice(max(start - offset, 0), min(stop - offset, chunks[chunk]))
            window.append(_Piece(index // group % 2, chunk, part))
        windows.append(window)
    return windows


def _cut(chunk: HostArray, part: tuple[slice, ...]) -> HostArray:
    piece = chunk[part]
    return chunk if piece.size == chunk.size else piece.copy()  # A view would keep the chunk in memory.
