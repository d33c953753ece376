// Binds the free pixels that are firm, or far from anything astir. A block takes a brick of whole tiles at a
// time.
#pragma once

#include "patches.cuh"
#include "phases.cuh"
#include "relaxation.cuh"

template <int D>
using Brick = Patch<D, 0, D == 2 ? 1 : 8, D == 2 ? 32 : 8, D == 2 ? 64 : 32>;
template <int D>
using BrickTiles = Patch<D, 0, D == 2 ? 1 : 8 / TILE, (D == 2 ? 32 : 8) / TILE, (D == 2 ? 64 : 32) / TILE>;

// Calls visit(point, the slot of its tile) for this thread's pixels of a brick.
template <int D, class Visit>
__device__ void for_own_pixels(Shape<D> shape, Index number, Visit visit) {
    const Brick<D> brick(shape, number);
#pragma unroll 4
    for (int k = 0; k < brick.SLOTS / THREADS; ++k) {
        const int slot = k * THREADS + int(threadIdx.x);
        int tile = 0;
        for (int axis = 0; axis < D; ++axis)
            tile += brick.position(slot, axis) / TILE * BrickTiles<D>::stride(axis);
        if (shape.contains(brick.point(slot))) visit(brick.point(slot), tile);
    }
}

// `astir` is room for a byte a tile.
template <int D>
__device__ void confine(Phases& phases, const bool* mask, const float* force, const Byte* labels, Byte* astir,
                        Byte* confined, Shape<D> shape, float strong, float grip) {
    static_assert(BrickTiles<D>::SLOTS <= THREADS, "each tile needs a thread");
    __shared__ int flags[THREADS];
    const Shape<D> tiles = Tiling<D>(shape, Shape<D>::cube(TILE)).cells;
    const Index bricks = Brick<D>::layout(shape).size();
    const auto for_own_tile = [&](Index number, auto visit) {
        const Point<D> tile = BrickTiles<D>(tiles, number).point(threadIdx.x);
        if (threadIdx.x < BrickTiles<D>::SLOTS && tiles.contains(tile)) visit(tile);
    };

    phases.run(bricks, [&](Index number) {
        flags[threadIdx.x] = false;
        __syncthreads();
        for_own_pixels(shape, number, [&](Point<D> point, int tile) {
            if (is_astir(Pixel<D>(shape, point), mask, force, labels, strong)) atomicMax(&flags[tile], 1);
        });
        __syncthreads();
        for_own_tile(number, [&](Point<D> tile) { astir[tiles.index(tile)] = flags[threadIdx.x]; });
    });
    phases.run(bricks, [&](Index number) {
        for_own_tile(number, [&](Point<D> tile) {
            bool is_near = false;
            ROLLED for (int around = 0; around < BOX<D>; ++around) {
                const Point<D> other = tile + box_offset<D>(around);
                is_near |= tiles.contains(other) && astir[tiles.index(other)];
            }
            flags[threadIdx.x] = is_near;
        });
        __syncthreads();
        for_own_pixels(shape, number, [&](Point<D> point, int tile) {
            const Index i = shape.index(point);
            confined[i] = flags[tile] && !is_firm(mask[i], force[i], grip)
                              ? labels[i]
                              : bound_to_side(labels[i], mask[i]);
        });
    });
}
