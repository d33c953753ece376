// Steps that move a mask under a force, and the tally that says how far it moved.
#pragma once

#include "grids.cuh"

PORTABLE bool side_by_sign(float force, bool inside, Byte label) {
    return obey((force < 0) | ((force == 0) & inside), label);
}

// As in protocol.py.
enum TallyTerm { CHANGED, INSIDE, HELD, OUTSIDE, BOUNDARY, ENERGY, FINGERPRINT, TALLY_TERMS };

PORTABLE bool is_at_rest(const double* tally, double tolerance) {
    return tally[CHANGED] <= tolerance * tally[BOUNDARY];
}

PORTABLE unsigned hash_of(Index index) {
    unsigned hash = (unsigned(index) + 1) * 2654435761u;
    hash ^= hash >> 15;
    return hash * hash;
}

template <class Count>
struct SideCounts {
    Count inside = 0, held = 0, outside = 0;

    PORTABLE void add_side(bool is_inside, Byte label) {
        inside += is_inside & (label == FREE);
        held += is_inside & (label == OBJECT);
        outside += !is_inside & (label != IGNORED);
    }
};

struct Tally : SideCounts<Index> {
    Index changed = 0, boundary = 0;
    double energy = 0;
    unsigned fingerprint = 0;

    PORTABLE void add_change(Index i, bool is_inside) {
        ++changed;
        fingerprint += is_inside ? hash_of(i) : 0u - hash_of(i);
    }

    // For a face between the two sides.
    PORTABLE void add_cut(float weight) {
        boundary += weight != 0;
        energy += weight;
    }
};
