"""Which pixels a bounded sample takes. `kernels/geodesics.cu` makes the same choice."""

from functools import lru_cache

import numpy as np

from .protocol import HostArray

SAMPLE_SIZE = 1 << 12
GOLDEN_HASH = 2654435761


@lru_cache(16)
def scattered(count: int, most: int = SAMPLE_SIZE) -> HostArray:
    """Rising positions among so many: one in each equal run, at a hashed place.

    A fixed stride would fall in step with the rows of some images, and miss most of them.
    """
    numbers = np.arange(min(count, most) + 1)
    bounds = numbers * count // max(numbers[-1], 1)
    hashed = np.square(numbers[:-1]) * GOLDEN_HASH % 2**32
    return bounds[:-1] + (hashed * np.diff(bounds) >> 32)
