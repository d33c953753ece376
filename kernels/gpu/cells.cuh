// Loops between pixels and cells.
#pragma once

#include "grids.cuh"
#include "streams.cuh"

// The cells that a thread takes at a time: here, just one.
template <int D>
struct CellGroup {
    Tiling<D> tiling;
    Index cell;

    // Calls deliver(cell, sums) for each cell, with the sums of the Vector terms_at(i) over its pixels.
    template <class TermsAt, class Deliver>
    __device__ void sum(TermsAt terms_at, Deliver deliver) const {
        deliver(cell, tiling.sum(cell, terms_at));
    }
};

// Calls visit(plane, group) for this thread's share of the cells of so many planes.
template <int D, class Visit>
__device__ void for_each_cell_group(Tiling<D> tiling, int planes, Visit visit) {
    const Index cells = tiling.cells.size();
    for (Index job : grid_share(planes * cells)) {
        const int plane = int(quotient(job, cells));
        visit(plane, CellGroup<D>{tiling, job - plane * cells});
    }
}

// As map_pixels, with compute(i, of_cell(the cell of i), arrays[i]...). of_cell returns a Vector.
template <int D, class Result, class OfCell, class Compute, class... T>
__device__ void map_pixels_in_cells(Tiling<D> tiling, Result* result, OfCell of_cell, Compute compute,
                                    const T*... arrays) {
    const auto at = [&](Index i, T... values) { return compute(i, of_cell(tiling.cell_of(i)), values...); };
    if constexpr (sizeof...(T) > 0) {
        map_pixels(tiling.pixels.size(), result, at, arrays...);
    } else {  // With nothing to load in runs, neighbouring threads had better take neighbouring pixels.
        for (Index i : grid_share(tiling.pixels.size())) result[i] = at(i);
    }
}
