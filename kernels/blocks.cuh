// What the GPU's and the CPU's threads.cuh have in common.
#pragma once

#include "portable.cuh"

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

// Atomic addition exists only for unsigned 64-bit integers, which wrap just as signed ones do.
__device__ inline Index atomic_add(Index* total, Index value) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(value));
}
