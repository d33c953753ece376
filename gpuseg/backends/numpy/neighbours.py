"""Slices for the two pixels at each face."""

from collections.abc import Iterator
from types import EllipsisType

Index = tuple[EllipsisType | slice, ...]


def face_pairs(ndim: int) -> Iterator[tuple[int, Index, Index]]:
    """For each spatial axis: its number, the pixels that have a next one, and those next ones."""
    for axis in range(ndim):
        later_axes = (slice(None),) * (ndim - 1 - axis)
        yield axis, (..., slice(None, -1), *later_axes), (..., slice(1, None), *later_axes)
