// Forces from statistics gathered in a window around each cell.
// A side's terms are the upper triangle of its moments, row by row, or the first row alone.
#pragma once

#include "gaussians.cuh"
#include "grids.cuh"

constexpr float LEAST_COUNT = 1e-6f;

template <int D>
PORTABLE float side_sum(Tiling<D> tiling, Index cell, const float* image, const bool* mask,
                        const Byte* labels, int channels, int side, int term) {
    const Entry entry = entry_of(term, channels);
    double sum = 0;
    tiling.for_each_pixel(cell, [&](Index i) {
        if (labels[i] != IGNORED && side_of(mask[i]) == side)
            sum += moment_term(image + i, tiling.pixels.size(), entry.row, entry.column);
    });
    return float(sum);
}

// One cell of a stack of sums.
struct Window {
    const float* sums;
    Index stride;
    int terms;
    float pixels;

    PORTABLE Window(const float* sums, Index stride, int terms)
        : sums(sums),
          stride(stride),
          terms(terms),
          pixels(greater(sums[0] + sums[terms * stride], LEAST_COUNT)) {}

    PORTABLE float share(int side, int term) const { return sums[(side * terms + term) * stride] / pixels; }
};

// How far a pixel lies from the window's outside mean toward its inside mean, along the contrast.
PORTABLE float progress_inward(Sample pixel, Window window, const float* contrast, float shrinkage) {
    float squared_gap = 0, sum_in = 0, sum_out = 0, value = 0;
    ROLLED for (int channel = 0; channel < pixel.channels; ++channel) {
        squared_gap += square(contrast[channel]);
        sum_in += contrast[channel] * window.share(0, 1 + channel);
        sum_out += contrast[channel] * window.share(1, 1 + channel);
        value += contrast[channel] * pixel.values[channel * pixel.stride];
    }
    const float gap = greater(sqrtf(squared_gap), LEAST_COUNT);
    const float share_in = window.share(0, 0), share_out = window.share(1, 0);
    // A side that is scarce in the window is taken to lie the usual gap from the other.
    const float background = (sum_in + sum_out) / gap - gap * share_in;
    const float mean_in = (sum_in / gap + shrinkage * (background + gap)) / (share_in + shrinkage);
    const float mean_out = (sum_out / gap + shrinkage * background) / (share_out + shrinkage);
    return (value / gap - mean_out) / greater(mean_in - mean_out, gap / 2);
}

// Fits both sides' Gaussians to the window plus `shrinkage` of the whole image's moments.
PORTABLE void fit_window(Window window, const double* moments, double* pair, int channels, double shrinkage,
                         double ridge) {
    for (int side = 0; side < 2; ++side) {
        const auto blended = [&](int row, int column) {
            return window.share(side, term_at(column, row, channels)) +
                   shrinkage * average_term(moments + side * square(1 + channels), channels, row, column);
        };
        const double weight = greater(blended(0, 0), double(LEAST_COUNT));
        const auto average = [&](int row, int column) { return blended(row, column) / weight; };
        fit_gaussian(average, pair + side * gaussian_length(channels), channels, ridge, false);
    }
}

// Where the sides have traded brightness the window has locked on to a wrong patch.
PORTABLE bool is_upright(const double* pair, const float* contrast, int channels) {
    const double* outside = pair + gaussian_length(channels);
    float agreement = 0;
    ROLLED for (int channel = 0; channel < channels; ++channel) {
        agreement += (float(pair[channel]) - float(outside[channel])) * contrast[channel];
    }
    return agreement > 0;
}
