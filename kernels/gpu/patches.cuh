// Cuts a grid into patches that a block holds in shared memory. Each overlaps its neighbours by a halo,
// and is responsible for the core within. A slot is a flat position in a patch.
#pragma once

#include "shape.cuh"

template <int D, int HALO, int DEPTH, int HEIGHT, int WIDTH>
struct Patch {
    static constexpr int SLOTS = DEPTH * HEIGHT * WIDTH;

    PORTABLE static constexpr int side(int axis) {
        return axis == D - 1 ? WIDTH : axis == D - 2 ? HEIGHT : DEPTH;
    }
    PORTABLE static constexpr int stride(int axis) {
        return axis == D - 1 ? 1 : axis == D - 2 ? WIDTH : HEIGHT * WIDTH;
    }
    PORTABLE static int position(int slot, int axis) { return unsigned(slot) / stride(axis) % side(axis); }

    // How many patches cover `shape`, along each axis.
    PORTABLE static Shape<D> layout(Shape<D> shape) {
        for (int axis = 0; axis < D; ++axis)
            shape[axis] = ceiling_quotient(shape[axis], side(axis) - 2 * HALO);
        return shape;
    }

    PORTABLE static bool is_in_core(int slot) {
        bool is_within = true;
        for (int axis = 0; axis < D; ++axis) {
            is_within &= position(slot, axis) >= HALO && position(slot, axis) < side(axis) - HALO;
        }
        return is_within;
    }

    Point<D> corner;

    Patch() = default;
    PORTABLE Patch(Shape<D> shape, Index number) : corner(layout(shape).point(number)) {
        for (int axis = 0; axis < D; ++axis) corner[axis] = corner[axis] * (side(axis) - 2 * HALO) - HALO;
    }

    // It may lie beyond the grid.
    PORTABLE Point<D> point(int slot) const {
        Point<D> point = corner;
        for (int axis = 0; axis < D; ++axis) point[axis] += position(slot, axis);
        return point;
    }
};
