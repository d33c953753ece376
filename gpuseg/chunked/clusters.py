"""Running Dask's work on local threads or on a cluster."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import dask
import dask.array as da

from .segmentation import progress_bar


def connected(scheduler: str | None) -> AbstractContextManager[object]:
    """Within it, the cluster at that address computes. With no address, nothing changes."""
    if scheduler is None:
        return nullcontext()
    from distributed import Client

    return Client(scheduler)


def store(array: da.Array, target: Any, progress: bool) -> None:
    """Write to a Zarr array whose chunks are the same."""
    # Each task writes one whole chunk, so none needs a lock, and any can be run again.
    writes = array.store(target, lock=False, compute=False)
    if dask.config.get("scheduler", None) != "dask.distributed":
        with progress_bar("segmenting", progress):
            writes.compute()
        return
    from distributed import as_completed, futures_of
    from tqdm.auto import tqdm

    blocks = futures_of(writes.persist())
    for block in tqdm(as_completed(blocks), "segmenting", len(blocks), unit=" blocks", disable=not progress):
        block.result()
