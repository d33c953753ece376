// Moments are sums over pixels of outer((1, *pixel), (1, *pixel)): a count, sums and sums of products.
#pragma once

#include "portable.cuh"

PORTABLE double moment_term(const float* pixel, Index channel_stride, int row, int column) {
    const double row_value = row ? pixel[(row - 1) * channel_stride] : 1.0f;
    const double column_value = column ? pixel[(column - 1) * channel_stride] : 1.0f;
    return row_value * column_value;
}

// Terms number the entries of the upper triangle, row by row.
PORTABLE constexpr int triangle_size(int channels) { return (1 + channels) * (2 + channels) / 2; }

PORTABLE int term_at(int row, int column, int channels) {
    return triangle_size(channels) - triangle_size(channels - row) + column - row;
}

struct Entry {
    int row, column;
};

PORTABLE Entry entry_of(int term, int channels) {
    int row = 0;
    while (term > term_at(row, channels, channels)) ++row;
    return {row, row + term - term_at(row, row, channels)};
}

// Both sides' terms, for images of so few channels that they fit in registers.
template <int CHANNELS>
struct MomentSums {
    double sums[2][triangle_size(CHANNELS)] = {};

    PORTABLE void add(const float* pixel, bool inside) {
        for (int row = 0; row <= CHANNELS; ++row) {
            for (int column = 0; column <= CHANNELS; ++column) {
                if (column < row) continue;
                const double product = moment_term(pixel, 1, row, column);
                sums[0][term_at(row, column, CHANNELS)] += inside ? product : 0;
                sums[1][term_at(row, column, CHANNELS)] += inside ? 0 : product;
            }
        }
    }
};

template <class T>
PORTABLE double average_term(const T* moments, int channels, int row, int column) {
    return double(moments[row * (1 + channels) + column]) / greater(double(moments[0]), 1.0);
}

// A channel's mean inside less its mean outside, from both sides' moments.
PORTABLE float contrast_in(const double* moments, int channels, int channel) {
    const double* outside = moments + square(1 + channels);
    return float(average_term(moments, channels, 0, 1 + channel) -
                 average_term(outside, channels, 0, 1 + channel));
}
