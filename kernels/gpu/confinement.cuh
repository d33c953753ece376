// Binds the free pixels that are firm, or far from anything astir. A block takes a brick of whole tiles at a
// time.
#pragma once

#include "patches.cuh"
#include "phases.cuh"
#include "relaxation.cuh"

template <int D>
using Brick = Patch<D, 0, D == 2 ? 1 : 8, D == 2 ? 32 : 8, D == 2 ? 64 : 32>;
// Wider tiles take only the first slots along each axis.
template <int D>
using BrickTiles = Patch<D, 0, D == 2 ? 1 : 8 / CLOSE_TILE, Brick<D>::side(D - 2) / CLOSE_TILE,
                         Brick<D>::side(D - 1) / CLOSE_TILE>;

template <class T>
PORTABLE T in_tiles(T pixels, bool is_close) {
    return is_close ? pixels / CLOSE_TILE : pixels / TILE;
}

// Calls visit(point, the slot of its tile) for this thread's pixels of a brick.
template <int D, class Visit>
__device__ void for_own_pixels(Shape<D> shape, Index number, bool is_close, Visit visit) {
    const Brick<D> brick(shape, number);
#pragma unroll 4
    for (int k = 0; k < brick.SLOTS / THREADS; ++k) {
        const int slot = k * THREADS + int(threadIdx.x);
        int tile = 0;
        for (int axis = 0; axis < D; ++axis)
            tile += in_tiles(brick.position(slot, axis), is_close) * BrickTiles<D>::stride(axis);
        if (shape.contains(brick.point(slot))) visit(brick.point(slot), tile);
    }
}

// `astir` is room for a byte a tile.
template <int D>
__device__ void confine(Phases& phases, const bool* mask, const float* force, const Byte* labels, Byte* astir,
                        Byte* confined, Shape<D> shape, float strong, float grip, bool is_close) {
    __shared__ int flags[BrickTiles<D>::SLOTS];
    const Shape<D> tiles = Tiling<D>(shape, Shape<D>::cube(is_close ? CLOSE_TILE : TILE)).cells;
    const Index bricks = Brick<D>::layout(shape).size();
    const auto for_own_tiles = [&](Index number, auto visit) {
        const Brick<D> brick(shape, number);
        ROLLED for (int slot : block_share(BrickTiles<D>::SLOTS)) {
            Point<D> tile;
            bool is_used = true;
            for (int axis = 0; axis < D; ++axis) {
                const int position = BrickTiles<D>::position(slot, axis);
                tile[axis] = in_tiles(brick.corner[axis], is_close) + position;
                is_used &= position < in_tiles(brick.side(axis), is_close);
            }
            if (is_used && tiles.contains(tile)) visit(tile, slot);
        }
    };

    phases.run(bricks, [&](Index number) {
        for_own_tiles(number, [&](Point<D>, int slot) { flags[slot] = false; });
        __syncthreads();
        for_own_pixels(shape, number, is_close, [&](Point<D> point, int tile) {
            if (is_astir(Pixel<D>(shape, point), mask, force, labels, strong)) atomicMax(&flags[tile], 1);
        });
        __syncthreads();
        for_own_tiles(number, [&](Point<D> tile, int slot) { astir[tiles.index(tile)] = flags[slot]; });
    });
    phases.run(bricks, [&](Index number) {
        for_own_tiles(number, [&](Point<D> tile, int slot) {
            bool is_near = false;
            ROLLED for (int around = 0; around < BOX<D>; ++around) {
                const Point<D> other = tile + box_offset<D>(around);
                is_near |= tiles.contains(other) && astir[tiles.index(other)];
            }
            flags[slot] = is_near;
        });
        __syncthreads();
        for_own_pixels(shape, number, is_close, [&](Point<D> point, int tile) {
            const Index i = shape.index(point);
            confined[i] = flags[tile] && !is_firm(mask[i], force[i], grip)
                              ? labels[i]
                              : bound_to_side(labels[i], mask[i]);
        });
    });
}
