"""Numbered objects: finding them, and what they measure."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..protocol import HostArray, directions


def _around(
    values: HostArray, beyond: float, places: Sequence[HostArray], offsets: Sequence[tuple[int, ...]]
) -> Iterator[HostArray]:
    """For each offset, the values that lie so far from `places`."""
    padded = np.pad(values, 1, constant_values=beyond)
    positions, strides = (
        np.ravel_multi_index([place + 1 for place in places], padded.shape),
        _strides(padded.shape),
    )
    return (padded.take(positions + int(strides @ offset)) for offset in offsets)


def _strides(shape: Sequence[int]) -> HostArray:
    return np.array([math.prod(shape[axis + 1 :]) for axis in range(len(shape))])


def climb(relief: HostArray, mask: HostArray, spacing: Sequence[float]) -> tuple[HostArray, HostArray]:
    earlier, positions = directions(mask.ndim), np.flatnonzero(mask)
    offsets = [*earlier, (0,) * mask.ndim, *(tuple(-by for by in offset) for offset in reversed(earlier))]
    heights = _around(np.where(mask, relief, -np.inf), -np.inf, np.nonzero(mask), offsets)
    here, steepest, parents = relief.take(positions), np.full(len(positions), -np.inf, np.float32), positions
    for offset, there in zip(offsets, heights, strict=True):
        length = np.sqrt(np.square(np.multiply(offset, spacing, dtype=np.float32)).sum())
        slope = (there - here) * (1 / (length or 1))
        parents = np.where(slope > steepest, positions + _strides(mask.shape) @ offset, parents)
        steepest = np.maximum(steepest, slope)

    roots = np.full(mask.size, -1, np.int64)
    roots[positions] = parents
    while ((grandparents := roots[parents]) != parents).any():
        roots[positions] = parents = grandparents
    return roots.reshape(mask.shape), (roots == np.arange(mask.size)).reshape(mask.shape)


def passes(numbers: HostArray, relief: HostArray, room: int) -> HostArray:
    places, offsets = np.nonzero(numbers), directions(numbers.ndim)
    own, here, pairs, steps = numbers[places].astype(np.int64), relief[places], [], []
    neighbours = zip(_around(numbers, 0, places, offsets), _around(relief, 0, places, offsets), strict=True)
    for other, there in neighbours:
        meet = np.flatnonzero((other != own) & (other > 0))
        pairs.append(np.minimum(own[meet], other[meet]) << 32 | np.maximum(own[meet], other[meet]))
        steps.append(np.minimum(here[meet], there[meet]))
    distinct, which = np.unique(np.concatenate(pairs), return_inverse=True)
    heights = np.zeros(len(distinct), np.float32)
    np.maximum.at(heights, which, np.concatenate(steps))
    table, used = np.zeros((2, room + 1), np.int64), min(len(distinct), room)
    table[:, room + 1 - used :] = distinct[:used], heights[:used].view(np.int32)
    table[0, 0] = -(len(distinct) > room)
    return table


def _per_object(
    combine: np.ufunc, owners: HostArray, count: int, values: HostArray, start: float
) -> HostArray:
    totals = np.full(count, start, values.dtype)
    combine.at(totals, owners, values)
    return totals


def object_shapes(numbers: HostArray, count: int, weights: Sequence[int] | None, margin: int) -> HostArray:
    inner = numbers[tuple(slice(margin, size - margin) for size in numbers.shape)]
    places = tuple(place + margin for place in np.nonzero(inner))
    own, ones = numbers[places], np.ones(len(places[0]), np.int64)
    exits = np.zeros_like(ones)
    for weight, other in zip(
        weights or (), _around(numbers, 0, places, directions(inner.ndim)), strict=False
    ):
        exits += weight * (other != own)

    first = numbers.size - np.ravel_multi_index(places, numbers.shape)
    greatest = first, *map(np.subtract, numbers.shape, places), *(place + 1 for place in places)
    terms = (one * other for one, other in itertools.combinations_with_replacement((ones, *places), 2))
    return np.column_stack(
        [_per_object(np.maximum, own - 1, count, column, 0) for column in greatest]
        + [_per_object(np.add, own - 1, count, column, 0) for column in itertools.chain(terms, [exits])]
    )


def object_intensities(numbers: HostArray, count: int, raw: HostArray) -> HostArray:
    found = np.zeros((len(raw), count, 4))
    for rows, channel in zip(found, raw, strict=True):
        usable = (numbers > 0) & np.isfinite(channel)
        owners, values = numbers[usable] - 1, channel[usable].astype(np.float64)
        sizes = np.bincount(owners, minlength=count)
        least = _per_object(np.minimum, owners, count, values, np.inf)
        greatest = _per_object(np.maximum, owners, count, values, -np.inf)
        means = np.bincount(owners, values, count) / np.maximum(sizes, 1)
        rows[sizes > 0] = np.column_stack([sizes, means, least, greatest])[sizes > 0]
    return found
