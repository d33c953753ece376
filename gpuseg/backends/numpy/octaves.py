"""Histograms whose bins widen with each octave."""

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
