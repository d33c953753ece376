// Cuts a grid into patches that a block holds in shared memory. Each overlaps its neighbours by a halo,
// and is responsible for the core within. A slot is a flat position in a patch.
#pragma once

#include "shape.cuh"

template <int D, int RIM, int DEPTH, int HEIGHT, int WIDTH>
struct Patch {
    static constexpr int AXES = D, HALO = RIM, SLOTS = DEPTH * HEIGHT * WIDTH;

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

    // The number of the patch whose core holds a pixel.
    PORTABLE static Index holding(Shape<D> shape, Point<D> point) {
        for (int axis = 0; axis < D; ++axis) point[axis] = quotient(point[axis], core_side(axis));
        return layout(shape).index(point);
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
};

// One patch of a grid. A slot's pixel takes few instructions to find, since only its index has 64 bits.
template <class Layout, int D = Layout::AXES>
struct Placed {
    Index corner;  // The index of the first slot, which may lie beyond the grid.
    Vector<Index, D> strides;
    Vector<int, D> first, stop;  // The positions that lie in the grid.

    Placed() = default;
    PORTABLE Placed(Shape<D> shape, Index number) {
        Point<D> point = Layout::layout(shape).point(number);
        for (int axis = 0; axis < D; ++axis) {
            point[axis] = point[axis] * Layout::core_side(axis) - Layout::HALO;
            strides[axis] = shape.stride(axis);
            first[axis] = int(greater(-point[axis], Index(0)));
            stop[axis] = int(lesser(shape[axis] - point[axis], Index(Layout::side(axis))));
        }
        corner = shape.index(point);
    }

    PORTABLE bool holds(int slot) const {
        bool is_within = true;
        for (int axis = 0; axis < D; ++axis) {
            const int position = Layout::position(slot, axis);
            is_within &= (position >= first[axis]) & (position < stop[axis]);
        }
        return is_within;
    }

    PORTABLE Index index(int slot) const {
        Index found = corner + Layout::position(slot, D - 1);
        for (int axis = 0; axis < D - 1; ++axis) found += Layout::position(slot, axis) * strides[axis];
        return found;
    }
};
