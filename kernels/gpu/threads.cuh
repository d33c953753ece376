// How threads share out the work. A grid's x runs over the items of one image, and its y over the images.
#pragma once

#include "blocks.cuh"

constexpr int THREADS = 256;  // As in launcher.py.
[[maybe_unused]] constexpr int WARP = 32;
[[maybe_unused]] constexpr int ABREAST = 1;  // How many pixels a thread works on at once.

// This thread's share of `count` items that the whole grid works on.
__device__ inline Range<Index> grid_share(Index count) {
    return {Index(blockIdx.x) * THREADS + threadIdx.x, count, Index(gridDim.x) * THREADS};
}

// This thread's share of `count` items that its block works on.
__device__ inline Range<int> block_share(int count) { return {int(threadIdx.x), count, THREADS}; }

// This block's share of `count` jobs that each take a whole block.
__device__ inline Range<Index> jobs_of_block(Index count) { return {blockIdx.x, count, gridDim.x}; }

// Moves batched arrays, each with `items` an image, on to this block's image. Null stays null.
template <class... T>
__device__ void select_image(Index items, T*&... arrays) {
    ((arrays = arrays ? arrays + blockIdx.y * items : nullptr), ...);
}

// Calls run(number). A CPU compiles it apart for each of the COMMON numbers.
template <int... COMMON, class T, class Run>
__device__ void specialise(T number, Run run) {
    run(number);
}

// Adds to a total in shared memory, by halves. There, an atomic of 64 bits is a loop that contention spins.
__device__ inline void add_in_block(Index* total, Index value) {
    unsigned* const halves = reinterpret_cast<unsigned*>(total);
    const unsigned low = unsigned(value), carry = atomicAdd(&halves[0], low) + low < low;
    if (const unsigned high = unsigned(value >> 32) + carry) atomicAdd(&halves[1], high);
}

// The address of shared memory, which a CPU has to look up.
template <class T>
__device__ T* looked_up(T* shared) {
    return shared;
}
