// The scale of a force.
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
    const bool* mask;
    const Byte* labels;
    float gap;

    // A sampled cell's mean force, or infinity unless the cell is more than half full.
    // With the gap closed, the boundary does not count as noise.
    template <class ForceAt>
    PORTABLE float mean(Index number, ForceAt force_at) const {
        Point<D> cell = sampled.point(number);
        for (int axis = 0; axis < D; ++axis) cell[axis] = cell_along(axis, cell[axis]);
        const MeanTerms sums = tiling.sum(tiling.cells.index(cell), [&](Index i) {
            return mean_terms(force_at(i) + float(mask[i]) * gap, labels[i]);
        });
        return 2 * sums[1] > float(tiling.factors.size()) ? mean_of(sums) : infinity();
    }

    // How much the `means` differ within a pair, or infinity if either is infinite.
    PORTABLE float difference(const volatile float* means, int along, Index pair) const {
        if (sampled[along] == 1) return infinity();
        const Index stride = sampled.stride(along), first = pair + quotient(pair, stride) * stride;
        return lesser(infinity(), fabsf(means[first] - means[first + stride]));
    }

    PORTABLE Index cell_along(int axis, Index number) const {
        const Index whole_pairs = quotient(tiling.pixels[axis], 2 * tiling.factors[axis]);
        return 2 * quotient((number | 1) * whole_pairs, sampled[axis]) + number % 2;
    }
};

PORTABLE float noise_deviation(float median_difference, Index cell_volume, float least) {
    const float noise = sqrtf(float(cell_volume)) * median_difference / MEDIAN_NORMAL_DIFFERENCE;
    return greater(greater(noise, least), LEAST_NOISE);
}
