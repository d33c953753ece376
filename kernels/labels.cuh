// What a pixel may become, as in protocol.py.
#pragma once

#include "shape.cuh"

enum Label : Byte { FREE, OBJECT, BACKGROUND, IGNORED };

// Where a result has two sides, the inside comes first.
PORTABLE int side_of(bool inside) { return inside ? 0 : 1; }

PORTABLE bool obey(bool inside, Byte label) { return ((label == FREE) & inside) | (label == OBJECT); }

// What a pixel's value adds to each side's sum.
PORTABLE Vector<float, 2> on_its_side(float value, bool inside, Byte label) {
    const float counted = label == IGNORED ? 0.0f : value;
    return {inside ? counted : 0.0f, inside ? 0.0f : counted};
}
