#include "densities.cuh"
#include "grids.cuh"
#include "phases.cuh"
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
    select_image(words * (channels + 1), codebook);
    select_image(size, bins);
    constexpr int BATCH = ABREAST == 1 ? 1 : 4 * ABREAST;
    for (Index batch : grid_share(size / BATCH)) {
        const Index i = batch * BATCH;
        find_nearest_words<BATCH>(stack + i, size, channels, codebook, words, bins + i);
    }
    for (Index left : grid_share(size % BATCH)) {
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

// Each warp fills one row from `first` on: where a pixel of that bin spreads its mass. Each Gaussian sums to
// one before they are mixed, so that no mass leaves at the ends of the range.
__device__ inline void fill_kernel_rows(double* kernel, const double* distances, int first, int count,
                                        double width, double tail, double tail_width) {
    __shared__ double room[WARPS][MAX_BINS], totals[WARPS][2];
    const int warp = threadIdx.x / WARP, start = (first + warp) * count;
    const int lane = threadIdx.x % WARP, stop = first + warp < count ? count : 0;
    double *const core = kernel + start, *const wide = looked_up(room[warp]);
    INDEPENDENT ROLLED for (int bin = lane; bin < stop; bin += WARP) {
        core[bin] = bell(distances[start + bin], width);
        wide[bin] = bell(distances[start + bin], tail_width);
    }
    Vector<double, 2> sums = {};
    ROLLED for (int bin = lane; bin < stop; bin += WARP) sums =
        sums + Vector<double, 2>{core[bin], wide[bin]};
    for (int part = 0; part < 2; ++part) {
        const double total = warp_reduce(sums[part], Sum());
        if (lane == 0) totals[warp][part] = total;
    }
    __syncthreads();
    const double of_core = (1 - tail) / totals[warp][0], of_tail = tail / totals[warp][1];
    INDEPENDENT ROLLED for (int bin = lane; bin < stop; bin += WARP) core[bin] =
        of_core * core[bin] + of_tail * wide[bin];
}

// `kernel` is room for a matrix with a row for each bin. Several blocks fill it, and one then applies it.
__global__ void speeds(const Index* histograms, const double* distances, double* kernel, float* table,
                       double* densities, double* moments, Index* scratch, int count, double width,
                       double tail_width, double exponent, double tail, double boundary_weight, int form,
                       double leak, double floor, double limit) {
    select_image(GROUPS * count, histograms);
    select_image(count * count, distances, kernel);
    select_image(count, table);
    select_image(2 * count, densities);
    select_image(8, moments);
    const Histograms pixels = {histograms, count};
    const auto area = [&](int side) {
        return sum_over_bins(count, [&](int bin) { return pixels.in(side, bin); });
    };
    const double areas[] = {area(0), area(1)};
    const double area_in = greater(areas[0], 1.0), area_out = greater(areas[1], 1.0);
    width *= exp(-exponent * log(lesser(area_in, area_out)));

    Phases phases(scratch);
    phases.run(ceiling_quotient(count, WARPS), [=](Index job) {
        fill_kernel_rows(kernel, distances, int(job) * WARPS, count, width, tail, tail_width);
    });
    phases.run(1, [&](Index) {
        __shared__ double shares[2][MAX_BINS], unsmoothed[MAX_BINS];
        for (int side = 0; side < 2; ++side) {
            const auto weight = [&](int bin) { return pixels.in(side, bin, boundary_weight); };
            const double total = greater(sum_over_bins(count, weight), TINY);
            ROLLED for (int bin : block_share(count)) shares[side][bin] = weight(bin) / total;
        }
        __syncthreads();
        double *p = densities, *q = densities + count;
        ROLLED for (int bin : block_share(count)) {
            double inside = 0, outside = 0;
            for (int from = 0; from < count; ++from) {
                inside += shares[0][from] * kernel[from * count + bin];
                outside += shares[1][from] * kernel[from * count + bin];
            }
            p[bin] = inside;
            q[bin] = outside;
        }
        const auto r = [&](int bin) { return root_ratio(p[bin], q[bin], leak, floor); };
        const double overlap =
            sum_over_bins(count, [&](int bin) { return p[bin] * r(bin) + q[bin] / r(bin); }) / 2;
        ROLLED for (int bin : block_share(count)) unsmoothed[bin] =
            speed(form, r(bin), overlap, area_in, area_out);
        __syncthreads();

        ROLLED for (int bin : block_share(count)) {
            double sum = 0;
            for (int to = 0; to < count; ++to) sum += unsmoothed[to] * kernel[bin * count + to];
            table[bin] = float(clamp(sum, -limit, limit));
        }
        ROLLED for (int side = 0; side < 2; ++side) {
            const auto mass = [&](int bin) { return pixels.in(side, bin) * table[bin]; };
            const double sum = sum_over_bins(count, mass);
            const double squares = sum_over_bins(count, [&](int bin) { return mass(bin) * table[bin]; });
            if (threadIdx.x != 0) continue;
            moments[4 * side] = side ? areas[1] : areas[0];
            moments[4 * side + 1] = moments[4 * side + 2] = sum;
            moments[4 * side + 3] = squares;
        }
    });
    phases.end();
}
