// Loops between pixels and cells.
#pragma once

#include "grids.cuh"
#include "streams.cuh"

[[maybe_unused]] constexpr int PIXELS_FOR_A_THREAD = 16;  // As in family.py.

// The neighbouring threads that share a cell. Its sizes are powers of two, since to divide by them would cost
// more than a small cell's pixels do.
struct Team {
    int bits = 0, bits_abreast = 0;

    template <int D>
    __device__ Team(Shape<D> factors, int least) {
        ROLLED while (size() < THREADS &&
                      (size() < least || size() * PIXELS_FOR_A_THREAD < factors.size()))++ bits;
        ROLLED while (bits_abreast < bits && 2 * abreast() <= factors[D - 1])++ bits_abreast;
    }

    __device__ int size() const { return 1 << bits; }
    __device__ int abreast() const { return 1 << bits_abreast; }
    __device__ int number() const { return threadIdx.x >> bits; }
    __device__ int member() const { return threadIdx.x & (size() - 1); }
};

// The cell that a thread works on, with the rest of its team. One beyond the last has no pixels.
template <int D>
struct CellGroup {
    Tiling<D> tiling;
    Index cell;
    Team team;

    // Calls visit(i) for this thread's share of the cell's pixels.
    template <class Visit>
    __device__ void for_each_pixel(Visit visit) const {
        if (cell >= tiling.cells.size()) return;
        Point<D> corner = tiling.cells.point(cell);
        Vector<int, D> extent;
        for (int axis = 0; axis < D; ++axis) {
            corner[axis] *= tiling.factors[axis];
            extent[axis] = int(lesser(tiling.factors[axis], tiling.pixels[axis] - corner[axis]));
        }
        const Index first = tiling.pixels.index(corner);
        int plane = 0, row = team.member() >> team.bits_abreast;
        ROLLED for (;; row += team.size() >> team.bits_abreast) {
            if constexpr (D == 3) ROLLED for (; row >= extent[1]; row -= extent[1])++ plane;
            if ((D == 3 ? plane : row) >= extent[0]) return;
            const Index start = first + (row + plane * tiling.pixels[1]) * tiling.pixels[D - 1];
            ROLLED for (int x = team.member() & (team.abreast() - 1); x < extent[D - 1]; x += team.abreast())
                visit(start + x);
        }
    }

    // Calls deliver(cell, sums) with the sums of the Vector terms_at(i) over its pixels. All threads must
    // call it.
    template <class TermsAt, class Deliver>
    __device__ void sum(TermsAt terms_at, Deliver deliver) const {
        decltype(terms_at(cell)) sums = {};
        for_each_pixel([&](Index i) { sums = sums + terms_at(i); });
        __shared__ decltype(sums) offered[THREADS];
        const int member = team.member();
        ROLLED for (int half = team.size() / 2; half; half /= 2) {
            __syncthreads();
            offered[threadIdx.x] = sums;
            __syncthreads();
            if (member < half) sums = sums + offered[threadIdx.x + half];
        }
        if (member == 0 && cell < tiling.cells.size()) deliver(cell, sums);
    }
};

// Calls visit(plane, group) for this thread's share of the cells of so many planes.
template <int D, class Visit>
__device__ void for_each_cell_group(Tiling<D> tiling, int planes, Visit visit, int least_team = 1) {
    const Team team(tiling.factors, least_team);
    const int at_once = THREADS >> team.bits;
    const Index in_plane = ceiling_quotient(tiling.cells.size(), at_once);
    ROLLED for (Index job : jobs_of_block(planes * in_plane)) {
        const int plane = job < in_plane ? 0 : int(quotient(job, in_plane));
        visit(plane, CellGroup<D>{tiling, (job - plane * in_plane) * at_once + team.number(), team});
    }
}

// As map_pixels, with compute(i, of_cell(the cell of i), arrays[i]...). of_cell returns a Vector.
template <int D, class Result, class OfCell, class Compute, class... T>
__device__ void map_pixels_in_cells(Tiling<D> tiling, Result* result, OfCell of_cell, Compute compute,
                                    const T*... arrays) {
    if constexpr (sizeof...(T) > 0) {
        // Divisions would cost more than the rest, so only a run's or a row's first pixel takes them.
        const Index width = tiling.pixels[D - 1], side = tiling.factors[D - 1];
        Index cell = 0;
        int left_in_row = 0, left_in_cell = 0;
        const auto at = [&](Index i, T... values) {
            if (i % RUN == 0 || left_in_row == 0) {
                const Point<D> point = tiling.pixels.point(i), holder = tiling.cell_at(point);
                cell = tiling.cells.index(holder);
                left_in_row = int(lesser(width - point[D - 1], Index(RUN)));
                left_in_cell = int(lesser((holder[D - 1] + 1) * side - point[D - 1], Index(RUN)));
            } else if (left_in_cell == 0) {
                ++cell;
                left_in_cell = int(lesser(side, Index(RUN)));
            }
            --left_in_row, --left_in_cell;
            return compute(i, of_cell(cell), values...);
        };
        map_pixels(tiling.pixels.size(), result, at, arrays...);
    } else {  // With nothing to load in runs, neighbouring threads had better take neighbouring pixels.
        ROLLED for (Index i : grid_share(tiling.pixels.size())) result[i] =
            compute(i, of_cell(tiling.cell_of(i)));
    }
}
