// The exact distance transform, one axis at a time, as the lower envelope of parabolas along each line.
#pragma once

#include "shape.cuh"

// A line of pixels.
struct Parabolas {
    const bool* mask;
    float* squared;  // Distances to the other side along the axes done so far.
    Index stride, length;
    double squared_spacing;
};

// A parabola of the lower envelope.
struct Apex {
    int at;
    float height;

    PORTABLE double from(Index place, double squared_spacing) const {
        return height + squared_spacing * square(double(place - at));
    }
};

// Lowers the squared distances of the run of one side that begins at `first`, and returns where it stops.
// Beyond the other side's pixels at its ends, nothing can be nearer.
PORTABLE Index spread_along_run(Parabolas line, Index first, Apex* envelope) {
    int count = 0;
    const auto add = [&](Apex right) {
        for (; count > 1; --count) {
            const Apex left = envelope[count - 2], middle = envelope[count - 1];
            const bool is_hidden =
                (middle.height - left.from(middle.at, line.squared_spacing)) * double(right.at - middle.at) >=
                (right.from(middle.at, line.squared_spacing) - middle.height) * double(middle.at - left.at);
            if (!is_hidden) break;
        }
        envelope[count++] = right;
    };
    if (first > 0) add({int(first - 1), 0});
    Index stop = first;
    for (; stop < line.length && line.mask[stop * line.stride] == line.mask[first * line.stride]; ++stop) {
        const float height = line.squared[stop * line.stride];
        if (height < infinity()) add({int(stop), height});
    }
    if (stop < line.length) add({int(stop), 0});

    int lowest = 0;
    for (Index at = first; at < stop; ++at) {
        double least = count ? envelope[lowest].from(at, line.squared_spacing) : infinity();
        for (; lowest + 1 < count; ++lowest) {
            const double next = envelope[lowest + 1].from(at, line.squared_spacing);
            if (next > least) break;
            least = next;
        }
        line.squared[at * line.stride] = float(least);
    }
    return stop;
}

// From a squared distance between pixel centres, in units of the finest spacing.
PORTABLE float distance_to_boundary(float squared, bool inside, float finest_spacing) {
    const float distance = (sqrtf(squared) - 0.5f) * finest_spacing;
    return inside ? -distance : distance;
}
