"""Mapping a function over blocks with halos, in memory that does not grow with the image.

Dask keeps a chunk until every block that overlaps it is done, so `map_overlap` holds a front that
runs through the whole image. Here neighbouring groups of blocks read their own copies of the chunks
between them, and one group is finished before the next is read.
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
    results = _by_block(partial(_past_gate, function), [gates, *windows], block, dtype)
    chunks = da.core.normalize_chunks(block, layers[0].shape[-ndim:])
    return results.map_blocks(
        partial(_without_halo, block, halo), chunks=chunks, meta=da.utils.meta_from_array(results)
    )


def _by_block(
    function: Callable[..., HostArray], arrays: Sequence[da.Array], sides: tuple[int, ...], dtype: Any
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


def _past_gate(function: Callable[..., HostArray], gate: HostArray, *windows: HostArray) -> HostArray:
    return function(*windows)


def _with_halos(
    layer: da.Array, block: tuple[int, ...], halo: tuple[int, ...], group: tuple[int, ...]
) -> da.Array:
    """An array in which each chunk is a block with its halo, as far as the image reaches."""
    first = layer.ndim - len(block)
    chunks: list[Any] = [-1] * first
    for axis, (side, depth, count) in enumerate(zip(block, halo, group, strict=True), first):
        spans = [
            slice(max(start - depth, 0), start + side + depth) for start in range(0, layer.shape[axis], side)
        ]
        copies = [layer, _read_again(layer)] if len(spans) > count else [layer]
        windows = [
            copies[index // count % 2][(*[slice(None)] * axis, span)] for index, span in enumerate(spans)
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
    token, outputs = tokenize(array), list(flatten(array.__dask_keys__()))
    name, tasks = f"again-{token}", convert_legacy_graph(dict(array.dask.cull(set(outputs))))
    # Chunks that a cluster has persisted are not among the tasks, and stay shared.
    renamed = {
        key: (f"{key[0]}-{token}", *key[1:]) if isinstance(key, tuple) else f"{key}-{token}" for key in tasks
    }
    copies: dict[Any, Any] = {new: tasks[old].substitute(renamed, key=new) for old, new in renamed.items()}
    copies |= {(name, *key[1:]): Alias((name, *key[1:]), renamed.get(key, key)) for key in outputs}
    graph = HighLevelGraph(
        {**array.dask.layers, name: copies}, {**array.dask.dependencies, name: {array.name}}
    )
    return da.Array(graph, name, array.chunks, meta=array)
