// The two halves of confine.
#include "cells.cuh"
#include "relaxation.cuh"

template <int D>
__global__ void stir_tiles(const bool* mask, const float* force, const Byte* labels, Byte* astir,
                           Shape<D> shape, float strong) {
    const Tiling<D> tiling(shape, Shape<D>::cube(TILE));
    select_image(shape.size(), mask, force, labels);
    select_image(tiling.cells.size(), astir);
    const Index across = tiling.cells[D - 1];
    const Buffer<Byte> columns(across * TILE);
    for_each_cell_group(tiling, 1, [&](int, const CellGroup<D>& tiles) {
        memset(columns, 0, across * TILE);
        tiles.for_each_row([&](Index start) {
            Row<D>(shape, start).for_each([&](Pixel<D> pixel, Index x) {
                columns[x] |= is_astir(pixel, mask, force, labels, strong);
            });
        });
        INDEPENDENT for (Index tile = 0; tile < across; ++tile) {
            Byte stirs = 0;
            for (int x = 0; x < TILE; ++x) stirs |= columns[tile * TILE + x];
            astir[tiles.first + tile] = stirs;
        }
    });
}

template <int D>
__global__ void bind_calm_tiles(const bool* mask, const Byte* labels, const Byte* astir, Byte* confined,
                                Shape<D> shape) {
    const Tiling<D> tiling(shape, Shape<D>::cube(TILE));
    select_image(shape.size(), mask, labels, confined);
    select_image(tiling.cells.size(), astir);
    const Index across = tiling.cells[D - 1];
    const Buffer<Byte> padded(across + 2);
    for_each_cell_group(tiling, 1, [&](int, const CellGroup<D>& tiles) {
        memset(padded, 0, across + 2);
        Pixel<D>(tiling.cells, tiles.first).for_each_around([&](Index row, Point<D> offset) {
            if (offset[D - 1] != 0) return;
            INDEPENDENT for (Index tile = 0; tile < across; ++tile) padded[1 + tile] |= astir[row + tile];
        });
        const auto is_near = [&](Index tile) {
            const Byte* around = padded + (tile - tiles.first);
            return Vector<Byte, 1>{Byte(around[0] | around[1] | around[2])};
        };
        tiles.spread(is_near, [&](Index i, Vector<Byte, 1> near) {
            const Byte label = labels[i], bound = bound_to_side(label, item(mask, i));
            confined[i] = near[0] ? label : bound;
        });
    });
}
