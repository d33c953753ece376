"""Moving between pixels and cells, and the faces between them."""

from collections.abc import Callable, Sequence
from operator import itemgetter

import numpy as np

from ..protocol import Force, HostArray, Label, Lookup, cell_shape
from .blocks import slabs
from .neighbours import Index


def reduce_cells(combine: np.ufunc, values: HostArray, factors: Sequence[int]) -> HostArray:
    """Combine the values in each cell of the last ``len(factors)`` axes."""
    for axis, factor in enumerate(factors, values.ndim - len(factors)):
        if factor > 1:
            lines = values.swapaxes(axis, 0)
            cells = lines[::factor].copy("K")
            for offset in range(1, factor):
                part = lines[offset::factor]
                combine(cells[: len(part)], part, out=cells[: len(part)])
            values = cells.swapaxes(axis, 0)
    return values


def cell_sums(values: HostArray, factors: Sequence[int]) -> HostArray:
    return reduce_cells(np.add, values.astype(np.float32, copy=False), factors)


def _cell_means(
    values_in: Callable[[slice], HostArray], labels: HostArray, factors: Sequence[int]
) -> HostArray:
    """The means of the values that a function gives for each slab."""
    means = np.empty(cell_shape(labels.shape, factors), np.float32)
    across = np.maximum(cell_sums(np.ones(labels.shape[1:]), factors[1:]), 1)
    for rows, cells in slabs(labels.shape, factors[0]):
        values, slab = values_in(rows), labels[rows]
        if slab.max() == Label.IGNORED:
            counted = slab != Label.IGNORED
            values, counts = np.where(counted, values, 0), np.maximum(cell_sums(counted, factors), 1)
        else:
            counts = np.multiply.outer(cell_sums(np.ones(len(slab)), factors[:1]), across)
        np.divide(cell_sums(values, factors), counts, out=means[cells])
    return means


def force_in(force: Force, select: Callable[[HostArray], HostArray]) -> HostArray:
    """The part of a force that `select` picks from an array of pixels."""
    return force.table.take(select(force.bins), mode="wrap") if isinstance(force, Lookup) else select(force)


def repeat_cells(cells: HostArray, factors: Sequence[int], shape: Sequence[int]) -> HostArray:
    """A new array in which each pixel has its cell's value, along the last ``len(factors)`` axes."""
    for axis in range(-1, -1 - len(factors), -1):
        cells = cells.repeat(factors[axis], axis)
    within: Index = (..., *map(slice, shape))
    return cells[within]


def obey(mask: HostArray, labels: HostArray) -> HostArray:
    """Put bound pixels on their side, in place."""
    mask &= labels == Label.FREE
    mask |= labels == Label.OBJECT
    return mask


def pool(
    values: Force,
    labels: HostArray,
    factors: Sequence[int],
    gain: float = 1.0,
    unit: HostArray | None = None,
    bias: HostArray | None = None,
) -> HostArray:
    if not isinstance(values, Lookup) and values.ndim > labels.ndim:
        return np.stack([pool(channel, labels, factors, gain, unit) for channel in values])
    means = _cell_means(lambda rows: force_in(values, itemgetter(rows)), labels, factors)
    means *= np.float32(gain if unit is None else gain / unit[0])
    return means if bias is None else np.add(means, bias, out=means)


def pool_labels(labels: HostArray, factors: Sequence[int]) -> HostArray:
    present = reduce_cells(np.bitwise_or, np.uint8(1) << labels, factors)
    free, inside, outside = (
        present & (1 << label) > 0 for label in (Label.FREE, Label.OBJECT, Label.BACKGROUND)
    )
    cells = np.full(present.shape, Label.IGNORED, np.uint8)
    cells[free | inside | outside] = Label.FREE
    cells[inside & ~outside] = Label.OBJECT
    cells[outside & ~inside] = Label.BACKGROUND
    return cells


def expand(cells: HostArray, labels: HostArray, factors: Sequence[int]) -> HostArray:
    return obey(np.ascontiguousarray(repeat_cells(cells, factors, labels.shape)), labels)


def pick(values: HostArray, labels: HostArray, lines: Sequence[HostArray]) -> tuple[HostArray, HostArray]:
    for axis, indices in enumerate(lines):
        values, labels = (each.take(np.maximum(indices, ~indices), axis) for each in (values, labels))
        labels.swapaxes(0, axis)[indices < 0] = Label.IGNORED
    return values, labels
