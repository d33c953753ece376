#include "threads.cuh"
#include "windows.cuh"

template <int D>
__global__ void side_sums(const float* image, const bool* mask, const Byte* labels, float* sums,
                          Shape<D> shape, Shape<D> factors, int channels, int terms) {
    const Tiling<D> tiling(shape, factors);
    const Index cells = tiling.cells.size();
    select_image(channels * shape.size(), image);
    select_image(shape.size(), mask, labels);
    select_image(2 * terms * cells, sums);
    for (Index job : grid_share(2 * terms * cells)) {
        const int plane = int(quotient(job, cells));
        sums[job] = side_sum(tiling, job - plane * cells, image, mask, labels, channels, plane / terms,
                             plane % terms);
    }
}

constexpr int MAX_CHANNELS = 1024;  // As in windows.py.

// Each block works the contrast out once, for all its pixels.
__device__ inline const float* contrast_for_block(const double* moments, int channels) {
    __shared__ float contrast[MAX_CHANNELS];
    select_image(2 * square(1 + channels), moments);
    ROLLED for (int channel : block_share(channels)) contrast[channel] =
        contrast_in(moments, channels, channel);
    __syncthreads();
    return contrast;
}

template <int D>
__global__ void local_mean_force(const float* image, const float* sums, const double* moments, float* force,
                                 Shape<D> shape, Shape<D> factors, int channels, float shrinkage,
                                 float threshold) {
    const Tiling<D> tiling(shape, factors);
    const Index size = shape.size(), cells = tiling.cells.size();
    select_image(channels * size, image);
    select_image(2 * (1 + channels) * cells, sums);
    select_image(size, force);
    const float* contrast = contrast_for_block(moments, channels);
    for (Index i : grid_share(size)) {
        const Window window(sums + tiling.cell_of(i), cells, 1 + channels);
        force[i] = threshold - progress_inward({image + i, size, channels}, window, contrast, shrinkage);
    }
}

__global__ void fit_windows(const float* sums, const double* moments, double* pairs, Index cells,
                            int channels, double shrinkage, double ridge) {
    const int terms = triangle_size(channels), pair_length = 2 * gaussian_length(channels);
    select_image(2 * terms * cells, sums);
    select_image(2 * square(1 + channels), moments);
    select_image(cells * pair_length, pairs);
    for (Index cell : grid_share(cells)) {
        fit_window(Window(sums + cell, cells, terms), moments, pairs + cell * pair_length, channels,
                   shrinkage, ridge);
    }
}

template <int D>
__global__ void local_log_ratio(const float* image, const double* pairs, const double* moments, float* force,
                                Shape<D> shape, Shape<D> factors, int channels) {
    const Tiling<D> tiling(shape, factors);
    const Index size = shape.size(), pair_length = 2 * gaussian_length(channels);
    select_image(channels * size, image);
    select_image(tiling.cells.size() * pair_length, pairs);
    select_image(size, force);
    const float* contrast = contrast_for_block(moments, channels);
    for (Index i : grid_share(size)) {
        const double* pair = pairs + tiling.cell_of(i) * pair_length;
        force[i] =
            is_upright(pair, contrast, channels) ? Sample{image + i, size, channels}.log_ratio(pair) : 0.0f;
    }
}
