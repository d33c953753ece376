#include "images.cuh"
#include "reductions.cuh"

// Both ends are found as maxima: term 2 c is that of minus channel c, and term 2 c + 1 that of the channel.
template <int D, class Real>
__global__ void partial_extremes(const Real* raw, const Byte* labels, double* partials, Shape<D> shape,
                                 int channels) {
    const Index size = shape.size();
    select_image(channels * size, raw);
    select_image(size, labels);
    select_image(2 * channels * gridDim.x, partials);
    for (int term = 0; term < 2 * channels; ++term) {
        const Real* channel = raw + term / 2 * size;
        const Real sign = term % 2 ? 1 : -1;
        Real most = -infinity();
        for (Index i : grid_share(size)) {
            most = greater(most, supported_value(Pixel<D>(shape, i), channel, labels, sign));
        }
        store_partial(partials, term, most, Maximum());
    }
}

__global__ void finish_extremes(const double* partials, double* extremes, int terms, int blocks) {
    select_image(terms * blocks, partials);
    select_image(terms, extremes);
    for (int term : jobs_of_block(terms)) {
        const double most = combine_partials(partials, term, blocks, -infinity(), Maximum());
        if (threadIdx.x == 0) extremes[term] = term % 2 ? most : -most;
    }
}

// `bounds` holds each channel's low end, then each channel's high end.
template <class Real>
__global__ void rescale(const Real* raw, const Byte* labels, const double* bounds, float* scaled, Index size,
                        int channels) {
    select_image(channels * size, raw, scaled);
    select_image(size, labels);
    select_image(2 * channels, bounds);
    for (Index i : grid_share(size)) {
        for (int channel = 0; channel < channels; ++channel) {
            const Index at = channel * size + i;
            scaled[at] =
                labels[i] == IGNORED ? 0.0f : rescaled(raw[at], bounds[channel], bounds[channels + channel]);
        }
    }
}

__global__ void mix(const float* stack, const float* matrix, const float* offset, float* mixed, Index size,
                    int rows, int channels) {
    select_image(channels * size, stack);
    select_image(rows * channels, matrix);
    select_image(rows, offset);
    select_image(rows * size, mixed);
    for (Index i : grid_share(size)) {
        for (int row = 0; row < rows; ++row) {
            mixed[row * size + i] =
                weighted_channels(stack + i, size, matrix + row * channels, channels) + offset[row];
        }
    }
}

__global__ void correlate(const float* stack, const float* taps, float* filtered, Lines lines,
                          int tap_count) {
    select_image(lines.size(), stack, filtered);
    select_image(tap_count, taps);
    for (Index i : grid_share(lines.size())) filtered[i] = correlated(stack, lines, i, taps, tap_count);
}

// Each thread slides the box along one segment of one line.
__global__ void box_pass(const float* stack, float* means, Lines lines, Index radius, Index segment) {
    select_image(lines.size(), stack, means);
    for (Index job : grid_share(lines.count() * ceiling_quotient(lines.length, segment))) {
        const Index start = lines.start(job % lines.count()), first = job / lines.count() * segment;
        slide_box(stack + start, means + start, lines, first, lesser(first + segment, lines.length), radius);
    }
}
