#include "densities.cuh"
#include "grids.cuh"
#include "reductions.cuh"

static_assert(MAX_BINS <= THREADS, "the one-block kernels have a thread for each bin");

__global__ void quantise(const float* values, Byte* bins, Index size, float low, float bins_per_unit,
                         int count) {
    select_image(size, values, bins);
    for (Index i : grid_share(size)) bins[i] = bin_of(values[i], low, bins_per_unit, count);
}

__global__ void nearest_word(const float* stack, const float* codebook, Byte* bins, Index size, int words,
                             int channels) {
    select_image(channels * size, stack);
    select_image(words * channels, codebook);
    select_image(size, bins);
    for (Index i : grid_share(size)) bins[i] = nearest_word_to(stack + i, size, channels, codebook, words);
}

// Adds to `totals`, of shape (side, touches the other side, count).
template <int D>
__global__ void histograms(const Byte* bins, const bool* mask, const Byte* labels, Index* totals,
                           Shape<D> shape, int count) {
    __shared__ unsigned block_totals[4 * MAX_BINS];
    select_image(shape.size(), bins, mask, labels);
    select_image(4 * count, totals);
    for (int key : block_share(4 * count)) block_totals[key] = 0;
    __syncthreads();
    for (Index i : grid_share(shape.size())) {
        if (labels[i] == IGNORED) continue;
        const int group = 2 * side_of(mask[i]) + touches_other_side(Pixel<D>(shape, i), mask, labels);
        atomicAdd(&block_totals[group * count + valid_bin(bins[i], count)], 1u);
    }
    __syncthreads();
    for (int key : block_share(4 * count)) {
        if (block_totals[key]) atomic_add(&totals[key], block_totals[key]);
    }
}

// Adds to `totals`. A cell belongs to one thread, so nothing need be atomic.
template <int D>
__global__ void block_histograms(const Byte* bins, const Byte* labels, float* totals, Shape<D> shape,
                                 Shape<D> factors, int count) {
    const Tiling<D> tiling(shape, factors);
    const Index cells = tiling.cells.size();
    select_image(shape.size(), bins, labels);
    select_image(count * cells, totals);
    for (Index cell : grid_share(cells)) {
        tiling.for_each_pixel(cell, [&](Index i) {
            if (labels[i] != IGNORED) totals[valid_bin(bins[i], count) * cells + cell] += 1;
        });
    }
}

// One block.
__global__ void densities(const Index* histograms, const double* distances, double* values, double* kernel,
                          double* areas, int count, double width, double exponent, double tail,
                          double tail_width, double boundary_weight) {
    __shared__ double shares[2][MAX_BINS];
    select_image(4 * count, histograms);
    select_image(count * count, distances, kernel);
    select_image(2 * count, values);
    select_image(2, areas);
    const int bin = threadIdx.x;
    const bool is_bin = bin < count;

    double smaller_area = infinity();
    for (int side = 0; side < 2; ++side) {
        const double away = is_bin ? histograms[2 * side * count + bin] : 0;
        const double touching = is_bin ? histograms[(2 * side + 1) * count + bin] : 0;
        const double weight = away + boundary_weight * touching;
        const double area = block_reduce(away + touching, Sum()), total_weight = block_reduce(weight, Sum());
        if (is_bin) shares[side][bin] = weight / greater(total_weight, TINY);
        if (bin == 0) areas[side] = area;
        smaller_area = lesser(smaller_area, area);
    }
    width *= pow(greater(smaller_area, 1.0), -exponent);
    if (is_bin) fill_kernel_column(kernel + bin, distances + bin, count, width, tail, tail_width);
    __syncthreads();

    for (int side = 0; is_bin && side < 2; ++side) {
        double density = 0;
        for (int source = 0; source < count; ++source)
            density += kernel[bin * count + source] * shares[side][source];
        values[side * count + bin] = density;
    }
}

// One block.
__global__ void speed_table(const double* values, const double* kernel, const double* areas, float* table,
                            int count, int form, double leak, double floor, double limit) {
    __shared__ double speeds[MAX_BINS];
    select_image(2 * count, values);
    select_image(count * count, kernel);
    select_image(2, areas);
    select_image(count, table);
    const int bin = threadIdx.x;
    const bool is_bin = bin < count;

    const double p = is_bin ? values[bin] : 0, q = is_bin ? values[count + bin] : 0;
    const double r = is_bin ? root_ratio(p, q, leak, floor) : 1;
    const double overlap = block_reduce(p * r + q / r, Sum()) / 2;
    if (is_bin) speeds[bin] = speed(form, r, overlap, greater(areas[0], 1.0), greater(areas[1], 1.0));
    __syncthreads();

    if (!is_bin) return;
    double smoothed = 0;
    for (int target = 0; target < count; ++target) smoothed += speeds[target] * kernel[target * count + bin];
    table[bin] = float(clamp(smoothed, -limit, limit));
}

__global__ void look_up(const float* table, const Byte* bins, float* force, Index size, int count) {
    select_image(count, table);
    select_image(size, bins, force);
    for (Index i : grid_share(size)) force[i] = table[valid_bin(bins[i], count)];
}
