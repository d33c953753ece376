// Positions in a C-ordered image with D axes.
#pragma once

#include "portable.cuh"

template <class T, int N>
struct Vector {
    using Item = T;
    static constexpr int LENGTH = N;

    T values[N];

    PORTABLE T& operator[](int i) { return values[i]; }
    PORTABLE T operator[](int i) const { return values[i]; }

    PORTABLE Vector operator+(Vector other) const {
        for (int i = 0; i < N; ++i) other[i] += values[i];
        return other;
    }

    PORTABLE T sum() const {
        T total = 0;
        for (int i = 0; i < N; ++i) total += values[i];
        return total;
    }
};

template <int D>
using PerAxis = Vector<float, D>;

template <int D>
using Point = Vector<Index, D>;

// A GPU divides 32-bit integers several times faster than 64-bit ones.
PORTABLE Index quotient(Index a, Index b) { return (a | b) >> 32 ? a / b : unsigned(a) / unsigned(b); }

PORTABLE Index ceiling_quotient(Index a, Index b) { return quotient(a + b - 1, b); }

template <int D>
struct Shape : Vector<Index, D> {
    PORTABLE static Shape cube(Index side) {
        Shape shape;
        for (int axis = 0; axis < D; ++axis) shape[axis] = side;
        return shape;
    }

    PORTABLE bool contains(Point<D> point) const {
        bool is_within = true;
        for (int axis = 0; axis < D; ++axis) is_within &= point[axis] >= 0 && point[axis] < (*this)[axis];
        return is_within;
    }

    PORTABLE Index stride(int axis) const {
        Index product = 1;
        for (int later = 0; later < D; ++later) product *= later > axis ? (*this)[later] : 1;
        return product;
    }

    PORTABLE Index size() const { return stride(-1); }

    PORTABLE Point<D> point(Index index) const {
        Point<D> point;
        for (int axis = D - 1; axis > 0; --axis) {
            const Index rest = quotient(index, (*this)[axis]);
            point[axis] = index - rest * (*this)[axis];
            index = rest;
        }
        point[0] = index;
        return point;
    }

    PORTABLE Index index(Point<D> point) const {
        Index index = 0;
        for (int axis = 0; axis < D; ++axis) index = index * (*this)[axis] + point[axis];
        return index;
    }
};

// A pixel's box holds itself and those that share a corner with it.
template <int D>
constexpr int BOX = D == 2 ? 9 : 27;

// In raster order.
template <int D>
PORTABLE Point<D> box_offset(int number) {
    Point<D> offset;
    for (int axis = D - 1; axis >= 0; --axis, number /= 3) offset[axis] = number % 3 - 1;
    return offset;
}

// A pixel and its face neighbours. Beyond the border a pixel is its own neighbour, so differences vanish.
template <int D>
struct Pixel {
    Shape<D> shape;
    Index index;
    Vector<bool, D> is_first, is_last;

    PORTABLE Pixel(Shape<D> shape, Index index) : Pixel(shape, index, shape.point(index)) {}
    PORTABLE Pixel(Shape<D> shape, Point<D> point) : Pixel(shape, shape.index(point), point) {}
    PORTABLE Pixel(Shape<D> shape, Index index, Point<D> point) : shape(shape), index(index) {
        for (int axis = 0; axis < D; ++axis) {
            is_first[axis] = point[axis] == 0;
            is_last[axis] = point[axis] + 1 == shape[axis];
        }
    }

    PORTABLE bool has_previous(int axis) const { return !is_first[axis]; }
    PORTABLE bool has_next(int axis) const { return !is_last[axis]; }
    PORTABLE Index previous(int axis) const { return index - has_previous(axis) * shape.stride(axis); }
    PORTABLE Index next(int axis) const { return index + has_next(axis) * shape.stride(axis); }

    // Neighbours 0 to 2 D - 1 are the previous and the next along each axis in turn.
    PORTABLE Index neighbour(int number) const {
        return number % 2 ? next(number / 2) : previous(number / 2);
    }

    // Where the faces after and before this pixel are, in an array of faces.
    PORTABLE Index face_after(int axis) const { return axis * shape.size() + index; }
    PORTABLE Index face_before(int axis) const { return axis * shape.size() + previous(axis); }

    // Calls visit(index, offset) for this pixel and each that shares a corner with it, or for those BEFORE
    // it.
    template <bool BEFORE = false, class Visit>
    PORTABLE void for_each_around(Visit visit) const {
        UNROLLED for (int number = 0; number < (BEFORE ? BOX<D> / 2 : BOX<D>); ++number) {
            const Point<D> offset = box_offset<D>(number);
            bool is_in_image = true;
            for (int axis = 0; axis < D; ++axis)
                is_in_image &= offset[axis] == 0 || (offset[axis] < 0 ? has_previous(axis) : has_next(axis));
            if (is_in_image) visit(index + shape.index(offset), offset);
        }
    }
};

// An array seen as (outer, length, inner), for work along the middle axis.
struct Lines {
    Index outer, length, inner;

    PORTABLE Index count() const { return outer * inner; }
    PORTABLE Index size() const { return count() * length; }
    PORTABLE Index start(Index line) const { return line + quotient(line, inner) * (length - 1) * inner; }
    PORTABLE Index position(Index index) const { return quotient(index, inner) % length; }
};
