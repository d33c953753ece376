"""Mapping a function over blocks with halos, in memory that does not grow with the image.

Dask keeps a chunk until every block that overlaps it is done, so `map_overlap` holds a front that
runs through the whole image: more than half of a volume of 9 chunks a side. Here neighbouring
groups of blocks read their own copies of the chunks between them, and no front outgrows a group.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask._task_spec import convert_legacy_graph
from dask.base import tokenize
from dask.core import flatten
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Alias

from ..backends.protocol import HostArray

CHUNKS_IN_GROUP = 4
"""Along each axis. Larger groups read fewer chunks twice, and hold more."""


def map_with_halo(
    function: Callable[..., HostArray],
    layers: Sequence[da.Array],
    block: tuple[int, ...],
    halo: tuple[int, ...],
    dtype: Any,
) -> da.Array:
    """Call `function` on each block of the layers with its halo, and keep the block.

    A layer may have channels in front of its spatial axes. The function's result has none.
    """
    chunks = da.core.normalize_chunks(block, layers[0].shape[-len(block) :])
    axes = tuple(range(1 + len(block)))
    indexed = [item for layer in layers for item in (_with_halos(layer, block, halo), axes[-layer.ndim :])]
    meta = np.empty((0,) * len(block), dtype)
    padded = da.blockwise(function, axes[1:], *indexed, concatenate=True, meta=meta)
    return padded.map_blocks(partial(_without_halo, block, halo), chunks=chunks, meta=meta)


def _with_halos(layer: da.Array, block: tuple[int, ...], halo: tuple[int, ...]) -> da.Array:
    """An array in which each chunk is a block with its halo, as far as the image reaches."""
    first = layer.ndim - len(block)
    chunks: list[Any] = [-1] * first
    for axis, (side, depth) in enumerate(zip(block, halo, strict=True), first):
        size, group = layer.shape[axis], CHUNKS_IN_GROUP * side * math.ceil(layer.chunksize[axis] / side)
        copies = [layer, _read_again(layer)] if size > group else [layer]
        windows = [
            copies[start // group % 2][
                (*[slice(None)] * axis, slice(max(start - depth, 0), start + side + depth))
            ]
            for start in range(0, size, side)
        ]
        chunks.append(tuple(window.shape[axis] for window in windows))
        layer = da.concatenate(windows, axis)
    return layer.rechunk(tuple(chunks))


def _without_halo(
    block: tuple[int, ...], halo: tuple[int, ...], padded: HostArray, block_id: tuple[int, ...] = ()
) -> HostArray:
    starts = np.minimum(np.multiply(block_id, block), halo)
    return padded[tuple(map(slice, starts, starts + block))].copy()


def _read_again(array: da.Array) -> da.Array:
    """The same values from tasks of their own. Dask's `clone` leaves `Task` objects tied to the originals."""
    name, outputs = f"again-{tokenize(array)}", list(flatten(array.__dask_keys__()))
    tasks = convert_legacy_graph(dict(array.dask.cull(set(outputs))))
    # Chunks that a cluster has persisted are not among the tasks, and stay shared.
    renamed = {key: (f"{name}-task", number) for number, key in enumerate(sorted(tasks, key=str))}
    copies: dict[Any, Any] = {new: tasks[old].substitute(renamed, key=new) for old, new in renamed.items()}
    copies |= {(name, *key[1:]): Alias((name, *key[1:]), renamed.get(key, key)) for key in outputs}
    graph = HighLevelGraph(
        {**array.dask.layers, name: copies}, {**array.dask.dependencies, name: {array.name}}
    )
    return da.Array(graph, name, array.chunks, meta=array)
