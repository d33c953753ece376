"""Edges, thresholds and the choice of side, for a first mask."""

from collections.abc import Sequence

import numpy as np

from ..protocol import LEAST_OCTAVE, OCTAVE_BINS, OCTAVES, HostArray, Label
from .blocks import runs
from .grids import cell_sums, repeat_cells
from .neighbours import face_pairs

MANTISSA_BITS, EXPONENT_BIAS = 23, 127


def slopes(values: HostArray, labels: HostArray, spacing: Sequence[float]) -> HostArray:
    counted, squared = labels != Label.IGNORED, np.zeros_like(values)
    for axis, before, after in face_pairs(values.ndim):
        half_step = (values[after] - values[before]) * np.float32(0.5 / spacing[axis])
        half_step *= counted[before] & counted[after]
        central = np.zeros_like(values)
        central[before] = half_step
        central[after] += half_step
        squared += np.square(central, out=central)
    return np.sqrt(squared, out=squared)


def float_histogram(values: HostArray, labels: HostArray) -> HostArray:
    half = OCTAVES * OCTAVE_BINS
    counts = np.zeros(2 * half, np.int64)
    for part in runs(values.size):
        chosen = values.ravel()[part][labels.ravel()[part] != Label.IGNORED]
        # A float's bits, read as an integer, count octaves and then equal parts of one.
        rank = np.abs(chosen).view(np.int32) // ((1 << MANTISSA_BITS) // OCTAVE_BINS)
        rank = np.clip(rank - (EXPONENT_BIAS + LEAST_OCTAVE) * OCTAVE_BINS, 0, half - 1)
        counts += np.bincount(np.where(chosen < 0, half - 1 - rank, half + rank), minlength=2 * half)
    return counts


def edge_sums(
    values: HostArray,
    slopes: HostArray,
    labels: HostArray,
    factors: Sequence[int],
    least: float,
    floor: float,
) -> HostArray:
    weight = np.maximum(np.square(slopes) - np.float32(floor), 0)
    weight *= (slopes >= np.float32(least)) & (labels != Label.IGNORED)
    return np.stack([cell_sums(weight, factors), cell_sums(weight * _midrange(values, labels), factors)])


def _midrange(values: HostArray, labels: HostArray) -> HostArray:
    counted, least, greatest = labels != Label.IGNORED, values.copy(), values.copy()
    for _, before, after in face_pairs(values.ndim):
        for here, there in (before, after), (after, before):
            np.minimum(least[here], values[there], out=least[here], where=counted[there])
            np.maximum(greatest[here], values[there], out=greatest[here], where=counted[there])
    return (least + greatest) / 2


def blend(first: HostArray, second: HostArray, share: float) -> HostArray:
    return first + np.float32(share) * second


def longest_pixel(stack: HostArray) -> HostArray:
    pixels = stack.reshape(len(stack), -1)
    return pixels[:, np.einsum("cn,cn->n", pixels, pixels).argmax()].astype(np.float64)


def above_local_mean(values: HostArray, sums: HostArray, factors: Sequence[int]) -> HostArray:
    weight, weighted = repeat_cells(sums, factors, values.shape)
    return values * weight > weighted


def away_from_border(mask: HostArray, labels: HostArray) -> HostArray:
    counted, lead = labels != Label.IGNORED, 0
    for axis in (axis for axis, size in enumerate(mask.shape) if size > 1):
        for direction in 1, -1:
            sides, counts = (array.swapaxes(0, axis)[::direction] for array in (mask, counted))
            first = np.zeros(sides[:1].shape, np.intp) if counts[0].all() else counts.argmax(0)[None]
            on_border = np.take_along_axis(sides, first, 0)[np.take_along_axis(counts, first, 0)]
            lead += 2 * int(np.count_nonzero(on_border)) - on_border.size
    return (~mask if lead > 0 else mask) & counted
