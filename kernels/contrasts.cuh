// Contrast against the light, and its edges.
#pragma once

#include "grids.cuh"

// The `leaf` of each of the 3^D pixels of the box around one, joined by threes along each axis from the last.
// leaf(index, counts) learns whether that pixel is another, in the image, and not ignored.
template <int D, int AXIS = 0, class AnyBox, class Leaf, class Join>
PORTABLE auto fold_box(const AnyBox& box, Leaf leaf, Join join, Index offset = 0, bool exists = true,
                       bool has_moved = false) {
    if constexpr (AXIS == D) {
        return leaf(box.index + offset, box.counts(box.index + offset, exists & has_moved));
    } else {
        return join(AXIS,
                    fold_box<D, AXIS + 1>(box, leaf, join, offset + box.step(AXIS, -1),
                                          exists & box.reaches(AXIS, -1), true),
                    fold_box<D, AXIS + 1>(box, leaf, join, offset, exists, has_moved),
                    fold_box<D, AXIS + 1>(box, leaf, join, offset + box.step(AXIS, 1),
                                          exists & box.reaches(AXIS, 1), true));
    }
}

// A value as it bids to be the least and the greatest. One that does not count is far from either.
struct Bid {
    float down, up;
};

// The two least and the two greatest of some values.
struct Ends {
    float least, low, high, greatest;
};

PORTABLE Ends joined(Bid a, Bid b) {
    return {lesser(a.down, b.down), greater(a.down, b.down), lesser(a.up, b.up), greater(a.up, b.up)};
}

PORTABLE Ends joined(Ends a, Bid b) {
    return {lesser(a.least, b.down), lesser(a.low, greater(a.least, b.down)),
            greater(a.high, lesser(a.greatest, b.up)), greater(a.greatest, b.up)};
}

PORTABLE Ends joined(Ends a, Ends b) {
    return joined(Ends{a.least, lesser(a.low, b.low), greater(a.high, b.high), a.greatest},
                  Bid{b.least, b.greatest});
}

template <int D, class AnyBox>
PORTABLE float despiked(const AnyBox& box, const float* values) {
    const float far = ONE * 1e30f;
    const auto bid = [&](Index i, bool counts) {
        const float value = values[i];
        return Bid{counts ? value : far, counts ? value : -far};
    };
    const auto join = [](int, auto before, auto here, auto after) {
        return joined(joined(before, after), here);
    };
    const Ends ends = fold_box<D>(box, bid, join);
    return clamp(values[box.index], lesser(ends.low, ends.high), greater(ends.low, ends.high));
}

template <int D, class AnyBox>
PORTABLE float blurred(const AnyBox& box, const float* values, PerAxis<D> beside) {
    const float own = values[box.index];
    const auto pull = [&](Index i, bool counts) {
        const float step = values[i] - own;
        return counts ? step : 0.0f;
    };
    const auto weigh = [&](int axis, float before, float here, float after) {
        return beside[axis] * (before + after) + (1 - 2 * beside[axis]) * here;
    };
    return own + fold_box<D>(box, pull, weigh);
}

// A pixel stands in for a neighbour that it lacks.
template <int D>
PORTABLE PerAxis<D> central_differences(Pixel<D> pixel, const float* values, const Byte* labels) {
    const auto value_at = [&](Index i) {
        const float own = values[pixel.index], other = values[i];
        return labels[i] == IGNORED ? own : other;
    };
    PerAxis<D> halves;
    for (int axis = 0; axis < D; ++axis)
        halves[axis] = 0.5f * (value_at(pixel.next(axis)) - value_at(pixel.previous(axis)));
    return halves;
}

// What is left of a gradient once the noise is taken off.
template <int D>
PORTABLE float share_above(PerAxis<D> differences, PerAxis<D> noise) {
    float squared = 0;
    for (int axis = 0; axis < D; ++axis) squared += square(differences[axis] / noise[axis]);
    return 1 - 1 / greater(squared, ONE);
}

PORTABLE float gated(float value, float threshold) { return value > threshold ? value : 0.0f; }

constexpr int OCTAVE_BINS = 16, LEAST_OCTAVE = -20, OCTAVES = 32;  // As in protocol.py.
constexpr int BINS_OF_A_SIGN = OCTAVES * OCTAVE_BINS;

// A float's bits, read as an integer, count octaves and then equal parts of one.
PORTABLE int float_bin(float value) {
    constexpr int MANTISSA_BITS = 23, EXPONENT_BIAS = 127;
    const int parts = int(bits_of(fabsf(value)) / ((1u << MANTISSA_BITS) / OCTAVE_BINS));
    const int rank = clamp(parts - (EXPONENT_BIAS + LEAST_OCTAVE) * OCTAVE_BINS, 0, BINS_OF_A_SIGN - 1);
    return value < 0 ? BINS_OF_A_SIGN - 1 - rank : BINS_OF_A_SIGN + rank;
}
