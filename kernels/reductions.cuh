// Reductions in a fixed order, so that floats give the same result in every run.
// Over a whole image they take two launches: each block leaves a partial result, and then these are combined.
#pragma once

#include "threads.cuh"

struct Sum {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return a + b;
    }
};

struct Maximum {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return greater(a, b);
    }
};

// Every thread of the block must call this, and every thread gets the result.
template <class T, class Combine>
__device__ T block_reduce(T value, Combine combine) {
    constexpr int WARP = 32, WARPS = THREADS / WARP;
    __shared__ T of_warp[WARPS];
    for (int distance = WARP / 2; distance; distance /= 2) {
        value = combine(value, __shfl_down_sync(~0u, value, distance));
    }
    __syncthreads();  // The last call's results have been read.
    if (threadIdx.x % WARP == 0) of_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    value = of_warp[0];
    for (int warp = 1; warp < WARPS; ++warp) value = combine(value, of_warp[warp]);
    return value;
}

// Stores this block's part of one term, in an array of shape (terms, blocks).
template <class T, class Combine>
__device__ void store_partial(double* partials, Index term, T value, Combine combine) {
    value = block_reduce(value, combine);
    if (threadIdx.x == 0) partials[term * gridDim.x + blockIdx.x] = double(value);
}

template <class Combine>
__device__ double combine_partials(const double* partials, Index term, int blocks, double neutral,
                                   Combine combine) {
    if (blocks == 1) return partials[term];
    double value = neutral;
    for (int block : block_share(blocks)) value = combine(value, partials[term * blocks + block]);
    return block_reduce(value, combine);
}
