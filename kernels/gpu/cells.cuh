// Loops between pixels and cells.
#pragma once

#include "grids.cuh"
#include "streams.cuh"

[[maybe_unused]] constexpr int PIXELS_FOR_A_THREAD = 16;  // As in family.py.

// How many neighbouring threads share a cell: a power of two.
template <int D>
__device__ int team_for(Tiling<D> tiling, int least = 1) {
    int team = 1;
    ROLLED while (team < THREADS && (team < least || team * PIXELS_FOR_A_THREAD < tiling.factors.size()))
        team *= 2;
    return team;
}

// The cell that a thread works on, with the rest of its team. One beyond the last has no pixels.
template <int D>
struct CellGroup {
    Tiling<D> tiling;
    Index cell;
    int team;

    // Calls visit(i) for this thread's share of the cell's pixels.
    template <class Visit>
    __device__ void for_each_pixel(Visit visit) const {
        if (cell >= tiling.cells.size()) return;
        Point<D> corner = tiling.cells.point(cell);
        Shape<D> extent;
        for (int axis = 0; axis < D; ++axis) {
            corner[axis] *= tiling.factors[axis];
            extent[axis] = lesser(tiling.factors[axis], tiling.pixels[axis] - corner[axis]);
        }
        const int width = int(extent[D - 1]), abreast = lesser(team, width),
                  member = threadIdx.x & (team - 1);
        const Index rows = D == 3 ? extent[0] * extent[1] : extent[0], rows_at_once = team / abreast;
        if (member >= rows_at_once * abreast) return;
        ROLLED for (Index row = member / abreast; row < rows; row += rows_at_once) {
            const Index plane = D == 3 ? quotient(row, extent[1]) : 0;
            const Index start = tiling.pixels.index(corner) +
                                (row + plane * (tiling.pixels[1] - extent[1])) * tiling.pixels[D - 1];
            ROLLED for (int x = member % abreast; x < width; x += abreast) visit(start + x);
        }
    }

    // Calls deliver(cell, sums) with the sums of the Vector terms_at(i) over its pixels. All threads must
    // call it.
    template <class TermsAt, class Deliver>
    __device__ void sum(TermsAt terms_at, Deliver deliver) const {
        decltype(terms_at(cell)) sums = {};
        for_each_pixel([&](Index i) { sums = sums + terms_at(i); });
        __shared__ decltype(sums) offered[THREADS];
        const int member = threadIdx.x & (team - 1);
        ROLLED for (int half = team / 2; half; half /= 2) {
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
    const int team = team_for(tiling, least_team), at_once = THREADS / team;
    const Index in_plane = ceiling_quotient(tiling.cells.size(), at_once);
    ROLLED for (Index job : jobs_of_block(planes * in_plane)) {
        const int plane = int(quotient(job, in_plane));
        visit(plane, CellGroup<D>{tiling, (job - plane * in_plane) * at_once + threadIdx.x / team, team});
    }
}

// As map_pixels, with compute(i, of_cell(the cell of i), arrays[i]...). of_cell returns a Vector.
template <int D, class Result, class OfCell, class Compute, class... T>
__device__ void map_pixels_in_cells(Tiling<D> tiling, Result* result, OfCell of_cell, Compute compute,
                                    const T*... arrays) {
    if constexpr (sizeof...(T) > 0) {
        // Divisions would cost more than the rest, so only a run's or a row's first pixel takes them.
        const Index width = tiling.pixels[D - 1], side = tiling.factors[D - 1];
        Index cell = 0, left_in_row = 0, left_in_cell = 0;
        const auto at = [&](Index i, T... values) {
            if (i % RUN == 0 || left_in_row == 0) {
                const Index x = tiling.pixels.point(i)[D - 1];
                cell = tiling.cell_of(i);
                left_in_row = width - x;
                left_in_cell = (quotient(x, side) + 1) * side - x;
            } else if (left_in_cell == 0) {
                ++cell;
                left_in_cell = side;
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
