#include "reductions.cuh"
#include "solvers.cuh"

__global__ void sign_step(const float* force, const bool* mask, const Byte* labels, bool* moved, Index size) {
    select_image(size, force, mask, labels, moved);
    for (Index i : grid_share(size)) moved[i] = side_by_sign(force[i], mask[i], labels[i]);
}

template <int D>
__global__ void primal_step(float* u, float* extrapolated, const float* dual, const float* force,
                            const float* faces, const Byte* labels, Shape<D> shape, float balance) {
    select_image(shape.size(), u, extrapolated, force, labels);
    select_image(D * shape.size(), dual, faces);
    for (Index i : grid_share(shape.size())) {
        const float before = u[i];
        const float after = descended(Pixel<D>(shape, i), before, dual, force[i], faces, labels[i], balance);
        u[i] = after;
        extrapolated[i] = 2 * after - before;
    }
}

template <int D>
__global__ void dual_step(float* dual, const float* extrapolated, const float* faces, Shape<D> shape,
                          float balance) {
    select_image(shape.size(), extrapolated);
    select_image(D * shape.size(), dual, faces);
    for (Index i : grid_share(shape.size())) ascend(Pixel<D>(shape, i), dual, extrapolated, faces, balance);
}

__global__ void above_half(const float* u, bool* mask, Index size) {
    select_image(size, u, mask);
    for (Index i : grid_share(size)) mask[i] = u[i] > 0.5f;
}

template <int D>
__global__ void partial_tally(const bool* mask, const bool* previous, const float* force, const float* faces,
                              const Byte* labels, double* partials, Shape<D> shape) {
    select_image(shape.size(), mask, previous, force, labels);
    select_image(D * shape.size(), faces);
    select_image(TALLY_TERMS * gridDim.x, partials);
    Tally tally;
    for (Index i : grid_share(shape.size())) {
        tally.add(Pixel<D>(shape, i), mask, previous[i], force[i], faces, labels[i]);
    }
    store_partial(partials, CHANGED, tally.changed, Sum());
    store_partial(partials, INSIDE, tally.inside, Sum());
    store_partial(partials, OUTSIDE, tally.outside, Sum());
    store_partial(partials, BOUNDARY, tally.boundary, Sum());
    store_partial(partials, ENERGY, tally.energy, Sum());
    store_partial(partials, CHECKSUM, tally.checksum, Sum());
}

__global__ void finish_tally(const double* partials, double* tally, int blocks) {
    select_image(TALLY_TERMS * blocks, partials);
    select_image(TALLY_TERMS, tally);
    for (int term : jobs_of_block(TALLY_TERMS)) {
        const double sum = combine_partials(partials, term, blocks, 0, Sum());
        // The checksum wraps at 2^32. Its parts are few enough to add up exactly in a double.
        if (threadIdx.x == 0) tally[term] = term == CHECKSUM ? unsigned(Index(sum)) : sum;
    }
}
