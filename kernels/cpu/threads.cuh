// CUDA's model on a CPU: a block is one thread, and takes a contiguous share of the work. The number of
// blocks depends on the work alone, so no result depends on how many threads run them.
#pragma once

#include "portable.cuh"

#define __global__ __attribute__((flatten))
#define __device__
#define __shared__ static thread_local

constexpr int THREADS = 1, WARP = 1;
constexpr int ABREAST = 32;  // How many pixels a thread works on at once.

struct GridPosition {
    int x, y;
};

constexpr GridPosition threadIdx = {};
thread_local GridPosition blockIdx, gridDim;
thread_local const Launch* current_launch;

inline void enter_block(const Launch& launch, int block) {
    current_launch = &launch;
    blockIdx = {block, 0};
    gridDim = {launch.blocks, 1};
}

inline void __syncthreads() {}
inline bool __syncthreads_or(bool vote) { return vote; }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

template <class T>
T __shfl_down_sync(unsigned, T value, int) {
    return value;
}

inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }

// Kernels add to an int only in shared memory, which no other thread sees.
inline void atomicAdd(int* total, int value) { *total += value; }

inline unsigned long long atomicAdd(unsigned long long* total, unsigned long long value) {
    return __atomic_fetch_add(total, value, __ATOMIC_ACQ_REL);
}

template <class T>
T atomicCAS(T* address, T expected, T value) {
    __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return expected;
}

inline void atomicMin(Index* least, Index value) {
    for (Index seen = __atomic_load_n(least, __ATOMIC_RELAXED); value < seen;)
        seen = atomicCAS(least, seen, value);
}

inline void atomicMax(Index* greatest, Index value) {
    for (Index seen = __atomic_load_n(greatest, __ATOMIC_RELAXED); value > seen;)
        seen = atomicCAS(greatest, seen, value);
}

#include "blocks.cuh"

// One of so many `parts` of `count` items.
inline Range<Index> part_of(Index count, Index part, Index parts) {
    return {count * part / parts, count * (part + 1) / parts, 1};
}

inline Range<Index> grid_share(Index count) { return part_of(count, blockIdx.x, gridDim.x); }

inline Range<int> block_share(int count) { return {0, count, 1}; }

// There is one image. Since each kernel says here how many items its arrays hold, that is checked.
template <class... T>
void select_image(Index items, T*&... arrays) {
    (current_launch->require(arrays, items * Index(sizeof(T))), ...);
}

// Calls run(number), compiled apart for each of the COMMON numbers so that loops over it unroll.
template <int... COMMON, class T, class Run>
void specialise(T number, Run run) {
    if (!((number == COMMON && (run(T(COMMON)), true)) || ...)) run(number);
}

inline void add_in_block(Index* total, Index value) { *total += value; }

// Hides where an address came from, or GCC would look the thread's memory up again at each use.
template <class T>
T* looked_up(T* shared) {
    asm("" : "+r"(shared));
    return shared;
}

// A kernel of one block that has several phases shares each out itself. Calls work(part) for each part.
template <class Work>
void in_parallel(int parts, Work work) {
    const auto call = [](void* context, int part) __attribute__((flatten)) {
        Work own = *static_cast<Work*>(context);  // No store can alias a copy.
        own(part);
    };
    run_parts(parts, current_launch->threads, call, &work);
}

// Uninitialised memory.
template <class T>
class Buffer {
   public:
    explicit Buffer(Index count) : items(static_cast<T*>(allocate(count * sizeof(T)))) {}
    Buffer(const Buffer&) = delete;
    ~Buffer() { release(items); }

    operator T*() const { return items; }

   private:
    T* const items;
};
