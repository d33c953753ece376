"""Thresholds and the choice of side, for a first mask."""

import numpy as np

from ..protocol import LEAST_OCTAVE, OCTAVE_BINS, OCTAVES, HostArray, Label
from .blocks import runs

MANTISSA_BITS, EXPONENT_BIAS = 23, 127


def float_bins(values: HostArray) -> HostArray:
    half = OCTAVES * OCTAVE_BINS
    # A float's bits, read as an integer, count octaves and then equal parts of one.
    rank = np.abs(values).view(np.int32) // ((1 << MANTISSA_BITS) // OCTAVE_BINS)
    rank = np.clip(rank - (EXPONENT_BIAS + LEAST_OCTAVE) * OCTAVE_BINS, 0, half - 1)
    return np.where(values < 0, half - 1 - rank, half + rank)


def float_histogram(values: HostArray, labels: HostArray) -> HostArray:
    counts = np.zeros(2 * OCTAVES * OCTAVE_BINS, np.int64)
    for part in runs(values.size):
        chosen = values.ravel()[part][labels.ravel()[part] != Label.IGNORED]
        counts += np.bincount(float_bins(chosen), minlength=len(counts))
    return counts


def away_from_border(mask: HostArray, labels: HostArray) -> HostArray:
    counted, lead = labels != Label.IGNORED, 0
    for axis in (axis for axis, size in enumerate(mask.shape) if size > 1):
        for direction in 1, -1:
            sides, counts = (array.swapaxes(0, axis)[::direction] for array in (mask, counted))
            first = np.zeros(sides[:1].shape, np.intp) if counts[0].all() else counts.argmax(0)[None]
            on_border = np.take_along_axis(sides, first, 0)[np.take_along_axis(counts, first, 0)]
            lead += 2 * int(np.count_nonzero(on_border)) - on_border.size
    return (~mask if lead > 0 else mask) & counted
