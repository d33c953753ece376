// Thresholds and the choice of side, for a first mask.
#pragma once

#include "grids.cuh"

constexpr int OCTAVE_BINS = 16, LEAST_OCTAVE = -20, OCTAVES = 32;  // As in protocol.py.
constexpr int BINS_OF_A_SIGN = OCTAVES * OCTAVE_BINS;

// A float's bits, read as an integer, count octaves and then equal parts of one.
PORTABLE int float_bin(float value) {
    constexpr int MANTISSA_BITS = 23, EXPONENT_BIAS = 127;
    const int parts = int(bits_of(fabsf(value)) / ((1u << MANTISSA_BITS) / OCTAVE_BINS));
    const int rank = clamp(parts - (EXPONENT_BIAS + LEAST_OCTAVE) * OCTAVE_BINS, 0, BINS_OF_A_SIGN - 1);
    return value < 0 ? BINS_OF_A_SIGN - 1 - rank : BINS_OF_A_SIGN + rank;
}

// 1 if the first pixel that counts on a walk is inside, -1 if it is outside, and 0 if there is none.
PORTABLE int first_side(const bool* mask, const Byte* labels, Index start, Index step, Index length) {
    for (Index i = start; length > 0; --length, i += step) {
        if (labels[i] != IGNORED) return mask[i] ? 1 : -1;
    }
    return 0;
}

PORTABLE int border_votes(const bool* mask, const Byte* labels, Lines lines, Index line) {
    const Index first = lines.start(line), last = first + (lines.length - 1) * lines.inner;
    return first_side(mask, labels, first, lines.inner, lines.length) +
           first_side(mask, labels, last, -lines.inner, lines.length);
}
