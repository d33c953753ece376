#include "densities.cuh"
#include "grids.cuh"
#include "reductions.cuh"
#include "streams.cuh"

static_assert(GROUPS * MAX_BINS <= MAX_KEYS, "the histograms must fit a Counter");

__global__ void quantise(const float* values, Byte* bins, Index size, float low, float bins_per_unit,
                         int count) {
    select_image(size, values, bins);
    map_pixels(
        size, bins, [&](Index, float value) { return bin_of(value, low, bins_per_unit, count); }, values);
}

__global__ void nearest_word(const float* stack, const float* codebook, Byte* bins, Index size, int words,
                             int channels) {
    select_image(channels * size, stack);
    select_image(words * channels, codebook);
    select_image(size, bins);
    specialise<3>(channels, [&](int count) {
        for (Index batch : grid_share(size / ABREAST)) {
            const Index i = batch * ABREAST;
            find_nearest_words<ABREAST>(stack + i, size, count, codebook, words, bins + i);
        }
    });
    for (Index left : grid_share(size % ABREAST)) {
        const Index i = size - 1 - left;
        find_nearest_words<1>(stack + i, size, channels, codebook, words, bins + i);
    }
}

// Bins and labels are read only around the pixels that changed.
template <int D>
__global__ void update_histograms(Index* totals, const Byte* bins, const bool* mask, const bool* previous,
                                  const Byte* labels, Shape<D> shape, int count) {
    select_image(shape.size(), bins, mask, previous, labels);
    select_image(GROUPS * count, totals);
    add_keys(totals, GROUPS * count, [&](Counter counter) {
        const auto regroup = [&](Pixel<D> pixel) {
            if (labels[pixel.index] == IGNORED) return;
            const int bin = valid_bin(bins[pixel.index], count);
            counter.add(group_of(pixel, previous, labels) * count + bin, -1);
            counter.add(group_of(pixel, mask, labels) * count + bin);
        };
        const auto around_change = [&](Index i) {
            for_each_in_charge_of(Pixel<D>(shape, i), mask, previous, regroup);
        };
        for_each_difference(shape.size(), around_change, mask, previous);
    });
}

template <class Term>
__device__ double sum_over_bins(int count, Term term) {
    double sum = 0;
    ROLLED for (int bin : block_share(count)) sum += term(bin);
    return block_reduce(sum, Sum());
}

// One block. `kernel` is room for a matrix whose column j is where a pixel of bin j spreads its mass.
__global__ void speeds(const Index* histograms, const double* distances, double* kernel, float* table,
                       double* densities, double* moments, int count, double width, double tail_width,
                       double exponent, double tail, double boundary_weight, int form, double leak,
                       double floor, double limit) {
    __shared__ double shares[2][MAX_BINS], unsmoothed[MAX_BINS];
    select_image(GROUPS * count, histograms);
    select_image(count * count, distances, kernel);
    select_image(count, table);
    select_image(2 * count, densities);
    select_image(8, moments);
    const Histograms pixels = {histograms, count};

    double areas[2];
    for (int side = 0; side < 2; ++side) {
        const auto weight = [&](int bin) { return pixels.in(side, bin, boundary_weight); };
        const double total_weight = greater(sum_over_bins(count, weight), TINY);
        ROLLED for (int bin : block_share(count)) shares[side][bin] = weight(bin) / total_weight;
        areas[side] = sum_over_bins(count, [&](int bin) { return pixels.in(side, bin); });
    }
    const double area_in = greater(areas[0], 1.0), area_out = greater(areas[1], 1.0);
    width *= pow(lesser(area_in, area_out), -exponent);
    ROLLED for (int bin : block_share(count)) {
        fill_kernel_column(kernel + bin, distances + bin, count, width, tail, tail_width);
    }
    __syncthreads();

    double *p = densities, *q = densities + count;
    ROLLED for (int bin : block_share(count)) {
        p[bin] = dot(shares[0], kernel + bin * count, 1, count);
        q[bin] = dot(shares[1], kernel + bin * count, 1, count);
    }
    const auto r = [&](int bin) { return root_ratio(p[bin], q[bin], leak, floor); };
    const double overlap =
        sum_over_bins(count, [&](int bin) { return p[bin] * r(bin) + q[bin] / r(bin); }) / 2;
    ROLLED for (int bin : block_share(count)) unsmoothed[bin] =
        speed(form, r(bin), overlap, area_in, area_out);
    __syncthreads();

    ROLLED for (int bin : block_share(count)) {
        table[bin] = float(clamp(dot(unsmoothed, kernel + bin, count, count), -limit, limit));
    }
    ROLLED for (int side = 0; side < 2; ++side, moments += 4) {
        const auto mass = [&](int bin) { return pixels.in(side, bin) * table[bin]; };
        const double sum = sum_over_bins(count, mass);
        const double squares = sum_over_bins(count, [&](int bin) { return mass(bin) * table[bin]; });
        if (threadIdx.x != 0) continue;
        moments[0] = areas[side];
        moments[1] = moments[2] = sum;
        moments[3] = squares;
    }
}
