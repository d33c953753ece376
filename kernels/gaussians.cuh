// A Gaussian is a row of doubles: its mean, the inverse of its covariance's Cholesky factor row by row, and
// the log of its peak density.
#pragma once

#include "moments.cuh"

constexpr double LOG_TWO_PI = 1.8378770664093453;
constexpr double LEAST_PIVOT = 1e-30;  // Keeps a singular covariance from giving NaN.

PORTABLE constexpr int gaussian_length(int channels) { return channels + channels * channels + 1; }

// Replaces the lower triangle of a symmetric matrix by its Cholesky factor.
PORTABLE void factorise(double* matrix, int n) {
    ROLLED for (int row = 0; row < n; ++row) {
        ROLLED for (int column = 0; column <= row; ++column) {
            double rest = matrix[row * n + column];
            ROLLED for (int k = 0; k < column; ++k) rest -= matrix[row * n + k] * matrix[column * n + k];
            matrix[row * n + column] =
                column < row ? rest / matrix[column * n + column] : sqrt(greater(rest, LEAST_PIVOT));
        }
    }
}

PORTABLE void invert_lower_triangle(double* matrix, int n) {
    ROLLED for (int row = 0; row < n; ++row) {
        const double reciprocal = 1 / matrix[row * n + row];
        ROLLED for (int column = 0; column < row; ++column) {
            double sum = 0;
            ROLLED for (int k = column; k < row; ++k) sum += matrix[row * n + k] * matrix[k * n + column];
            matrix[row * n + column] = -sum * reciprocal;
        }
        matrix[row * n + row] = reciprocal;
    }
}

// average(row, column) is an entry of the moments over the count. It is asked only for column <= row.
template <class Average>
PORTABLE void fit_gaussian(Average average, double* gaussian, int channels, double ridge, bool means_only) {
    double *mean = gaussian, *matrix = gaussian + channels;
    ROLLED for (int row = 0; row < channels; ++row) {
        mean[row] = average(1 + row, 0);
        ROLLED for (int column = 0; column < channels; ++column) {
            double covariance = row == column ? (means_only ? 1 : ridge) : 0;
            if (column <= row && !means_only)
                covariance += average(1 + row, 1 + column) - mean[row] * mean[column];
            matrix[row * channels + column] = covariance;
        }
    }
    factorise(matrix, channels);
    invert_lower_triangle(matrix, channels);
    double log_peak = -channels * LOG_TWO_PI / 2;
    ROLLED for (int row = 0; row < channels; ++row) log_peak += log(matrix[row * channels + row]);
    gaussian[gaussian_length(channels) - 1] = log_peak;
}

// Only the ratios of the moments matter, so they may be in fixed point.
template <class T>
PORTABLE void fit_to_moments(const T* moments, double* gaussian, int channels, double ridge,
                             bool means_only) {
    const auto average = [&](int row, int column) { return average_term(moments, channels, row, column); };
    fit_gaussian(average, gaussian, channels, ridge, means_only);
}

// One pixel of a stack.
struct Sample {
    const float* values;
    Index stride;
    int channels;

    template <class T>
    PORTABLE float log_likelihood(const T* gaussian) const {
        float squared = 0;
        for (int row = 0; row < channels; ++row) {
            const T* whitening = gaussian + channels * (1 + row);
            float whitened = 0;
            for (int column = 0; column <= row; ++column) {
                whitened += float(whitening[column]) * (values[column * stride] - float(gaussian[column]));
            }
            squared += square(whitened);
        }
        return float(gaussian[gaussian_length(channels) - 1]) - squared / 2;
    }

    template <class T>
    PORTABLE float log_ratio(const T* pair) const {
        return log_likelihood(pair + gaussian_length(channels)) - log_likelihood(pair);
    }

    // |P_in - P_out| < zeta, divided by the greater density so that nothing overflows.
    template <class T>
    PORTABLE bool is_ambiguous(const T* pair, float log_zeta) const {
        const float inside = log_likelihood(pair), outside = log_likelihood(pair + gaussian_length(channels));
        const float excess = greater(inside, outside) - log_zeta;
        return (excess < 0) | (1 - decay(fabsf(inside - outside)) < decay(greater(excess, ZERO)));
    }
};

PORTABLE double lower_log_peak(const double* pair, int channels) {
    const int length = gaussian_length(channels);
    return lesser(pair[length - 1], pair[2 * length - 1]);
}
