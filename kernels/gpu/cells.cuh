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
        bool is_pair = team.bits == 0;
        for (int axis = 0; axis < D; ++axis) is_pair &= extent[axis] == 2;
        if (is_pair) {  // The commonest cell, and too small to pay for the loops.
#pragma unroll
            for (int row = 0; row < 1 << (D - 1); ++row) {
                const Index start =
                    first + row % 2 * tiling.pixels[D - 1] + row / 2 * tiling.pixels.stride(0);
                visit(start), visit(start + 1);
            }
            return;
        }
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
    for_each_strip(tiling.pixels, [&](Strip<D> strip) {
        const Point<D> corner = strip.first.point, holder = tiling.cell_at(corner);
        const auto left_along = [&](int axis) {
            return (holder[axis] + 1) * tiling.factors[axis] - corner[axis];
        };
        Index cell = tiling.cells.index(holder), next_layer = corner[0];
        decltype(of_cell(cell)) of_pixels[RUN] = {};
        const auto enter_layer = [&](int length) {
            Index own = cell, left = left_along(D - 1);
            of_pixels[0] = of_cell(own);
            for_each_in_run(length, [&](int k) {
                if (k == 0) return;
                of_pixels[k] = of_pixels[k - 1];
                if (k < left) return;
                of_pixels[k] = of_cell(++own);
                left += tiling.factors[D - 1];
            });
            next_layer += next_layer == corner[0] ? left_along(0) : tiling.factors[0];
            cell += tiling.cells.stride(0);
        };
        strip.for_each_run([&](RowRun<D> run) {
            const auto at = [&](int k, T... values) {
                return compute(run.index + k, of_pixels[k], values...);
            };
            // The loads are under way while the cells are looked up.
            [&](Run<T>... runs) {
                if (run.point[0] == next_layer) enter_layer(run.length);
                map_runs(result, run.index, run.length, at, runs...);
            }(load_run(arrays, run.index, run.length)...);
        });
    });
}
