#include "cells.cuh"
#include "contrasts.cuh"
#include "neighbourhoods.cuh"
#include "reductions.cuh"
#include "streams.cuh"

template <int D>
__global__ void despike(const float* values, const Byte* labels, float* calm, Shape<D> shape) {
    select_image(shape.size(), values, labels, calm);
    map_boxes(shape, labels, calm, [&](const auto& box) { return despiked<D>(box, values); });
}

template <int D>
__global__ void blur(const float* values, const Byte* labels, float* smooth, Shape<D> shape,
                     PerAxis<D> beside) {
    select_image(shape.size(), values, labels, smooth);
    map_boxes(shape, labels, smooth, [&](const auto& box) { return blurred<D>(box, values, beside); });
}

// As in protocol/contrasts.py.
constexpr float LEAST_PEAK_WEIGHT = 1e-9f, LEAST_GROUND = 0.17f, CREST_FADE = 0.4f;

template <int D>
__global__ void peak_sums(const float* values, const float* smooth, const Byte* labels, float* sums,
                          Shape<D> shape, Shape<D> factors, float usual) {
    const Tiling<D> tiling(shape, factors);
    const Index cells = tiling.cells.size();
    select_image(shape.size(), values, smooth, labels);
    select_image(3 * cells, sums);
    const auto terms_at = [&](Index i) {
        const float counted = labels[i] == IGNORED ? ZERO : ONE, is_low = smooth[i] < usual ? ONE : ZERO;
        const float weight = counted * square(greater(smooth[i], ZERO));
        return Vector<float, 3>{weight, weight * values[i], counted * (is_low - LEAST_GROUND)};
    };
    for_each_cell_group(tiling, 1, [&](int, const CellGroup<D>& group) {
        group.sum(terms_at, [&](Index cell, Vector<float, 3> totals) {
            for (int k = 0; k < 3; ++k) sums[k * cells + cell] = totals[k];
        });
    });
}

// Fills `mask` if there are labels, and else `result`.
template <int D>
__global__ void peak_threshold(const float* sums, const float* values, const Byte* labels, float* result,
                               bool* mask, Shape<D> shape, Shape<D> factors, float share, float floor,
                               float usual) {
    const Tiling<D> tiling(shape, factors);
    const Index cells = tiling.cells.size();
    select_image(3 * cells, sums);
    select_image(shape.size(), values, labels, result, mask);
    using Threshold = Vector<float, 1>;
    const auto threshold_of = [&](Index cell) {
        const float own = share * sums[cells + cell] / greater(sums[cell], LEAST_PEAK_WEIGHT);
        return Threshold{greater(floor, sums[2 * cells + cell] < 0 ? lesser(own, usual) : own)};
    };
    const auto exceeds = [](Index, Threshold threshold, float value, Byte label) {
        return obey(value > threshold[0], label);
    };
    const auto shortfall = [](Index, Threshold threshold, float value) { return threshold[0] - value; };
    if (labels) return map_pixels_in_cells(tiling, mask, threshold_of, exceeds, values, labels);
    if (values) return map_pixels_in_cells(tiling, result, threshold_of, shortfall, values);
    map_pixels_in_cells(tiling, result, threshold_of,
                        [](Index, Threshold threshold) { return threshold[0]; });
}

template <int D>
__global__ void edges(const float* values, const float* heights, const Byte* labels, float* gradient,
                      Shape<D> shape, PerAxis<D> spacing, PerAxis<D> noise, float per_knee, float per_depth,
                      float per_crest) {
    select_image(shape.size(), values, heights, labels);
    select_image(D * shape.size(), gradient);
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        const Index i = pixel.index;
        const PerAxis<D> differences = central_differences(pixel, values, labels);
        const float kept = share_above(differences, noise) * clamp(1 + values[i] * per_depth, ZERO, ONE) *
                           reciprocal_root(1 + square(heights[i] * per_knee));
        const float climbed = values[i] * per_crest / greater(heights[i], LEAST_PEAK_WEIGHT);
        const float gain = labels[i] == IGNORED ? 0.0f : kept * clamp((1 - climbed) / CREST_FADE, ZERO, ONE);
        for (int axis = 0; axis < D; ++axis)
            gradient[pixel.face_after(axis)] = differences[axis] * gain / spacing[axis];
    });
}

// Each pixel's level, and what it adds to the inflow and to the faces of a mask that holds all higher pixels.
template <int D>
__global__ void profile_terms(const float* values, const float* thresholds, const float* gradient,
                              const Byte* labels, float* terms, Shape<D> shape, PerAxis<D> weights) {
    const Index size = shape.size();
    select_image(size, values, thresholds, labels);
    select_image(D * size, gradient);
    select_image(3 * size, terms);
    const auto work_out = [&](auto level_at) {
        for_each_stencil(shape, [&](Pixel<D> pixel) {
            const Index i = pixel.index;
            const float level = level_at(i);
            float inflow = 0, faces = 0;
            const auto add_face = [&](int axis, Index there, bool exists, float inward) {
                const float weight = is_open(exists, labels[i], labels[there]) ? weights[axis] : 0.0f;
                const float other = level_at(there);
                inflow += inward * weight * (gradient[axis * size + i] + gradient[axis * size + there]);
                faces += (level > other ? weight : 0.0f) - (level < other ? weight : 0.0f);
            };
            for (int axis = 0; axis < D; ++axis) {
                add_face(axis, pixel.previous(axis), pixel.has_previous(axis), 0.5f);
                add_face(axis, pixel.next(axis), pixel.has_next(axis), -0.5f);
            }
            terms[i] = level;
            terms[size + i] = inflow;
            terms[2 * size + i] = faces;
        });
    };
    if (thresholds) return work_out([&](Index i) { return gated(values[i], thresholds[i]); });
    work_out([&](Index i) { return values[i]; });
}

constexpr int LEVELS = 2 * BINS_OF_A_SIGN;
constexpr float PROFILE_UNIT = 1 << 24, MOST_TERM = 1 << 14;  // As in protocol/contrasts.py.

// Integers add up alike in any order.
__global__ void add_profile(const float* terms, const Byte* labels, Index* profile, Index size) {
    __shared__ Index of_block[3 * LEVELS];
    select_image(3 * size, terms);
    select_image(size, labels);
    select_image(3 * LEVELS, profile);
    Index* sums = looked_up(of_block);
    ROLLED for (int key : block_share(3 * LEVELS)) sums[key] = 0;
    __syncthreads();
    const auto in_units = [](float term) { return Index(clamp(term, -MOST_TERM, MOST_TERM) * PROFILE_UNIT); };
    const auto add = [&](Index, float level, float inflow, float faces, Byte label) {
        if (label == IGNORED) return;
        Index* bin = sums + float_bin(level);
        add_in_block(bin, in_units(inflow));
        add_in_block(bin + LEVELS, in_units(faces));
        add_in_block(bin + 2 * LEVELS, Index(PROFILE_UNIT));
    };
    for_each_pixel(size, add, terms, terms + size, terms + 2 * size, labels);
    __syncthreads();
    ROLLED for (int key : block_share(3 * LEVELS)) {
        if (sums[key]) atomic_add(&profile[key], sums[key]);
    }
}

__global__ void float_histogram(const float* values, const Byte* labels, Index* counts, Index* scratch,
                                Index size) {
    select_image(size, values, labels);
    select_image(2 * BINS_OF_A_SIGN, counts);
    count_keys(counts, 2 * BINS_OF_A_SIGN, scratch, [&](Counter counter) {
        const auto count = [&](Index, float value, Byte label) {
            if (label != IGNORED) counter.add(float_bin(value));
        };
        for_each_pixel(size, count, values, labels);
    });
}
