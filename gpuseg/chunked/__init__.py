"""Images larger than memory, on Dask and Zarr: one fit for the whole image, then one solve for each block.

`gpuseg.segment` and `gpuseg.fit` come here when they are given a Dask array.
"""

from .partitioning import ChunkedPartition
from .result import ChunkedResult
from .stores import segment_zarr
from .tables import ChunkedObjects

__all__ = ["ChunkedObjects", "ChunkedPartition", "ChunkedResult", "segment_zarr"]
