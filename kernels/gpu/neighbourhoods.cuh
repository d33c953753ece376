// A loop for filters over each pixel's box. A block holds a patch in shared memory, where every neighbour
// lies at a fixed offset, and a thread takes a column of it, whose pixels share most of their boxes.
#pragma once

#include "labels.cuh"
#include "patches.cuh"
#include "threads.cuh"

template <int D>
using BoxPatch = Patch<D, 1, D == 2 ? 1 : 10, D == 2 ? 34 : 10, D == 2 ? 66 : 34>;

// A Box in a patch, in which all that lies beyond the image is ignored.
template <int D>
struct HeldBox {
    Index index;
    const Byte* labels;

    __device__ static constexpr Index step(int axis, int way) { return way * BoxPatch<D>::stride(axis); }
    __device__ static constexpr bool reaches(int, int) { return true; }
    __device__ bool counts(Index i, bool exists) const { return exists & (labels[i] != IGNORED); }
};

// Sets each pixel of `result` to compute(its Box, the values that the box indexes).
template <int D, class Compute>
__device__ void map_boxes(Shape<D> shape, const float* values, const Byte* labels, float* result,
                          Compute compute) {
    using Held = BoxPatch<D>;
    constexpr int COLUMN = Held::CORE_SLOTS / THREADS, LAYER = Held::CORE_SLOTS / Held::core_side(0);
    __shared__ float held_values[Held::SLOTS];
    __shared__ Byte held_labels[Held::SLOTS];
    const int top = Held::core_slot(threadIdx.x / LAYER * COLUMN * LAYER + threadIdx.x % LAYER);
    ROLLED for (Index number : jobs_of_block(Held::layout(shape).size())) {
        const Placed<Held> patch(shape, number);
#pragma unroll 5
        for (int k = 0; k < (Held::SLOTS - 1) / THREADS + 1; ++k) {
            const int slot = lesser(k * THREADS + int(threadIdx.x), Held::SLOTS - 1);
            const Index i = patch.index(slot);
            const bool exists = patch.holds(slot);
            const float value = exists ? values[i] : 0.0f;
            const Byte label = exists ? labels[i] : Byte(IGNORED);
            if (slot == k * THREADS + int(threadIdx.x)) held_values[slot] = value, held_labels[slot] = label;
        }
        __syncthreads();
        float found[COLUMN];
#pragma unroll
        for (int k = 0; k < COLUMN; ++k)
            found[k] = compute(HeldBox<D>{top + k * Held::stride(0), held_labels}, held_values);
        if (patch.holds(top)) {
            float* const column = result + patch.index(top);
#pragma unroll
            for (int k = 0; k < COLUMN; ++k) {
                if (Held::position(top, 0) + k < patch.stop[0]) column[k * shape.stride(0)] = found[k];
            }
        }
        __syncthreads();
    }
}
