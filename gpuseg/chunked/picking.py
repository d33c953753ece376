"""Scattered lines of a Dask array, picked chunk by chunk."""

from collections.abc import Sequence
from functools import partial

import dask.array as da
import numpy as np

from ..backends.protocol import HostArray


def picked(layer: da.Array, indices: Sequence[HostArray]) -> da.Array:
    """The layer at these sorted indices along each spatial axis. Chunks that they miss are not read."""
    leading = layer.ndim - len(indices)
    wanted = [*map(np.arange, layer.shape[:leading]), *indices]
    local = []
    for axis, along in enumerate(wanted):
        edges = np.cumsum((0, *layer.chunks[axis]))
        parts = np.split(along, np.searchsorted(along, edges[1:-1]))
        crossed = [chunk for chunk, part in enumerate(parts) if len(part)]
        layer = layer.blocks[(*[slice(None)] * axis, crossed)]
        local.append([parts[chunk] - edges[chunk] for chunk in crossed])
    chunks = tuple(tuple(map(len, parts)) for parts in local)
    return layer.map_blocks(partial(_pick, local), chunks=chunks, meta=da.utils.meta_from_array(layer))


def _pick(local: list[list[HostArray]], chunk: HostArray, block_id: tuple[int, ...]) -> HostArray:
    return chunk[np.ix_(*(parts[index] for parts, index in zip(local, block_id, strict=True)))]
