// Steps that move a mask under a force, and the tally that says how far it moved.
#pragma once

#include "grids.cuh"

PORTABLE bool side_by_sign(float force, bool inside, Byte label) {
    return obey(force < 0 || (force == 0 && inside), label);
}

// As in protocol.py.
enum TallyTerm { CHANGED, INSIDE, OUTSIDE, BOUNDARY, ENERGY, FINGERPRINT, TALLY_TERMS };

PORTABLE unsigned hash_of(Index index) {
    unsigned hash = (unsigned(index) + 1) * 2654435761u;
    hash ^= hash >> 15;
    return hash * hash;
}

struct Tally {
    Index changed = 0, inside = 0, outside = 0, boundary = 0;
    double energy = 0;
    unsigned fingerprint = 0;

    PORTABLE void add_pixel(Index i, bool is_inside, bool was_inside, float force, Byte label) {
        inside += is_inside && label == FREE;
        outside += !is_inside && label != IGNORED;
        if (is_inside) energy += force;
        if (is_inside == was_inside) return;
        ++changed;
        fingerprint += is_inside ? hash_of(i) : 0u - hash_of(i);
    }

    // Finding a pixel's position takes a division, so it is left until a face might be cut.
    template <int D>
    PORTABLE void add_faces(Shape<D> shape, Index i, const bool* mask, Faces<D> faces) {
        for (int axis = 0; axis < D; ++axis) {
            const Index next = i + shape.stride(axis);
            if (next >= shape.size() || mask[next] == mask[i]) continue;
            const float weight = faces.after(Pixel<D>(shape, i), axis);
            boundary += weight != 0;
            energy += weight;
        }
    }
};
