// The two halves of confinement. The first also binds the firm pixels, whose force it has at hand.
#include "cells.cuh"
#include "relaxation.cuh"

template <int D>
__global__ void stir_tiles(const bool* mask, const float* force, const Byte* labels, Byte* astir,
                           Byte* confined, Shape<D> shape, float strong, float grip, bool is_close) {
    const int side = is_close ? CLOSE_TILE : TILE;
    const Tiling<D> tiling(shape, Shape<D>::cube(side));
    select_image(shape.size(), mask, force, labels, confined);
    select_image(tiling.cells.size(), astir);
    const Index across = tiling.cells[D - 1];
    const Buffer<Byte> columns(across * side);
    for_each_cell_group(tiling, 1, [&](int, const CellGroup<D>& tiles) {
        memset(columns, 0, across * side);
        tiles.for_each_row([&](Index start) {
            Row<D>(shape, start).for_each([&](Pixel<D> pixel, Index x) {
                columns[x] |= is_astir(pixel, mask, force, labels, strong);
            });
            const Index stop = start + shape[D - 1];
            INDEPENDENT for (Index i = start; i < stop; ++i) {
                const Byte label = labels[i], bound = bound_to_side(label, item(mask, i));
                confined[i] = is_firm(item(mask, i), force[i], grip) ? bound : label;
            }
        });
        specialise<CLOSE_TILE, TILE>(side, [&](int known) {
            INDEPENDENT for (Index tile = 0; tile < across; ++tile) {
                Byte stirs = 0;
                for (int x = 0; x < known; ++x) stirs |= columns[tile * known + x];
                astir[tiles.first + tile] = stirs;
            }
        });
    });
}

template <int D>
__global__ void bind_calm_tiles(const bool* mask, const Byte* astir, Byte* confined, Shape<D> shape,
                                bool is_close) {
    const Tiling<D> tiling(shape, Shape<D>::cube(is_close ? CLOSE_TILE : TILE));
    select_image(shape.size(), mask, confined);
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
            const Byte label = confined[i];
            // A choice would become a conditional store, which does not vectorise.
            confined[i] = label | (bound_to_side(label, item(mask, i)) & Byte(near[0] - 1));
        });
    });
}
