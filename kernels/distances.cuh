// The exact distance transform, one axis at a time, as the lower envelope of parabolas along each line.
#pragma once

#include "shape.cuh"

// One line, as the pixels of one side see it.
struct Parabolas {
    const bool* mask;
    const float* squared;  // Distances to the other side along the axes done so far; null before the first.
    Index stride;
    double squared_spacing;
    bool side;

    // The squared distance from `at` to the other side, by way of `apex`.
    PORTABLE double height(Index apex, Index at) const {
        const float onward = mask[apex * stride] != side ? 0.0f
                             : squared                   ? squared[apex * stride]
                                                         : infinity();
        return onward + squared_spacing * square(double(at - apex));
    }

    // Whether the parabola at `middle` is nowhere below both of the others.
    PORTABLE bool is_hidden(Index left, Index middle, Index right) const {
        const double own = height(middle, middle);
        return (own - height(left, middle)) * double(right - middle) >=
               (height(right, middle) - own) * double(middle - left);
    }
};

// Writes the squared distances of one side's pixels. `envelope` is scratch space, laid out like the line.
PORTABLE void spread_along_line(Parabolas line, Index length, Index* envelope, float* spread) {
    const auto apex = [&](Index number) -> Index& { return envelope[number * line.stride]; };
    Index count = 0;
    for (Index at = 0; at < length; ++at) {
        if (line.height(at, at) == infinity()) continue;
        while (count > 1 && line.is_hidden(apex(count - 2), apex(count - 1), at)) --count;
        apex(count++) = at;
    }
    Index lowest = 0;
    for (Index at = 0; at < length; ++at) {
        if (line.mask[at * line.stride] != line.side) continue;
        while (lowest + 1 < count && line.height(apex(lowest + 1), at) <= line.height(apex(lowest), at))
            ++lowest;
        spread[at * line.stride] = count ? float(line.height(apex(lowest), at)) : infinity();
    }
}

// From a squared distance between pixel centres, in units of the finest spacing.
PORTABLE float distance_to_boundary(float squared, bool inside, float finest_spacing) {
    const float distance = (sqrtf(squared) - 0.5f) * finest_spacing;
    return inside ? -distance : distance;
}
