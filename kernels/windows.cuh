// Forces from statistics gathered in a window around each cell.
// A side's terms are the upper triangle of its moments, row by row, or the first row alone.
#pragma once

#include "gaussians.cuh"
#include "grids.cuh"
#include "images.cuh"

constexpr float LEAST_COUNT = 1e-6f;

// One entry of each pixel's moments.
struct Product {
    Entry entry;
    const float *rows, *columns;

    PORTABLE Product(const float* image, Index size, Entry entry)
        : entry(entry),
          rows(image + greater(entry.row - 1, 0) * size),
          columns(image + greater(entry.column - 1, 0) * size) {}

    PORTABLE float operator()(Index i) const {
        const float row = rows[i], column = columns[i];
        return (entry.row ? row : 1.0f) * (entry.column ? column : 1.0f);
    }
};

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

// A window's outside mean, and the step from there to its inside mean, as dot products with the contrast.
using Ramp = Vector<float, 2>;

PORTABLE Ramp local_ramp(Window window, const float* contrast, int channels, float shrinkage) {
    float squared_gap = 0, sum_in = 0, sum_out = 0;
    ROLLED for (int channel = 0; channel < channels; ++channel) {
        squared_gap += square(contrast[channel]);
        sum_in += contrast[channel] * window.share(0, 1 + channel);
        sum_out += contrast[channel] * window.share(1, 1 + channel);
    }
    const float gap = greater(sqrtf(squared_gap), LEAST_COUNT);
    const float share_in = window.share(0, 0), share_out = window.share(1, 0);
    // A side that is scarce in the window is taken to lie the usual gap from the other.
    const float background = (sum_in + sum_out) / gap - gap * share_in;
    const float mean_in = (sum_in / gap + shrinkage * (background + gap)) / (share_in + shrinkage);
    const float mean_out = (sum_out / gap + shrinkage * background) / (share_out + shrinkage);
    return {gap * mean_out, gap * greater(mean_in - mean_out, gap / 2)};
}

// How far a pixel lies from the window's outside mean toward its inside mean, along the contrast.
PORTABLE float progress_inward(Sample pixel, Ramp ramp, const float* contrast) {
    return (weighted_channels(pixel.values, pixel.stride, contrast, pixel.channels) - ramp[0]) / ramp[1];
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
