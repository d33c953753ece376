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
        for (int axis = 0; axis < D; ++axis) shape[axis] = ceiling_quotient(shape[axis], core_side(axis));
        return shape;
    }

    PORTABLE static constexpr int core_side(int axis) { return side(axis) - 2 * HALO; }
    static constexpr int CORE_SLOTS =
        (D == 3 ? DEPTH - 2 * HALO : 1) * (HEIGHT - 2 * HALO) * (WIDTH - 2 * HALO);

    // They are numbered in raster order.
    PORTABLE static int core_slot(unsigned number) {
        int slot = 0;
        for (int axis = D - 1; axis >= 0; number /= core_side(axis--))
            slot += (HALO + number % core_side(axis)) * stride(axis);
        return slot;
    }

    Point<D> corner;

    Patch() = default;
    PORTABLE Patch(Shape<D> shape, Index number) : corner(layout(shape).point(number)) {
        for (int axis = 0; axis < D; ++axis) corner[axis] = corner[axis] * core_side(axis) - HALO;
    }

    // It may lie beyond the grid.
    PORTABLE Point<D> point(int slot) const {
        Point<D> point = corner;
        for (int axis = 0; axis < D; ++axis) point[axis] += position(slot, axis);
        return point;
    }
};
