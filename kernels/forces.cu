#include "forces.cuh"
#include "reductions.cuh"
#include "streams.cuh"

// Adds up the parts of each side's terms, and mirrors them into `moments`.
__device__ inline void finish_moments(Partials partials, Index* scratch, double* moments, int channels) {
    const int order = 1 + channels, terms = triangle_size(channels);
    select_image(2 * order * order, moments);
    partials.finish(scratch, 0, Sum(), [&](int term, double sum) {
        const Entry entry = entry_of(term % terms, channels);
        double* side = moments + term / terms * order * order;
        side[entry.row * order + entry.column] = side[entry.column * order + entry.row] = sum;
    });
}

template <int CHANNELS>
__device__ void store_moments(Partials partials, const float* stack, const bool* mask, const Byte* labels,
                              Index size) {
    constexpr int TERMS = triangle_size(CHANNELS);
    MomentSums<CHANNELS> own;
    const auto add = [&](Index, bool inside, Byte label, float first, float second, float third) {
        const float pixel[] = {first, second, third};
        if (label != IGNORED) own.add(pixel, inside || !mask);
    };
    const auto channel = [&](int number) { return number < CHANNELS ? stack + number * size : nullptr; };
    for_each_pixel(size, add, mask, labels, channel(0), channel(1), channel(2));
#pragma unroll
    for (int term = 0; term < 2 * TERMS; ++term)
        partials.store_sum(term, own.sums[term / TERMS][term % TERMS]);
}

// Up to three channels. A thread sums every term over its pixels.
__global__ void moments_by_pixel(const float* stack, const bool* mask, const Byte* labels, double* moments,
                                 double* room, Index* scratch, Index size, int channels) {
    select_image(channels * size, stack);
    select_image(size, mask, labels);
    const Partials partials(room, 2 * triangle_size(channels));
    if (channels == 1) store_moments<1>(partials, stack, mask, labels, size);
    if (channels == 2) store_moments<2>(partials, stack, mask, labels, size);
    if (channels == 3) store_moments<3>(partials, stack, mask, labels, size);
    finish_moments(partials, scratch, moments, channels);
}

// Any number of channels. A thread sums one term over one part of the pixels. The threads of a part run side
// by side, so that they share each pixel through the cache.
__global__ void moments_by_term(const float* stack, const bool* mask, const Byte* labels, double* moments,
                                double* room, Index* scratch, Index size, int channels, int parts) {
    select_image(channels * size, stack);
    select_image(size, mask, labels);
    const int terms = triangle_size(channels);
    const Partials partials(room, 2 * terms, parts);
    for (Index job : grid_share(Index(terms) * parts)) {
        const int term = int(job % terms), part = int(job / terms);
        const Entry entry = entry_of(term, channels);
        double inside = 0, outside = 0;
        for (Index i = part; i < size; i += parts) {
            if (labels[i] == IGNORED) continue;
            (!mask || mask[i] ? inside : outside) += moment_term(stack + i, size, entry.row, entry.column);
        }
        partials.at(term, part) = inside;
        partials.at(terms + term, part) = outside;
    }
    finish_moments(partials, scratch, moments, channels);
}

// The upper median of the finite values, none being negative; 0 if there are none.
// Such floats have the order of their bits, so it is found one byte at a time.
__device__ inline float upper_median(const volatile float* values, int count) {
    constexpr int BYTE = 8, DIGITS = 1 << BYTE;
    int finite = 0;
    for (int i : block_share(count)) finite += values[i] < infinity();
    finite = block_reduce(finite, Sum());

    unsigned median = 0;
    for (int shift = 3 * BYTE, rank = finite / 2; finite && shift >= 0; shift -= BYTE) {
        const int* counts = count_in_block(DIGITS, [&](Counter counter) {
            for (int i : block_share(count)) {
                const unsigned leading = bits_of(values[i]) >> shift;
                if (leading / DIGITS == median) counter.add(leading % DIGITS);
            }
        });
        int digit = 0;
        while (rank >= counts[digit]) rank -= counts[digit++];
        median = median * DIGITS + digit;
    }
    return __uint_as_float(median);
}

// `sampled` is the shape of the sample of cells. `differences` is room for each pair of them, along each
// axis.
template <int D>
__global__ void force_noise(const float* values, const Byte* bins, const bool* mask, const Byte* labels,
                            const double* moments, float* noise, float* differences, Index* scratch,
                            Index entries, Shape<D> shape, Shape<D> factors, Shape<D> sampled, float floor,
                            float least) {
    const int pairs = int(ceiling_quotient(sampled.size(), 2));
    select_image(entries, values);
    select_image(shape.size(), bins, mask, labels);
    select_image(8, moments);
    select_image(1, noise);
    select_image(D * pairs, differences);
    volatile float* found = differences;
    const float gap = -contrast_in(moments, 1, 0);
    const NoiseSample<D> sample = {
        Tiling<D>(shape, factors), sampled, {values, bins, entries}, mask, labels, gap};
    for (Index job : grid_share(D * pairs))
        found[job] = sample.difference(int(job) / pairs, int(job) % pairs);
    if (!is_last_block(scratch)) return;

    const float median = upper_median(found, D * pairs);
    if (threadIdx.x == 0) *noise = noise_deviation(median, factors.size(), greater(floor * fabsf(gap), least));
}

__global__ void bias_force(const float* force, const float* prior, const bool* mask, float* result,
                           Index size, float inertia) {
    select_image(size, force, prior, mask, result);
    const auto bias = [&](Index, float own, float added, bool inside) {
        return biased(own, added, inside, inertia);
    };
    map_pixels(size, result, bias, force, prior, mask);
}
