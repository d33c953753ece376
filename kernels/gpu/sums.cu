// Sums over pixels. A thread takes all the terms of a pixel at once.
#include "cells.cuh"
#include "densities.cuh"
#include "phases.cuh"
#include "sums.cuh"

template <int D>
__global__ void histograms(const Byte* bins, const bool* mask, const Byte* labels, Index* totals,
                           Index* scratch, Shape<D> shape, int count) {
    select_image(shape.size(), bins, mask, labels);
    select_image(GROUPS * count, totals);
    count_keys(totals, GROUPS * count, scratch, [&](Counter counter) {
        const auto enter = [&](Index i, Byte bin, Byte label) {
            if (label == IGNORED) return;
            counter.add(group_of(Pixel<D>(shape, i), mask, labels) * count + valid_bin(bin, count));
        };
        for_each_pixel(shape.size(), enter, bins, labels);
    });
}

// Teams are large enough that the counts of a block's cells fit its counter.
template <int D>
__global__ void block_histograms(const Byte* bins, const Byte* labels, float* totals, Shape<D> shape,
                                 Shape<D> factors, int count) {
    const Tiling<D> tiling(shape, factors);
    const Index cells = tiling.cells.size();
    select_image(shape.size(), bins, labels);
    select_image(count * cells, totals);
    const auto count_cell = [&](int, const CellGroup<D>& group) {
        const Team team = group.team;
        const int first = team.number() * count;
        const int* counts = count_in_block((THREADS >> team.bits) * count, [&](Counter counter) {
            group.for_each_pixel([&](Index i) {
                if (labels[i] != IGNORED) counter.add(first + valid_bin(bins[i], count));
            });
        });
        ROLLED for (int bin = team.member(); group.cell < cells && bin < count; bin += team.size())
            totals[bin * cells + group.cell] = float(counts[first + bin]);
    };
    for_each_cell_group(tiling, 1, count_cell, int(ceiling_quotient(THREADS * count, MAX_KEYS)));
}

// A thread sums every term over its pixels.
template <int CHANNELS>
__device__ void sum_moments(const float* stack, const bool* mask, const Byte* labels, double* moments,
                            double* room, Index* scratch, Index size) {
    constexpr int TERMS = triangle_size(CHANNELS);
    select_image(CHANNELS * size, stack);
    select_image(size, mask, labels);
    const Partials partials(room, 2 * TERMS);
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
    finish_moments(partials, scratch, moments, CHANNELS);
}

// A kernel of its own, so that a grey image need not compile the next.
__global__ void moments_of_grey(const float* stack, const bool* mask, const Byte* labels, double* moments,
                                double* room, Index* scratch, Index size, int channels) {
    sum_moments<1>(stack, mask, labels, moments, room, scratch, size);
}

// Two or three channels.
__global__ void moments_by_pixel(const float* stack, const bool* mask, const Byte* labels, double* moments,
                                 double* room, Index* scratch, Index size, int channels) {
    if (channels == 2) sum_moments<2>(stack, mask, labels, moments, room, scratch, size);
    if (channels == 3) sum_moments<3>(stack, mask, labels, moments, room, scratch, size);
}

// Any number of channels. A thread sums one term over one part of the pixels. The threads of a part run side
// by side, so that they share each pixel through the cache. Then a warp adds up each term's parts.
__global__ void moments_by_term(const float* stack, const bool* mask, const Byte* labels, double* moments,
                                double* room, Index* scratch, Index size, int channels, int parts) {
    select_image(channels * size, stack);
    select_image(size, mask, labels);
    const int terms = triangle_size(channels);
    const Partials partials(room, 2 * terms, parts);
    select_image(2 * square(1 + channels), moments);
    Phases phases(scratch);
    phases.run(ceiling_quotient(Index(terms) * parts, THREADS), [&](Index number) {
        const Index job = number * THREADS + threadIdx.x;
        const int term = int(job % terms), part = int(job / terms);
        if (part >= parts) return;
        const Entry entry = entry_of(term, channels);
        double inside = 0, outside = 0;
        // With no branch between them, the loads of several pixels are under way at once.
#pragma unroll 8
        for (Index i = part; i < size; i += parts) {
            const double product = moment_term(stack + i, size, entry.row, entry.column);
            const bool counts = labels[i] != IGNORED, is_inside = !mask || mask[i];
            inside += counts & is_inside ? product : 0;
            outside += counts & !is_inside ? product : 0;
        }
        partials.at(term, part) = inside;
        partials.at(terms + term, part) = outside;
    });
    phases.run(ceiling_quotient(2 * terms, WARPS), [&](Index number) {
        const int term = int(number) * WARPS + threadIdx.x / WARP;
        if (term >= 2 * terms) return;
        const double sum = partials.total(term, 0, Sum());
        if (threadIdx.x % WARP == 0) store_moment(moments, channels, term, sum);
    });
    phases.end();
}

template <int D>
__global__ void tally(const bool* mask, const bool* previous, const float* force, const float* shares,
                      const Byte* labels, double* totals, double* room, Index* scratch, Shape<D> shape,
                      PerAxis<D> weights) {
    select_image(shape.size(), mask, previous, force, labels);
    select_image(D * shape.size(), shares);
    const Faces<D> faces = {weights, shares, labels};
    Tally own;
    const auto add = [&](Index i, bool inside, bool was_inside, float cost, Byte label) {
        own.add_side(inside, label);
        if (inside) own.energy += cost;
        if (inside != was_inside) own.add_change(i, inside);
    };
    for_each_pixel(shape.size(), add, mask, previous, force, labels);
    for (int axis = 0; axis < D; ++axis) {
        const auto cut = [&](Index i) { own.add_cut(faces.after(Pixel<D>(shape, i), axis)); };
        for_each_difference(shape.size() - shape.stride(axis), cut, mask, mask + shape.stride(axis));
    }
    sum_tallies(own, totals, room, scratch);
}
