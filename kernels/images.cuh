// Intensity ranges and linear filters.
#pragma once

#include "labels.cuh"
#include "shape.cuh"

// The greatest value of sign * channel that this pixel and two of its neighbours all reach.
template <int D, class Real>
PORTABLE Real supported_value(Pixel<D> pixel, const Real* channel, const Byte* labels, Real sign) {
    Real greatest = -infinity(), second = -infinity();
    if (labels[pixel.index] == IGNORED) return second;
    for (int number = 0; number < 2 * D; ++number) {
        const Index neighbour = pixel.neighbour(number);
        if (neighbour == pixel.index || labels[neighbour] == IGNORED) continue;
        const Real value = sign * channel[neighbour];
        second = greater(second, lesser(greatest, value));
        greatest = greater(greatest, value);
    }
    return lesser(sign * channel[pixel.index], second);
}

// Whether a pixel and two around it lie beyond one end of a range, were the image to have no borders.
template <int D, class Real>
PORTABLE bool has_company_beyond(const Real* pixel, Shape<D> shape, Real low, Real high) {
    int below = 0, above = 0;
    for (int axis = 0; axis < D; ++axis) {
        const Real before = pixel[-shape.stride(axis)], after = pixel[shape.stride(axis)];
        below += (before < low) + (after < low);
        above += (before > high) + (after > high);
    }
    return ((*pixel < low) & (below > 1)) | ((*pixel > high) & (above > 1));
}

template <class Real>
PORTABLE bool is_finite(Real value) {
    return (value > -infinity()) & (value < infinity());
}

// Maps low..high to 0..1. In double, so that a large offset costs no precision.
struct UnitScale {
    double low, high, gain;

    PORTABLE UnitScale(double low, double high)
        : low(low), high(high), gain(high > low ? 1 / (high - low) : 0) {}

    PORTABLE float operator()(double value) const { return float((clamp(value, low, high) - low) * gain); }
};

template <class Real>
PORTABLE float weighted_channels(const Real* pixel, Index channel_stride, const float* weights,
                                 int channels) {
    float sum = 0;
    for (int channel = 0; channel < channels; ++channel)
        sum += weights[channel] * float(pixel[channel * channel_stride]);
    return sum;
}

// Continues a line as d c b a | a b c d | d c b a.
PORTABLE Index mirrored(Index position, Index length) {
    if (position < 0) position = -1 - position;
    if (position < length) return position;
    position %= 2 * length;
    return position < length ? position : 2 * length - 1 - position;
}

// Box means for positions first to stop of one line. The running sum is a double so that it does not drift.
template <class Sum = double, class Value>
PORTABLE void slide_box(const Value* line, Value* means, Lines lines, Index first, Index stop, Index radius) {
    const double weight = 1.0 / double(2 * radius + 1);
    Sum sum = {};
    for (Index at = greater(first - radius, Index(0)); at < lesser(first + radius, lines.length); ++at) {
        sum += line[at * lines.inner];
    }
    for (Index at = first; at < stop; ++at) {
        if (at + radius < lines.length) sum += line[(at + radius) * lines.inner];
        means[at * lines.inner] = Value(sum * weight);
        if (at >= radius) sum -= line[(at - radius) * lines.inner];
    }
}
