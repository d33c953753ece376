// Steps that move a mask under a force, and the tally that says how far it moved.
#pragma once

#include "labels.cuh"
#include "shape.cuh"

constexpr float LEAST_WEIGHT = 1e-6f;

PORTABLE bool side_by_sign(float force, bool inside, Byte label) {
    return obey(force < 0 || (force == 0 && inside), label);
}

// The pixel's next u, by Pock and Chambolle's diagonal step.
template <int D>
PORTABLE float descended(Pixel<D> pixel, float u, const float* dual, float force, const float* faces,
                         Byte label, float balance) {
    if (label != FREE) return label == OBJECT ? 1.0f : 0.0f;
    float divergence = 0, weight_around = 0;
    for (int axis = 0; axis < D; ++axis) {
        const float after = faces[pixel.face_after(axis)];
        divergence += after * dual[pixel.face_after(axis)];
        weight_around += after;
        if (!pixel.has_previous(axis)) continue;
        const float before = faces[pixel.face_before(axis)];
        divergence -= before * dual[pixel.face_before(axis)];
        weight_around += before;
    }
    const float step = balance / greater(weight_around, LEAST_WEIGHT);
    return clamp(u + step * (divergence - force), 0.0f, 1.0f);
}

// Moves the dual on the faces after a pixel. They share one step, as they share one projection.
template <int D>
PORTABLE void ascend(Pixel<D> pixel, float* dual, const float* extrapolated, const float* faces,
                     float balance) {
    PerAxis<D> weights, moved;
    float greatest_weight = LEAST_WEIGHT, squared_length = 0;
    for (int axis = 0; axis < D; ++axis) {
        weights[axis] = faces[pixel.face_after(axis)];
        greatest_weight = greater(greatest_weight, weights[axis]);
    }
    const float step = 1 / (2 * balance * greatest_weight), here = extrapolated[pixel.index];
    for (int axis = 0; axis < D; ++axis) {
        moved[axis] =
            dual[pixel.face_after(axis)] + step * weights[axis] * (extrapolated[pixel.next(axis)] - here);
        squared_length += square(moved[axis]);
    }
    const float length = greater(sqrtf(squared_length), 1.0f);
    for (int axis = 0; axis < D; ++axis) dual[pixel.face_after(axis)] = moved[axis] / length;
}

enum TallyTerm { CHANGED, INSIDE, OUTSIDE, BOUNDARY, ENERGY, CHECKSUM, TALLY_TERMS };  // As in protocol.py.

PORTABLE unsigned hash_of(Index index) {
    unsigned hash = (unsigned(index) + 1) * 2654435761u;
    hash ^= hash >> 15;
    return hash * hash;
}

struct Tally {
    Index changed = 0, inside = 0, outside = 0, boundary = 0;
    double energy = 0;
    unsigned checksum = 0;

    template <int D>
    PORTABLE void add(Pixel<D> pixel, const bool* mask, bool was_inside, float force, const float* faces,
                      Byte label) {
        const bool is_inside = mask[pixel.index];
        changed += is_inside != was_inside;
        inside += is_inside && label == FREE;
        outside += !is_inside && label != IGNORED;
        if (is_inside) {
            energy += force;
            checksum += hash_of(pixel.index);
        }
        for (int axis = 0; axis < D; ++axis) {
            if (mask[pixel.next(axis)] == is_inside) continue;
            const float weight = faces[pixel.face_after(axis)];
            boundary += weight != 0;
            energy += weight;
        }
    }
};
