// Contrast against the light, and its edges.
#pragma once

#include "grids.cuh"

// Calls visit(index, weight, counts) for the 3^D pixels of the box around one, itself included. The weight
// is a product of `beside` or 1 - 2 `beside` for each axis. A pixel counts if it is another, and in the
// image.
template <int AXIS = 0, int D, class Visit>
PORTABLE void for_each_in_box(Pixel<D> pixel, PerAxis<D> beside, Visit visit, Index offset = 0,
                              float weight = 1, bool exists = true, bool has_moved = false) {
    if constexpr (AXIS == D) {
        visit(pixel.index + offset, weight, exists & has_moved);
    } else {
        const float side = weight * beside[AXIS];
        for_each_in_box<AXIS + 1>(pixel, beside, visit, offset + pixel.previous(AXIS) - pixel.index, side,
                                  exists & pixel.has_previous(AXIS), true);
        for_each_in_box<AXIS + 1>(pixel, beside, visit, offset, weight - 2 * side, exists, has_moved);
        for_each_in_box<AXIS + 1>(pixel, beside, visit, offset + pixel.next(AXIS) - pixel.index, side,
                                  exists & pixel.has_next(AXIS), true);
    }
}

// One comparison of bytes is what vectorises.
PORTABLE bool takes_part(bool counts, Byte label) { return label < Byte(counts * IGNORED); }

// The two least and the two greatest values on offer.
struct Ends {
    float least, low, high, greatest;

    PORTABLE explicit Ends(float far) : least(far), low(far), high(-far), greatest(-far) {}

    // A `handicap` as great as `far` withdraws the offer.
    PORTABLE void offer(float value, float handicap) {
        const float upward = value - handicap, downward = value + handicap;
        high = greater(high, lesser(greatest, upward));
        greatest = greater(greatest, upward);
        low = lesser(low, greater(least, downward));
        least = lesser(least, downward);
    }
};

template <int D>
PORTABLE float despiked(Pixel<D> pixel, const float* values, const Byte* labels) {
    const float far = ONE * 1e30f;
    Ends ends(far);
    for_each_in_box(pixel, PerAxis<D>{}, [&](Index i, float, bool counts) {
        ends.offer(values[i], takes_part(counts, labels[i]) ? 0.0f : far);
    });
    return clamp(values[pixel.index], lesser(ends.low, ends.high), greater(ends.low, ends.high));
}

template <int D>
PORTABLE float blurred(Pixel<D> pixel, const float* values, const Byte* labels, PerAxis<D> beside) {
    const float own = values[pixel.index];
    float change = 0;
    for_each_in_box(pixel, beside, [&](Index i, float weight, bool counts) {
        const float pull = weight * (values[i] - own);
        change += takes_part(counts, labels[i]) ? pull : 0.0f;
    });
    return own + change;
}

// Linear along each axis, and continued beyond the ends.
template <int AXIS = 0, int D>
PORTABLE float interpolated(const float* lattice, Shape<D> shape, PerAxis<D> place, int start = 0) {
    if constexpr (AXIS == D) {
        return lattice[start];
    } else {
        const int last = int(shape[AXIS]) - 1, before = clamp(int(place[AXIS]), 0, greater(last - 1, 0));
        const int stride = int(shape.stride(AXIS)), after = lesser(before + 1, last);
        const float low = interpolated<AXIS + 1>(lattice, shape, place, start + before * stride);
        const float high = interpolated<AXIS + 1>(lattice, shape, place, start + after * stride);
        return low + (place[AXIS] - float(before)) * (high - low);
    }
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
