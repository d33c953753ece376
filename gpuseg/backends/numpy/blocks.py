"""Cutting work into pieces that stay in the cache, so that temporaries are small and cheap."""

import math
from collections.abc import Iterator, Sequence

PIXELS_IN_CACHE = 1 << 16


def runs(size: int, length: int = PIXELS_IN_CACHE) -> Iterator[slice]:
    """Pieces of a flat array."""
    return (slice(start, min(start + length, size)) for start in range(0, size, length))


def slabs(shape: Sequence[int], factor: int = 1) -> Iterator[tuple[slice, slice]]:
    """Pieces along the first axis that hold whole cells: each as a slice of pixels and one of cells."""
    cells = max(PIXELS_IN_CACHE // (factor * math.prod(shape[1:])), 1)
    for rows in runs(shape[0], cells * factor):
        yield rows, slice(rows.start // factor, rows.start // factor + cells)
