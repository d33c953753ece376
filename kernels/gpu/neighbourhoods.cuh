// A loop for filters over each pixel's box.
#pragma once

#include "labels.cuh"
#include "streams.cuh"

// A Box that meets no border. Its offsets are those of every other, which saves most of the instructions.
template <int D>
struct InnerBox {
    Shape<D> shape;
    Index index;
    const Byte* labels;

    __device__ Index step(int axis, int way) const { return way * shape.stride(axis); }
    __device__ bool reaches(int, int) const { return true; }
    __device__ bool counts(Index i, bool exists) const { return exists && labels[i] != IGNORED; }
};

// Sets each pixel of `result` to compute(its Box).
template <int D, class Compute>
__device__ void map_boxes(Shape<D> shape, const Byte* labels, float* result, Compute compute) {
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        bool is_inner = true;
        for (int axis = 0; axis < D; ++axis) is_inner &= pixel.has_previous(axis) & pixel.has_next(axis);
        result[pixel.index] =
            is_inner ? compute(InnerBox<D>{shape, pixel.index, labels}) : compute(Box<D>{pixel, labels});
    });
}
