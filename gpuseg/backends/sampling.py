"""Which pixels a bounded sample takes: every so many, round and round the array."""

import math
from functools import lru_cache

import numpy as np

from .protocol import HostArray

SAMPLE_SIZE = 1 << 12
STRIDES = 2654435761, 2246822519, 3266489917, 4294967291
"""Primes, so that no pixel is taken twice."""
PARTS = 256
"""Of the array, each of which a sample should reach."""


@lru_cache(16)
def scattered(shape: tuple[int, ...], most: int = SAMPLE_SIZE) -> HostArray:
    """Rising flat positions."""
    return np.sort(_positions(shape, most, stride_for(shape, most)))


@lru_cache(64)
def stride_for(shape: tuple[int, ...], most: int = SAMPLE_SIZE) -> int:
    """Any one stride falls in step with the rows of some shapes, and misses most of the array."""
    if math.prod(shape) <= most:
        return STRIDES[0]
    side = round(PARTS ** (1 / max(sum(size > 1 for size in shape), 1)))
    sides = [min(side, size) for size in shape]
    reached: dict[int, int] = {}
    for stride in STRIDES:
        places = np.unravel_index(_positions(shape, most, stride), shape)
        parts = [at * count // size for at, count, size in zip(places, sides, shape, strict=True)]
        reached[stride] = int(np.count_nonzero(np.bincount(np.ravel_multi_index(parts, sides))))
        if reached[stride] == math.prod(sides):
            break
    return max(reached, key=reached.__getitem__)


def _positions(shape: tuple[int, ...], most: int, stride: int) -> HostArray:
    count = math.prod(shape)
    return np.arange(min(count, most)) * stride % max(count, 1)
