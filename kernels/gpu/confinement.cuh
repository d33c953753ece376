// Binds the free pixels that are firm, or far from anything astir.
#pragma once

#include "phases.cuh"
#include "relaxation.cuh"
#include "strips.cuh"

// A phase that calls visit(run) for every run of the grid.
template <int D, class Visit>
__device__ void sweep_runs(Phases& phases, Shape<D> shape, Visit visit) {
    const Strips<D> strips(shape);
    phases.run(ceiling_quotient(strips.count(), THREADS), [&](Index job) {
        const Index number = job * THREADS + threadIdx.x;
        if (number < strips.count()) strips[number].for_each_run(visit);
    });
}

template <int D>
struct Tiles {
    int bits;  // Of a tile's side.
    Shape<D> layout;

    __device__ Tiles(Shape<D> shape, bool is_close) : bits(is_close ? 1 : 2) {
        static_assert(CLOSE_TILE == 1 << 1 && TILE == 1 << 2, "a tile is found by a shift");
        for (int axis = 0; axis < D; ++axis) layout[axis] = ((shape[axis] - 1) >> bits) + 1;
    }

    __device__ Point<D> at(Point<D> pixel) const {
        for (int axis = 0; axis < D; ++axis) pixel[axis] >>= bits;
        return pixel;
    }

    // Many threads may store the same mark.
    __device__ void mark_around(Point<D> pixel, volatile Byte* marks) const {
        Pixel<D>(layout, at(pixel)).for_each_around([&](Index tile, Point<D>) { marks[tile] = true; });
    }
};

// `near` holds a zero for each tile.
template <int D>
__device__ void confine(Phases& phases, const bool* mask, const float* force, const Byte* labels, Byte* near,
                        Byte* confined, Shape<D> shape, Tiles<D> tiles, float strong, float grip) {
    sweep_runs(phases, shape, [&](RowRun<D> run) {
        int stirring = 0;
        run.for_each_pixel([&](int k, Pixel<D> pixel) {
            stirring |= is_astir(pixel, mask, force, labels, strong) << (k >> tiles.bits);
        });
        ROLLED for (int tile = 0; stirring >> tile; ++tile) {
            if (stirring >> tile & 1) tiles.mark_around(run.point_at(tile << tiles.bits), near);
        }
    });
    sweep_runs(phases, shape, [&](RowRun<D> run) {
        const Byte* is_near = near + tiles.layout.index(tiles.at(run.point));
        const auto bound = [&](int k, bool inside, Byte label) {
            const bool is_loose = is_near[k >> tiles.bits] && !is_firm(inside, force[run.index + k], grip);
            return is_loose ? label : bound_to_side(label, inside);
        };
        map_runs(confined, run.index, run.length, bound, load_run(mask, run.index, run.length),
                 load_run(labels, run.index, run.length));
    });
}
