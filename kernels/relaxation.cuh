// Chambolle-Pock steps on a relaxed mask, and the choice of the pixels that take them.
#pragma once

#include "grids.cuh"

constexpr float LEAST_WEIGHT = 1e-6f;
constexpr int TILE = 4, CLOSE_TILE = 2;  // As in protocol/solvers.py.

// The dual of a pixel's faces matters only if one of them touches a free pixel.
template <int D>
PORTABLE bool steers(Pixel<D> pixel, const Byte* labels) {
    bool touches_free = labels[pixel.index] == FREE;
    for (int axis = 0; axis < D; ++axis) touches_free |= labels[pixel.next(axis)] == FREE;
    return touches_free;
}

// All that a step needs to know of the labels around a pixel, as the bits of a byte. Faces have one for each
// axis.
enum Contact { IS_FREE, STEERS, OPEN_AFTER, OPEN_BEFORE = OPEN_AFTER + 3 };

PORTABLE bool has(int contacts, Contact contact) { return contacts >> contact & 1; }

template <int D>
PORTABLE Byte contacts_of(Pixel<D> pixel, const Byte* labels) {
    const auto bit = [](int contact, bool holds) { return Byte(Byte(holds) << contact); };
    const Byte own = labels[pixel.index];
    Byte bits = bit(IS_FREE, own == FREE) | bit(STEERS, steers(pixel, labels));
    for (int axis = 0; axis < D; ++axis) {
        bits |= bit(OPEN_AFTER + axis, has_open_face(pixel, axis, labels));
        bits |= bit(OPEN_BEFORE + axis, is_open(pixel.has_previous(axis), own, labels[pixel.previous(axis)]));
    }
    return bits;
}

PORTABLE float held_to_side(float u, Byte label) {
    const float bound = label == OBJECT ? 1.0f : 0.0f;
    return label == FREE ? u : bound;
}

PORTABLE bool is_inside(float u) { return u > 0.5f; }

// One pixel and the faces after it. All zeros is a pixel that never moves and that no flux leaves.
template <int D>
struct Relaxed {
    float u, force, primal_step, dual_step;
    PerAxis<D> dual, weights;

    // Pock and Chambolle's diagonal steps. A pixel's faces share one, as they share one projection.
    PORTABLE void prepare(Pixel<D> pixel, int contacts, float given, Faces<D> faces, float balance) {
        const auto one_if = [&](int contact) { return float(contacts >> contact & 1); };
        float weight_around = 0, greatest_weight = LEAST_WEIGHT;
        for (int axis = 0; axis < D; ++axis) {
            const float after = one_if(OPEN_AFTER + axis) * faces.weight_of(pixel.face_after(axis), axis);
            const float before = one_if(OPEN_BEFORE + axis) * faces.weight_of(pixel.face_before(axis), axis);
            weights[axis] = one_if(STEERS) * after;
            weight_around += after + before;
            greatest_weight = greater(greatest_weight, after);
        }
        force = one_if(IS_FREE) ? given : 0.0f;
        primal_step = one_if(IS_FREE) * balance / greater(weight_around, LEAST_WEIGHT);
        dual_step = 1 / (2 * balance * greatest_weight);
    }

    PORTABLE float flux(int axis) const { return weights[axis] * dual[axis]; }

    // Moves u, given the previous pixels' flux, and returns its extrapolation.
    PORTABLE float descend(PerAxis<D> inflow) {
        float pull = -force;
        for (int axis = 0; axis < D; ++axis) pull = pull + flux(axis) - inflow[axis];
        const float before = u;
        u = clamp(u + primal_step * pull, ZERO, ONE);
        return 2 * u - before;
    }

    // Moves the dual, given how much the extrapolation rises toward the next pixels.
    PORTABLE void ascend(PerAxis<D> rise) {
        float squared_length = 0;
        for (int axis = 0; axis < D; ++axis) {
            dual[axis] += dual_step * weights[axis] * rise[axis];
            squared_length += square(dual[axis]);
        }
        const float shrink = reciprocal_root(greater(squared_length, ONE));
        for (int axis = 0; axis < D; ++axis) dual[axis] *= shrink;
    }
};

// The sum over the block of side 2 that a pixel leads, along the first AXES axes. The border is repeated.
template <int AXES, int D>
PORTABLE float block_sum(Pixel<D> pixel, const float* values) {
    if constexpr (AXES == 0) {
        return values[pixel.index];
    } else {
        const float* next = values + (pixel.next(AXES - 1) - pixel.index);
        return block_sum<AXES - 1>(pixel, values) + block_sum<AXES - 1>(pixel, next);
    }
}

template <int D>
PORTABLE bool is_astir(Pixel<D> pixel, const bool* mask, const float* force, const Byte* labels,
                       float strong) {
    const bool inside = item(mask, pixel.index);
    const float mean_force = block_sum<D>(pixel, force) / (1 << D);
    bool stirs = (inside ? mean_force : -mean_force) > strong;
    for (int axis = 0; axis < D; ++axis) {
        stirs |= (item(mask, pixel.next(axis)) != inside) & has_open_face(pixel, axis, labels);
    }
    return stirs;
}

// Whether its own force holds a pixel on its side, whatever its faces carry.
PORTABLE bool is_firm(bool inside, float force, float grip) { return (inside ? -force : force) > grip; }

PORTABLE Byte bound_to_side(Byte label, bool inside) {
    return label != FREE ? label : Byte(inside ? OBJECT : BACKGROUND);
}
