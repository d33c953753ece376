"""Finding a pixel's face neighbours."""

import math
from collections.abc import Iterator
from types import EllipsisType

import numpy as np

from ..protocol import HostArray, Label

Index = tuple[EllipsisType | slice, ...]


def face_pairs(ndim: int) -> Iterator[tuple[int, Index, Index]]:
    """For each spatial axis: its number, the pixels that have a next one, and those next ones."""
    for axis in range(ndim):
        later_axes = (slice(None),) * (ndim - 1 - axis)
        yield axis, (..., slice(None, -1), *later_axes), (..., slice(1, None), *later_axes)


def neighbour(positions: HostArray, labels: HostArray, axis: int, direction: int = 1) -> HostArray:
    """The flat position of each pixel's neighbour, or its own if that is ignored or beyond the border."""
    stride, length = math.prod(labels.shape[axis + 1 :]), labels.shape[axis]
    lines = positions // stride
    has_one = lines - lines // length * length != (length - 1 if direction > 0 else 0)
    moved = positions + direction * stride * has_one
    return np.where(labels.take(moved) == Label.IGNORED, positions, moved)


def neighbours(positions: HostArray, labels: HostArray) -> list[HostArray]:
    return [
        neighbour(positions, labels, axis, direction) for axis in range(labels.ndim) for direction in (-1, 1)
    ]


def crossings(mask: HostArray, labels: HostArray) -> Iterator[tuple[int, HostArray, HostArray]]:
    """For each axis: its number, and the flat positions before and after each face of the boundary."""
    flat = mask.ravel()
    for axis in range(mask.ndim):
        stride = math.prod(mask.shape[axis + 1 :])
        before = np.flatnonzero(flat[:-stride] != flat[stride:])
        before = before[(neighbour(before, labels, axis) != before) & (labels.take(before) != Label.IGNORED)]
        yield axis, before, before + stride
