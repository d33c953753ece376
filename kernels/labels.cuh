// What a pixel may become, as in protocol.py.
#pragma once

#include "shape.cuh"

enum Label : Byte { FREE, OBJECT, BACKGROUND, IGNORED };

// The pixels that share a corner with one. A `way` along an axis is -1 or 1.
template <int D>
struct Box : Pixel<D> {
    const Byte* labels;

    PORTABLE bool reaches(int axis, int way) const {
        return way < 0 ? this->has_previous(axis) : this->has_next(axis);
    }
    PORTABLE Index step(int axis, int way) const {
        return way * reaches(axis, way) * this->shape.stride(axis);
    }

    // One comparison of bytes is what vectorises.
    PORTABLE bool counts(Index i, bool exists) const { return labels[i] < Byte(exists * IGNORED); }
};

// Where a result has two sides, the inside comes first.
PORTABLE int side_of(bool inside) { return inside ? 0 : 1; }

PORTABLE bool obey(bool inside, Byte label) { return ((label == FREE) & inside) | (label == OBJECT); }

// What a pixel's value adds to each side's sum.
PORTABLE Vector<float, 2> on_its_side(float value, bool inside, Byte label) {
    const float counted = label == IGNORED ? 0.0f : value;
    return {inside ? counted : 0.0f, inside ? 0.0f : counted};
}
