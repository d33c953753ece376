// Reductions in a fixed order, so that floats give the same result in every run.
// Over a whole image, each block leaves a partial result, and the last block to end combines them.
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

constexpr int WARPS = THREADS / WARP;

// The warp's first thread gets the result.
template <class T, class Combine>
__device__ T warp_reduce(T value, Combine combine) {
    ROLLED for (int distance = WARP / 2; distance; distance /= 2) {
        value = combine(value, __shfl_down_sync(~0u, value, distance));
    }
    return value;
}

// Every thread of the block must call this and all that follows. Every thread gets the result.
template <class T, class Combine>
__device__ T block_reduce(T value, Combine combine) {
    __shared__ T of_warp[WARPS];
    value = warp_reduce(value, combine);
    __syncthreads();  // The last call's results have been read.
    if (threadIdx.x % WARP == 0) of_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    value = of_warp[0];
    ROLLED for (int warp = 1; warp < WARPS; ++warp) value = combine(value, of_warp[warp]);
    return value;
}

// An image's scratch is a count of the blocks that have ended, then a total for each key. It is zero before
// and after every kernel.
constexpr int MAX_KEYS = 1024, SCRATCH_LENGTH = 1 + MAX_KEYS;  // As in family.py.

// True in one block of each image, which then sees what all the others stored through volatile pointers.
__device__ inline bool is_last_block(Index* scratch) {
    select_image(SCRATCH_LENGTH, scratch);
    __threadfence();
    __syncthreads();
    const bool is_last = threadIdx.x == 0 && atomic_add(scratch, 1) == gridDim.x - 1;
    if (is_last) *static_cast<volatile Index*>(scratch) = 0;
    __threadfence();
    return __syncthreads_or(is_last);
}

// The parts of each term of a reduction: by default, one for each block.
struct Partials {
    volatile double* values;
    int terms, parts;

    __device__ Partials(double* room, int terms, int parts = gridDim.x)
        : values(room), terms(terms), parts(parts) {
        select_image(Index(terms) * parts, values);
    }

    __device__ volatile double& at(int term, int part) const { return values[Index(term) * parts + part]; }

    __device__ void store(int term, double of_block) const {
        if (threadIdx.x == 0) at(term, blockIdx.x) = of_block;
    }

    template <class T>
    __device__ void store_sum(int term, T of_thread) const {
        store(term, double(block_reduce(of_thread, Sum())));
    }

    // For a whole warp, whose first thread gets it.
    template <class Combine>
    __device__ double total(int term, double neutral, Combine combine) const {
        for (int part = threadIdx.x % WARP; part < parts; part += WARP)
            neutral = combine(neutral, double(at(term, part)));
        return warp_reduce(neutral, combine);
    }

    // Calls deliver(term, total) once for each term, in the last block to end.
    template <class Combine, class Deliver>
    __device__ void finish(Index* scratch, double neutral, Combine combine, Deliver deliver) const {
        if (!is_last_block(scratch)) return;
        ROLLED for (int term = threadIdx.x / WARP; term < terms; term += WARPS) {
            const double combined = total(term, neutral, combine);
            if (threadIdx.x % WARP == 0) deliver(term, combined);
        }
    }
};

__device__ inline void sum_over_grid(Index of_thread, double* total, double* room, Index* scratch) {
    const Partials partials(room, 1);
    partials.store_sum(0, of_thread);
    partials.finish(scratch, 0, Sum(), [&](int, double sum) { *total = sum; });
}

struct Counter {
    int* counts;

    __device__ void add(int key, int amount = 1) const { atomicAdd(&counts[key], amount); }
};

// Runs count(counter), and returns the block's count of each key.
template <class Count>
__device__ const int* count_in_block(int keys, Count count) {
    __shared__ int counts[MAX_KEYS];
    __syncthreads();  // The last call's results have been read.
    ROLLED for (int key : block_share(keys)) counts[key] = 0;
    __syncthreads();
    count(Counter{looked_up(counts)});
    __syncthreads();
    return counts;
}

// Adds the whole grid's counts to `totals`.
template <class Count>
__device__ void add_keys(Index* totals, int keys, Count count) {
    const int* counts = count_in_block(keys, count);
    ROLLED for (int key : block_share(keys)) {
        if (counts[key]) atomic_add(&totals[key], counts[key]);
    }
}

// Sets `totals` to the whole grid's counts.
template <class Count>
__device__ void count_keys(Index* totals, int keys, Index* scratch, Count count) {
    Index* running = scratch + 1;
    select_image(SCRATCH_LENGTH, running);
    add_keys(running, keys, count);
    if (!is_last_block(scratch)) return;
    volatile Index* finished = running;
    ROLLED for (int key : block_share(keys)) {
        totals[key] = finished[key];
        finished[key] = 0;
    }
}
