#include "patches.cuh"
#include "relaxation.cuh"
#include "threads.cuh"

// As in relaxation.py. A patch's rim is wrong, and each step spreads that one pixel further into the halo.
template <int D>
using PixelPatch = Patch<D, D == 2 ? 10 : 2, D == 2 ? 1 : 12, D == 2 ? 48 : 16, D == 2 ? 64 : 16>;
template <int D>
using TilePatch = Patch<D, 1, D == 2 ? 1 : 8, D == 2 ? 16 : 8, D == 2 ? 16 : 8>;

template <int D>
__global__ void confine(const bool* mask, const float* force, const Byte* labels, Byte* confined,
                        Shape<D> shape, float strong) {
    using Tiles = TilePatch<D>;
    __shared__ bool astir[Tiles::SLOTS];
    select_image(shape.size(), mask, force, labels, confined);
    const Tiling<D> tiling(shape, Shape<D>::cube(TILE));
    Shape<D> sides;
    for (int axis = 0; axis < D; ++axis) sides[axis] = Tiles::side(axis);

    for (Index number : jobs_of_block(Tiles::layout(tiling.cells).size())) {
        const Tiles patch(tiling.cells, number);
        const auto for_each_pixel_at = [&](int slot, auto visit) {
            const Point<D> tile = patch.point(slot);
            if (tiling.cells.contains(tile)) tiling.for_each_pixel(tiling.cells.index(tile), visit);
        };
        for (int slot : block_share(Tiles::SLOTS)) {
            bool stirs = false;
            for_each_pixel_at(slot, [&](Index i) {
                stirs = stirs || is_astir(Pixel<D>(shape, i), mask, force, labels, strong);
            });
            astir[slot] = stirs;
        }
        __syncthreads();
        for (int slot : block_share(Tiles::SLOTS)) {
            if (!Tiles::is_in_core(slot)) continue;
            bool is_near = false;
            Pixel<D>(sides, slot).for_each_around([&](Index other, Point<D>) { is_near |= astir[other]; });
            for_each_pixel_at(slot, [&](Index i) {
                confined[i] = is_near ? labels[i] : bound_to_side(labels[i], mask[i]);
            });
        }
        __syncthreads();
    }
}

// Calls visit(k, slot) for this thread's slots. Unrolled, so that arrays indexed by k stay in registers.
template <int D, class Visit>
__device__ void for_own_slots(Visit visit) {
#pragma unroll
    for (int k = 0; k < PixelPatch<D>::SLOTS / THREADS; ++k) visit(k, k * THREADS + int(threadIdx.x));
}

// Calls visit(pixel, slot) for those of this thread's slots that are in a patch's core.
template <int D, class Visit>
__device__ void for_own_core(PixelPatch<D> patch, Shape<D> shape, Visit visit) {
    ROLLED for (int slot : block_share(PixelPatch<D>::SLOTS)) {
        const Point<D> point = patch.point(slot);
        if (patch.is_in_core(slot) && shape.contains(point)) visit(Pixel<D>(shape, point), slot);
    }
}

// A number for each pixel of a patch, and one for each face.
template <int D>
struct Board {
    float at_pixel[PixelPatch<D>::SLOTS], at_face[D][PixelPatch<D>::SLOTS];
};

// Only what neighbours read passes through the board: the flux and the extrapolation.
template <int D>
__device__ void take_step(Relaxed<D>* own, Board<D>& board) {
    using Pixels = PixelPatch<D>;
    for_own_slots<D>([&](int k, int slot) {
        for (int axis = 0; axis < D; ++axis) board.at_face[axis][slot] = own[k].flux(axis);
    });
    __syncthreads();
    for_own_slots<D>([&](int k, int slot) {
        PerAxis<D> inflow;
        for (int axis = 0; axis < D; ++axis) {
            inflow[axis] = board.at_face[axis][greater(slot - Pixels::stride(axis), 0)];
        }
        board.at_pixel[slot] = own[k].descend(inflow);
    });
    __syncthreads();
    for_own_slots<D>([&](int k, int slot) {
        PerAxis<D> rise;
        for (int axis = 0; axis < D; ++axis) {
            const int next = lesser(slot + Pixels::stride(axis), Pixels::SLOTS - 1);
            rise[axis] = board.at_pixel[next] - board.at_pixel[slot];
        }
        own[k].ascend(rise);
    });
}

// No more steps than the halo is wide. The results go elsewhere, since other blocks read this one's core.
template <int D>
__global__ void primal_dual(const float* u, const float* dual, const float* force, const float* shares,
                            const Byte* labels, float* next_u, float* next_dual, bool* mask, Shape<D> shape,
                            PerAxis<D> weights, int steps, float balance) {
    using Pixels = PixelPatch<D>;
    __shared__ Board<D> board;
    select_image(shape.size(), u, force, labels, next_u, mask);
    select_image(D * shape.size(), dual, shares, next_dual);
    const Faces<D> faces = {weights, shares, labels};
    const auto load = [&](Pixel<D> pixel) {
        return Relaxed<D>::load(pixel, held_to_side(u[pixel.index], labels[pixel.index]), dual);
    };
    const auto store = [&](Pixel<D> pixel, Relaxed<D> state) {
        next_u[pixel.index] = state.u;
        mask[pixel.index] = is_inside(state.u);
        for (int axis = 0; axis < D; ++axis) next_dual[pixel.face_after(axis)] = state.dual[axis];
    };

    for (Index number : jobs_of_block(Pixels::layout(shape).size())) {
        const Pixels patch(shape, number);
        bool moves = false;
        for_own_core<D>(patch, shape, [&](Pixel<D> pixel, int) { moves = moves || steers(pixel, labels); });
        if (!__syncthreads_or(moves)) {
            for_own_core<D>(patch, shape, [&](Pixel<D> pixel, int) { store(pixel, load(pixel)); });
            continue;
        }

        Relaxed<D> own[Pixels::SLOTS / THREADS] = {};
        for_own_slots<D>([&](int k, int slot) {
            if (!shape.contains(patch.point(slot))) return;
            const Pixel<D> pixel(shape, patch.point(slot));
            own[k] = load(pixel);
            own[k].prepare(pixel, contacts_of(pixel, labels), force[pixel.index], faces, balance);
        });
        for (int step = 0; step < steps; ++step) take_step(own, board);

        // The results leave by the board, so that no position has to be kept in a register through the steps.
        __syncthreads();
        for_own_slots<D>([&](int k, int slot) {
            board.at_pixel[slot] = own[k].u;
            for (int axis = 0; axis < D; ++axis) board.at_face[axis][slot] = own[k].dual[axis];
        });
        for_own_core<D>(patch, shape, [&](Pixel<D> pixel, int slot) {
            Relaxed<D> state = {board.at_pixel[slot]};
            for (int axis = 0; axis < D; ++axis) state.dual[axis] = board.at_face[axis][slot];
            store(pixel, state);
        });
    }
}
