// Moments are sums over pixels of outer((1, *pixel), (1, *pixel)): a count, sums and sums of products.
#pragma once

#include "portable.cuh"

PORTABLE double moment_term(const float* pixel, Index channel_stride, int row, int column) {
    const double row_value = row ? pixel[(row - 1) * channel_stride] : 1.0f;
    const double column_value = column ? pixel[(column - 1) * channel_stride] : 1.0f;
    return row_value * column_value;
}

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
