// How threads share out the work. A grid's x runs over the items of one image, and its y over the images.
#pragma once

#include "portable.cuh"

constexpr int THREADS = 256;  // As in launcher.py.

// first, first + step, ... below stop, for a range-based for.
template <class T>
struct Range {
    T first, stop, step;

    __device__ Range begin() const { return *this; }
    __device__ T end() const { return stop; }
    __device__ T operator*() const { return first; }
    __device__ void operator++() { first += step; }
    __device__ bool operator!=(T end) const { return first < end; }
};

// This thread's share of `count` items that the whole grid works on.
__device__ inline Range<Index> grid_share(Index count) {
    return {Index(blockIdx.x) * THREADS + threadIdx.x, count, Index(gridDim.x) * THREADS};
}

// This thread's share of `count` items that its block works on.
__device__ inline Range<int> block_share(int count) { return {int(threadIdx.x), count, THREADS}; }

// This block's share of `count` jobs that each take a whole block.
__device__ inline Range<Index> jobs_of_block(Index count) { return {blockIdx.x, count, gridDim.x}; }

// Atomic addition exists only for unsigned 64-bit integers, which wrap just as signed ones do.
__device__ inline Index atomic_add(Index* total, Index value) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(value));
}

// Moves batched arrays, each with `items` an image, on to this block's image. Null stays null.
template <class... T>
__device__ void select_image(Index items, T*&... arrays) {
    ((arrays = arrays ? arrays + blockIdx.y * items : nullptr), ...);
}

// A setting is one number for all images, unless there is an array with one for each.
template <class T>
__device__ void select_setting(T& setting, const double* of_each_image) {
    if (of_each_image) setting = T(of_each_image[blockIdx.y]);
}
