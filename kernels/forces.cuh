// The scale and bias of a force.
#pragma once

#include "grids.cuh"
#include "moments.cuh"

constexpr Index SCATTERING_PRIME = 2654435761;
constexpr float MEDIAN_NORMAL_DIFFERENCE = 0.954f;  // median |a - b| of two standard normal variables
constexpr float LEAST_NOISE = 1e-20f;

// How much the mean force differs between two cells, or infinity unless both are more than half full.
// With the gap closed, the boundary does not count as noise.
template <int D>
PORTABLE float cell_difference(Tiling<D> tiling, Index cell, Index other, const float* force,
                               const bool* mask, const Byte* labels, float gap) {
    const auto levelled = [&](Index i) { return mask[i] ? force[i] + gap : force[i]; };
    const CellMean here = cell_mean(tiling, cell, labels, levelled),
                   there = cell_mean(tiling, other, labels, levelled);
    const bool is_usable = 2 * lesser(here.pixels, there.pixels) > tiling.factors.size();
    return is_usable ? fabsf(here.value - there.value) : infinity();
}

PORTABLE float noise_deviation(float median_difference, Index cell_volume, float least) {
    const float noise = sqrtf(float(cell_volume)) * median_difference / MEDIAN_NORMAL_DIFFERENCE;
    return greater(greater(noise, least), LEAST_NOISE);
}

PORTABLE float biased(float force, float prior, bool inside, float inertia) {
    return force + (inside ? -inertia : inertia) + prior;
}
