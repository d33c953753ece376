// The loop of gpu/neighbourhoods.cuh. Most rows have no ignored pixel near them, and need no labels.
#pragma once

#include "labels.cuh"
#include "streams.cuh"

// A Box that meets no border and no ignored pixel.
template <int D>
struct WholeBox {
    Shape<D> shape;
    Index index;

    Index step(int axis, int way) const { return way * shape.stride(axis); }
    static constexpr bool reaches(int, int) { return true; }
    static constexpr bool counts(Index, bool exists) { return exists; }
};

template <int D>
bool has_whole_boxes(const Row<D>& row, const Byte* labels) {
    for (int axis = 0; axis + 1 < D; ++axis) {
        if (row.first.is_first[axis] || row.first.is_last[axis]) return false;
    }
    for (int plane = 2 - D; plane <= D - 2; ++plane) {
        const Index start = row.first.index + plane * row.first.shape.stride(0) - row.width();
        if (memchr(labels + start, IGNORED, 3 * row.width())) return false;
    }
    return true;
}

template <int D, class Compute>
void map_boxes(Shape<D> shape, const Byte* labels, float* result, Compute compute) {
    constexpr int BATCH = 16;
    for_each_row(shape, [&](Row<D> row) {
        const auto with_labels = [&](Pixel<D> pixel, Index) {
            result[pixel.index] = compute(Box<D>{pixel, labels});
        };
        const Index last = row.width() - 1;
        if (last <= BATCH || !has_whole_boxes(row, labels)) return row.for_each(with_labels);
        for (Index x = 0; x <= last; x += last) with_labels(row.at(x), x);
        for (Index next = 1; next < last; next += BATCH) {
            const Index start = row.first.index + lesser(next, last - BATCH);
            INDEPENDENT for (int k = 0; k < BATCH; ++k) result[start + k] =
                compute(WholeBox<D>{shape, start + k});
        }
    });
}
