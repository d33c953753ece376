// The scale and bias of a force.
#pragma once

#include "grids.cuh"
#include "moments.cuh"

constexpr float MEDIAN_NORMAL_DIFFERENCE = 0.954f;  // median |a - b| of two standard normal variables
constexpr float LEAST_NOISE = 1e-20f;

// Along each axis, evenly spread pairs of whole cells, or the first cell alone.
template <int D>
struct NoiseSample {
    Tiling<D> tiling;
    Shape<D> sampled;
    Force force;
    const bool* mask;
    const Byte* labels;
    float gap;

    // How much the mean force differs within a pair, or infinity unless both cells are more than half full.
    PORTABLE float difference(int along, Index pair) const {
        Shape<D> pairs = sampled;
        for (int axis = 0; axis < D; ++axis) pairs[axis] /= axis == along ? 2 : 1;
        if (pairs.size() == 0) return infinity();
        Point<D> cell = pairs.point(pair);
        for (int axis = 0; axis < D; ++axis)
            cell[axis] = cell_along(axis, cell[axis] * (axis == along ? 2 : 1));
        const Index first = tiling.cells.index(cell);
        const MeanTerms here = sums_of(first), there = sums_of(first + tiling.cells.stride(along));
        const bool is_usable = 2 * lesser(here[1], there[1]) > float(tiling.factors.size());
        return is_usable ? fabsf(mean_of(here) - mean_of(there)) : infinity();
    }

    PORTABLE Index cell_along(int axis, Index number) const {
        const Index whole_pairs = quotient(tiling.pixels[axis], 2 * tiling.factors[axis]);
        return 2 * quotient((number | 1) * whole_pairs, sampled[axis]) + number % 2;
    }

    // With the gap closed, the boundary does not count as noise.
    PORTABLE MeanTerms sums_of(Index cell) const {
        return tiling.sum(cell, [&](Index i) { return mean_terms(force(i) + (mask[i] ? gap : 0.0f), labels[i]); });
    }
};

PORTABLE float noise_deviation(float median_difference, Index cell_volume, float least) {
    const float noise = sqrtf(float(cell_volume)) * median_difference / MEDIAN_NORMAL_DIFFERENCE;
    return greater(greater(noise, least), LEAST_NOISE);
}

PORTABLE float biased(float force, float prior, bool inside, float inertia) {
    return force + (inside ? -inertia : inertia) + prior;
}
