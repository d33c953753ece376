#include "boundaries.cuh"
#include "cells.cuh"
#include "windows.cuh"

template <int D>
__global__ void side_sums(const float* image, const bool* mask, const Byte* labels, float* sums,
                          Shape<D> shape, Shape<D> factors, int channels, int terms) {
    const Tiling<D> tiling(shape, factors);
    const Index cells = tiling.cells.size();
    select_image(channels * shape.size(), image);
    select_image(shape.size(), mask, labels);
    select_image(2 * terms * cells, sums);
    for_each_cell_group(tiling, terms, [&](int term, const CellGroup<D>& group) {
        const auto store = [&](Index cell, Vector<float, 2> sides) {
            sums[term * cells + cell] = sides[0];
            sums[(terms + term) * cells + cell] = sides[1];
        };
        const Product product(image, shape.size(), entry_of(term, channels));
        group.sum([&](Index i) { return on_its_side(product(i), item(mask, i), labels[i]); }, store);
    });
}

constexpr int MAX_CHANNELS = 1024;  // As in windows.py.

// Each block works the contrast out once, for all its pixels.
__device__ inline const float* contrast_for_block(const double* moments, int channels) {
    __shared__ float contrast[MAX_CHANNELS];
    select_image(2 * square(1 + channels), moments);
    ROLLED for (int channel : block_share(channels)) contrast[channel] =
        contrast_in(moments, channels, channel);
    __syncthreads();
    return looked_up(contrast);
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
    specialise<1, 3>(channels, [&](int count) {
        const auto ramp_of = [&](Index cell) {
            return local_ramp(Window(sums + cell, cells, 1 + count), contrast, count, shrinkage);
        };
        const auto pull = [&](Index i, Ramp ramp) {
            return threshold - progress_inward({image + i, size, count}, ramp, contrast);
        };
        map_pixels_in_cells(tiling, force, ramp_of, pull);
    });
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
    const auto pair_of = [&](Index cell) { return Vector<const double*, 1>{pairs + cell * pair_length}; };
    const auto ratio = [&](Index i, Vector<const double*, 1> pair) {
        return is_upright(pair[0], contrast, channels) ? Sample{image + i, size, channels}.log_ratio(pair[0])
                                                       : 0.0f;
    };
    map_pixels_in_cells(tiling, force, pair_of, ratio);
}

// Sets all levels to their side's, and makes labels that ignore all but the rim, and all but the cores.
template <int D>
__global__ void find_rim(const bool* mask, const Byte* labels, Byte* covers, Byte* of_rim, Byte* of_cores,
                         float* levels, Shape<D> shape) {
    select_image(shape.size(), mask, labels, covers, of_rim, of_cores, levels);
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        const Index i = pixel.index;
        const Byte cover = covers[i] = cover_of(pixel, mask), label = labels[i];
        of_rim[i] = is_rim<D>(cover) ? label : Byte(IGNORED);
        of_cores[i] = is_rim<D>(cover) ? Byte(IGNORED) : label;
        levels[i] = 0.5f - item(mask, i);
    });
}

template <int D>
__global__ void level_rim(const float* image, const Byte* labels, const Byte* covers, const float* rim_sums,
                          const float* core_sums, float* levels, Shape<D> shape, Shape<D> factors,
                          int channels, float noise) {
    const Tiling<D> tiling(shape, factors);
    const Index size = shape.size(), cells = tiling.cells.size();
    select_image(channels * size, image);
    select_image(size, labels, covers, levels);
    select_image(2 * (1 + channels) * cells, rim_sums, core_sums);
    for (Index first : grid_share(ceiling_quotient(size, ABREAST))) {
        first *= ABREAST;
        const int length = int(lesser(size - first, Index(ABREAST)));
        Byte any = 0;
        specialise<ABREAST>(length, [&](int count) {
            INDEPENDENT for (int k = 0; k < count; ++k) any |= is_rim<D>(covers[first + k]);
        });
        for (Index i = first; any && i < first + length; ++i) {
            if (!is_rim<D>(covers[i])) continue;
            const Pixel<D> pixel(shape, i);
            const Index cell = tiling.cell_of(i);
            const Sides rim = {rim_sums + cell, cells, channels}, core = {core_sums + cell, cells, channels};
            const float smoothed = 0.5f - blurred_at(pixel, covers, nullptr, 0.25f) / FULL_COVER<D>;
            const float level = level_in_image(pixel, smoothed, image, labels, rim, core, square(noise));
            const float sign = 2 * levels[i];
            levels[i] = sign * clamp(sign * level, LEAST_LEVEL, 0.5f);
        }
    }
}
