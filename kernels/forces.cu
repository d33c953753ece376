#include "forces.cuh"
#include "reductions.cuh"

// The terms are (side, row, column), with order = 1 + channels. Only those with column <= row are stored.
__global__ void partial_moments(const float* stack, const bool* mask, const Byte* labels, double* partials,
                                Index size, int order) {
    select_image((order - 1) * size, stack);
    select_image(size, mask, labels);
    select_image(Index(2) * order * order * gridDim.x, partials);
    for (int row = 0; row < order; ++row) {
        for (int column = 0; column <= row; ++column) {
            double inside = 0, outside = 0;
            for (Index i : grid_share(size)) {
                if (labels[i] == IGNORED) continue;
                const double term = moment_term(stack + i, size, row, column);
                inside += mask[i] ? term : 0;
                outside += mask[i] ? 0 : term;
            }
            store_partial(partials, row * order + column, inside, Sum());
            store_partial(partials, (order + row) * order + column, outside, Sum());
        }
    }
}

__global__ void finish_moments(const double* partials, double* moments, int order, int blocks) {
    const int terms = 2 * order * order;
    select_image(Index(terms) * blocks, partials);
    select_image(terms, moments);
    for (int term : jobs_of_block(terms)) {
        const int side = term / (order * order), row = term / order % order, column = term % order;
        const int stored = (side * order + greater(row, column)) * order + lesser(row, column);
        const double sum = combine_partials(partials, stored, blocks, 0, Sum());
        if (threadIdx.x == 0) moments[term] = sum;
    }
}

// Compares each of a scattered sample of cells with its next neighbour along each axis.
template <int D>
__global__ void sample_differences(const float* force, const bool* mask, const Byte* labels,
                                   const double* moments, float* differences, Shape<D> shape,
                                   Shape<D> factors, int samples) {
    const Tiling<D> tiling(shape, factors);
    select_image(shape.size(), force, mask, labels);
    select_image(8, moments);
    select_image(D * samples, differences);
    const float gap = -contrast_in(moments, 1, 0);
    for (Index sample : grid_share(samples)) {
        const Pixel<D> cell(tiling.cells, sample * SCATTERING_PRIME % tiling.cells.size());
        for (int axis = 0; axis < D; ++axis) {
            differences[axis * samples + sample] =
                cell.has_next(axis)
                    ? cell_difference(tiling, cell.index, cell.next(axis), force, mask, labels, gap)
                    : infinity();
        }
    }
}

// Floats that are not negative have the order of their bits.
__device__ inline int count_below(const float* values, int count, unsigned bits) {
    int below = 0;
    for (int i : block_share(count)) below += __float_as_uint(values[i]) < bits;
    return block_reduce(below, Sum());
}

// The upper median of the finite values, found one bit at a time; 0 if there are none.
__device__ inline float upper_median(const float* values, int count) {
    const int finite = count_below(values, count, __float_as_uint(infinity()));
    unsigned median = 0;
    for (unsigned bit = 1u << 30; finite && bit; bit /= 2) {
        if (count_below(values, count, median | bit) <= finite / 2) median |= bit;
    }
    return __uint_as_float(median);
}

// One block.
__global__ void finish_noise(const float* differences, const double* moments, float* noise, int count,
                             Index cell_volume, float floor) {
    select_image(count, differences);
    select_image(8, moments);
    select_image(1, noise);
    const float median = upper_median(differences, count);
    if (threadIdx.x == 0)
        *noise = noise_deviation(median, cell_volume, floor * fabsf(contrast_in(moments, 1, 0)));
}

__global__ void bias_force(const float* force, const float* prior, const bool* mask, float* result,
                           Index size, float inertia) {
    select_image(size, force, prior, mask, result);
    for (Index i : grid_share(size)) result[i] = biased(force[i], prior ? prior[i] : 0.0f, mask[i], inertia);
}
