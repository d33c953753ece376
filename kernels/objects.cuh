// The steps up a relief, and what a run of pixels adds to its object.
#pragma once

#include "shape.cuh"

// Of the steps to the pixels of a box, by the axes that they move along. The step to itself counts as one.
template <int D>
struct StepLengths {
    float inverses[1 << D];

    PORTABLE explicit StepLengths(PerAxis<D> spacing) {
        for (int moves = 0; moves < 1 << D; ++moves) {
            float squared = 0;
            for (int axis = 0; axis < D; ++axis) squared += moves >> axis & 1 ? square(spacing[axis]) : 0.0f;
            inverses[moves] = moves ? 1 / sqrtf(squared) : 1.0f;
        }
    }

    PORTABLE float inverse_of(Point<D> offset) const {
        int moves = 0;
        for (int axis = 0; axis < D; ++axis) moves |= (offset[axis] != 0) << axis;
        return inverses[moves];
    }
};

// The pixel at an offset in the box, or the nearest to it if that is beyond the border.
template <int D>
PORTABLE Index nearest_in_image(Pixel<D> pixel, Point<D> offset) {
    Index there = pixel.index;
    UNROLLED for (int axis = 0; axis < D; ++axis) {
        if (offset[axis]) there += (offset[axis] < 0 ? pixel.previous(axis) : pixel.next(axis)) - pixel.index;
    }
    return there;
}

// Fibonacci hashing.
PORTABLE Index scattered(unsigned long long key) {
    return Index((key ^ key >> 29) * 0x9e3779b97f4a7c15ull >> 28);
}

// Pixels that follow each other along the last axis.
template <int D>
struct PixelRun {
    using Wrapping = unsigned long long;

    Point<D> first;
    Index length;

    // Its part that is at least `margin` from the border.
    PORTABLE PixelRun within(Shape<D> shape, Index margin) const {
        PixelRun part = *this;
        part.first[D - 1] = greater(first[D - 1], margin);
        part.length = lesser(first[D - 1] + length, shape[D - 1] - margin) - part.first[D - 1];
        for (int axis = 0; axis < D - 1; ++axis) {
            if (first[axis] < margin || first[axis] >= shape[axis] - margin) part.length = 0;
        }
        return part;
    }

    // An entry in the upper triangle of the sum of outer((1, *place), (1, *place)).
    PORTABLE Index moment(int row, int column) const {
        const Wrapping a = row ? first[row - 1] : 1, b = column ? first[column - 1] : 1, n = length;
        const Wrapping steps = n * (n - 1) / 2, squares = steps * (2 * n - 1) / 3;
        return n * a * b + (column == D) * a * steps + (row == D) * (b * steps + squares);
    }

    PORTABLE Index exits(Shape<D> shape, const int* numbers, const Index* weights) const {
        const Index start = shape.index(first);
        Index total = 0;
        for (int direction = 0; direction < BOX<D> / 2; ++direction) {
            const Point<D> offset = box_offset<D>(direction);
            Point<D> there = first + offset;
            for (Index k = 0; k < length; ++k, ++there[D - 1]) {
                const bool stays =
                    shape.contains(there) && numbers[start + k + shape.index(offset)] == numbers[start];
                total += stays ? 0 : weights[direction];
            }
        }
        return total;
    }
};

template <class Real, class Visit>
PORTABLE void for_each_finite(const Real* values, Index length, Visit visit) {
    for (Index k = 0; k < length; ++k) {
        if (const double value = values[k]; fabs(value) < infinity()) visit(value);
    }
}

// Integers that rank as doubles do, for atomics.
PORTABLE Index flipped_if_negative(Index bits) { return bits < 0 ? bits ^ 0x7fffffffffffffffll : bits; }

PORTABLE Index rank_of(double value) {
    Index bits;
    memcpy(&bits, &value, sizeof bits);
    return flipped_if_negative(bits);
}

PORTABLE double ranked(Index rank) {
    const Index bits = flipped_if_negative(rank);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
