#include "components.cuh"
#include "gaussians.cuh"
#include "labels.cuh"
#include "streams.cuh"

__global__ void fit_gaussians(const double* moments, double* gaussians, Index count, int channels,
                              double ridge, bool means_only) {
    const int terms = square(1 + channels), length = gaussian_length(channels);
    select_image(count * terms, moments);
    select_image(count * length, gaussians);
    for (Index i : grid_share(count)) {
        fit_to_moments(moments + i * terms, gaussians + i * length, channels, ridge, means_only);
    }
}

// For so few channels that a pixel and the Gaussians fit in registers.
template <int CHANNELS, class Result, class Compute>
__device__ void map_small_samples(const float* image, const Byte* labels, const double* gaussians, int count,
                                  Result* result, Index size, Compute compute) {
    constexpr int LENGTH = gaussian_length(CHANNELS);
    float held[2 * LENGTH];
    for (int k = 0; k < 2 * LENGTH; ++k) held[k] = float(gaussians[k < count * LENGTH ? k : 0]);
    const auto at = [&](Index, Byte label, auto... values) {
        const float pixel[] = {values...};
        return compute(Sample{pixel, 1, CHANNELS}, held, label);
    };
    if constexpr (CHANNELS == 1) map_pixels(size, result, at, labels, image);
    if constexpr (CHANNELS == 3) map_pixels(size, result, at, labels, image, image + size, image + 2 * size);
}

// Sets each pixel of `result` to compute(its Sample, the one or two Gaussians, its label).
template <class Result, class Compute>
__device__ void map_samples(const float* image, const Byte* labels, const double* gaussians, int count,
                            Result* result, Index size, int channels, Compute compute) {
    if (channels == 1) return map_small_samples<1>(image, labels, gaussians, count, result, size, compute);
    if (channels == 3) return map_small_samples<3>(image, labels, gaussians, count, result, size, compute);
    for (Index i : grid_share(size))
        result[i] = compute(Sample{image + i, size, channels}, gaussians, labels ? labels[i] : Byte(FREE));
}

__global__ void log_ratio(const float* image, const double* gaussians, float* force, Index size, int channels,
                          int count, float limit) {
    select_image(channels * size, image);
    select_image(count * gaussian_length(channels), gaussians);
    select_image(size, force);
    const auto likelihood = [=](Sample pixel, const auto* one, Byte) {
        return clamp(pixel.log_likelihood(one), -limit, limit);
    };
    const auto ratio = [=](Sample pixel, const auto* pair, Byte) {
        return clamp(pixel.log_ratio(pair), -limit, limit);
    };
    if (count == 1) return map_samples(image, nullptr, gaussians, count, force, size, channels, likelihood);
    map_samples(image, nullptr, gaussians, count, force, size, channels, ratio);
}

__global__ void ambiguous_region(const float* image, const Byte* labels, const double* pair, bool* region,
                                 Index size, int channels, double log_drop) {
    select_image(channels * size, image);
    select_image(2 * gaussian_length(channels), pair);
    select_image(size, labels, region);
    const float log_zeta = float(lower_log_peak(pair, channels) - log_drop);
    const auto is_ambiguous = [=](Sample pixel, const auto* fitted, Byte label) -> bool {
        return (label != IGNORED) & pixel.is_ambiguous(fitted, log_zeta);
    };
    map_samples(image, labels, pair, 2, region, size, channels, is_ambiguous);
}

// The rest fit a pair of Gaussians to each component. One that is large enough on both sides claims a slot
// in tables of `capacity` pairs. Which slot it gets varies from run to run, and affects no result.
constexpr Index NO_SLOT = -1;

__device__ inline Index slot_of(Index root, const Index* slots) {
    return root == NO_COMPONENT ? NO_SLOT : slots[root];
}

// Adds term_at(i) to totals[(2 * owner_of(i) + side) * stride] for the pixels that have an owner. A thread
// keeps its sums while the owner stays, since all would queue for the totals of a large component.
template <class OwnerOf, class TermAt>
__device__ void add_to_owners(Index* totals, Index stride, const bool* mask, Index size, OwnerOf owner_of,
                              TermAt term_at) {
    Index last = 0, inside = 0, outside = 0;
    const auto hand_over = [&] {
        if (inside) atomic_add(&totals[2 * last * stride], inside);
        if (outside) atomic_add(&totals[(2 * last + 1) * stride], outside);
        inside = outside = 0;
    };
    ROLLED for (Index i : grid_share(size)) {
        const Index owner = owner_of(i);
        if (owner < 0) continue;
        if (owner != last) hand_over();
        last = owner;
        const Index term = term_at(i);
        inside += mask[i] ? term : 0;
        outside += mask[i] ? 0 : term;
    }
    hand_over();
}

// Adds to `sizes`, of shape (root, side).
__global__ void count_component_sides(const Index* roots, const bool* mask, Index* sizes, Index size) {
    select_image(size, roots, mask);
    select_image(2 * size, sizes);
    add_to_owners(sizes, 1, mask, size, [&](Index i) { return roots[i]; }, [](Index) { return 1; });
}

// Sets `slots` at each root, and counts them in `claimed`.
__global__ void claim_slots(const Index* roots, const Index* sizes, Index* slots, Index* claimed, Index size,
                            Index min_pixels) {
    select_image(size, roots, slots);
    select_image(2 * size, sizes);
    select_image(1, claimed);
    for (Index i : grid_share(size)) {
        if (roots[i] != i) continue;
        slots[i] = lesser(sizes[2 * i], sizes[2 * i + 1]) >= min_pixels ? atomic_add(claimed, 1) : NO_SLOT;
    }
}

// Adds to `moments` in fixed point, where the order of additions makes no difference.
__global__ void add_component_moments(const float* image, const bool* mask, const Index* roots,
                                      const Index* slots, Index* moments, Index size, int channels,
                                      Index capacity, double one) {
    const int order = 1 + channels;
    select_image(channels * size, image);
    select_image(size, mask, roots, slots);
    select_image(2 * capacity * order * order, moments);
    const auto owner_of = [&](Index i) { return slot_of(roots[i], slots); };
    ROLLED for (int row = 0; row < order; ++row) {
        ROLLED for (int column = 0; column <= row; ++column) {
            const auto term_at = [&](Index i) {
                return llrint(one * moment_term(image + i, size, row, column));
            };
            add_to_owners(moments + row * order + column, order * order, mask, size, owner_of, term_at);
        }
    }
}

__global__ void fit_components(const Index* moments, const Index* claimed, double* pairs, int channels,
                               Index capacity, double ridge) {
    const int terms = square(1 + channels), length = gaussian_length(channels);
    select_image(2 * capacity * terms, moments);
    select_image(1, claimed);
    select_image(2 * capacity * length, pairs);
    for (Index i : grid_share(2 * *claimed))
        fit_to_moments(moments + i * terms, pairs + i * length, channels, ridge, false);
}

__global__ void component_log_ratio(const float* image, const float* force, const Index* roots,
                                    const Index* slots, const double* pairs, float* refitted, Index size,
                                    int channels, Index capacity) {
    const int pair_length = 2 * gaussian_length(channels);
    select_image(channels * size, image);
    select_image(size, force, roots, slots, refitted);
    select_image(capacity * pair_length, pairs);
    for (Index i : grid_share(size)) {
        const Index slot = slot_of(roots[i], slots);
        refitted[i] = slot == NO_SLOT
                          ? force[i]
                          : Sample{image + i, size, channels}.log_ratio(pairs + slot * pair_length);
    }
}
