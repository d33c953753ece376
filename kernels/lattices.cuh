// Linear interpolation on a lattice.
#pragma once

#include "portable.cuh"

// The two points along an axis that a place lies between, or beyond.
struct Between {
    int before, after;
    float share;

    PORTABLE Between(float place, Index points)
        : before(clamp(int(place), 0, greater(int(points) - 2, 0))),
          after(lesser(before + 1, int(points) - 1)),
          share(place - float(before)) {}

    PORTABLE float of(float first, float second) const { return first + share * (second - first); }
};
