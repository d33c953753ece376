"""Moving between pixels and cells, and the faces between them."""

from collections.abc import Sequence

import numpy as np

from ..protocol import HostArray, Label
from .neighbours import Index, face_pairs


def cell_sums(values: HostArray, factors: Sequence[int]) -> HostArray:
    """Float32 sums over cells of the last ``len(factors)`` axes."""
    for axis, factor in enumerate(factors, values.ndim - len(factors)):
        lines = np.moveaxis(values, axis, 0)
        sums = lines[::factor].astype(np.float32)
        for offset in range(1, factor):
            part = lines[offset::factor]
            sums[: len(part)] += part
        values = np.moveaxis(sums, 0, axis)
    return np.ascontiguousarray(values)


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
    stack: HostArray,
    labels: HostArray,
    factors: Sequence[int],
    gain: float = 1.0,
    unit: HostArray | None = None,
) -> HostArray:
    counted = labels != Label.IGNORED
    means = cell_sums(stack if counted.all() else np.where(counted, stack, 0), factors)
    if max(factors) > 1:
        means /= np.maximum(cell_sums(counted, factors), 1)
    means *= np.float32(gain if unit is None else gain / unit[0])
    return means


def pool_labels(labels: HostArray, factors: Sequence[int]) -> HostArray:
    free, inside, outside = (
        cell_sums(labels == label, factors) > 0 for label in (Label.FREE, Label.OBJECT, Label.BACKGROUND)
    )
    cells = np.full(free.shape, Label.IGNORED, np.uint8)
    cells[free | inside | outside] = Label.FREE
    cells[inside & ~outside] = Label.OBJECT
    cells[outside & ~inside] = Label.BACKGROUND
    return cells


def expand(cells: HostArray, labels: HostArray, factors: Sequence[int]) -> HostArray:
    return obey(np.ascontiguousarray(repeat_cells(cells, factors, labels.shape)), labels)


def face_weights(labels: HostArray, weights: Sequence[float]) -> HostArray:
    counted = labels != Label.IGNORED
    faces = np.zeros((labels.ndim, *labels.shape), np.float32)
    for axis, before, after in face_pairs(labels.ndim):
        np.multiply(counted[before] & counted[after], np.float32(weights[axis]), out=faces[axis][before])
    return faces


def squared_steps(image: HostArray, labels: HostArray) -> HostArray:
    steps = face_weights(labels, [1.0] * labels.ndim)
    for axis, before, after in face_pairs(labels.ndim):
        steps[axis][before] *= np.square(image[after] - image[before]).sum(0)
    return steps
