// A loop for filters over each pixel's box.
#pragma once

#include "labels.cuh"
#include "streams.cuh"

// Sets each pixel of `result` to compute(its Box).
template <int D, class Compute>
__device__ void map_boxes(Shape<D> shape, const Byte* labels, float* result, Compute compute) {
    for_each_stencil(shape, [&](Pixel<D> pixel) { result[pixel.index] = compute(Box<D>{pixel, labels}); });
}
