#include "images.cuh"
#include "reductions.cuh"
#include "streams.cuh"

template <class Real>
__global__ void ignore_non_finite(const Real* raw, Byte* labels, double* usable, double* room, Index* scratch,
                                  Index size, int channels) {
    select_image(channels * size, raw);
    select_image(size, labels);
    select_image(1, usable);
    const auto check = [](Index, Real value, Byte label) { return is_finite(value) ? label : Byte(IGNORED); };
    ROLLED for (int channel = 0; channel < channels; ++channel) {
        map_pixels(size, labels, check, raw + channel * size, labels);
    }
    int count = 0;  // A thread's share is a small one.
    for_each_pixel(size, [&](Index, Byte label) { count += label != IGNORED; }, labels);
    sum_over_grid(count, usable, room, scratch);
}

template <int D, class Real>
__global__ void gather(const Real* raw, const Byte* labels, const Index* positions, double* gathered,
                       Shape<D> shape, int channels, Index count) {
    select_image(channels * shape.size(), raw);
    select_image(shape.size(), labels);
    select_image(count, positions);
    select_image((1 + D) * channels * count, gathered);
    for (Index sample : grid_share(count)) {
        const Pixel<D> pixel(shape, positions[sample]);
        const auto take = [&](int row, Index i, bool exists) {
            ROLLED for (int channel = 0; channel < channels; ++channel) {
                gathered[(row * channels + channel) * count + sample] =
                    exists && labels[i] != IGNORED ? double(raw[channel * shape.size() + i]) : nan("");
            }
        };
        take(0, pixel.index, true);
        for (int axis = 0; axis < D; ++axis) take(1 + axis, pixel.next(axis), pixel.has_next(axis));
    }
}

// Both ends are found as maxima: term 2 c is that of minus channel c, and term 2 c + 1 that of the channel.
template <int D, class Real>
__global__ void supported_extremes(const Real* raw, const Byte* labels, double* extremes, double* room,
                                   Index* scratch, Shape<D> shape, int channels) {
    select_image(channels * shape.size(), raw);
    select_image(shape.size(), labels);
    select_image(2 * channels, extremes);
    const Partials partials(room, 2 * channels);
    ROLLED for (int channel = 0; channel < channels; ++channel, raw += shape.size()) {
        Real depth = -infinity(), height = -infinity();
        // Only a pixel that could beat the best so far has its neighbours looked at.
        const auto raise = [&](Real& best, Real sign, Index i, Real value) {
            if (sign * value > best)
                best = greater(best, supported_value(Pixel<D>(shape, i), raw, labels, sign));
        };
        const Index size = shape.size(), reach = shape.stride(0);
        const auto visit = [&](Index group) {
            const Index first = group * ABREAST;
            int could = first < reach || first + ABREAST + reach > size;
            if (!could) {
                INDEPENDENT for (int k = 0; k < ABREAST; ++k) could |=
                    has_company_beyond(raw + first + k, shape, -depth, height);
            }
            for (Index i = first; could && i < lesser(first + ABREAST, size); ++i) {
                raise(depth, -1, i, raw[i]);
                raise(height, 1, i, raw[i]);
            }
        };
        // Threads pool their best now and then. Else one of each warp would beat its own at every turn.
        Range<Index> groups = grid_share(ceiling_quotient(size, ABREAST));
        ROLLED for (Index turns = 1; __syncthreads_or(groups != groups.stop); turns *= 8) {
            ROLLED for (Index turn = 0; turn < turns && groups != groups.stop; ++turn, ++groups)
                visit(*groups);
            depth = block_reduce(depth, Maximum());
            height = block_reduce(height, Maximum());
        }
        partials.store(2 * channel, depth);
        partials.store(2 * channel + 1, height);
    }
    partials.finish(scratch, -infinity(), Maximum(),
                    [&](int term, double most) { extremes[term] = term % 2 ? most : -most; });
}

// With `ranges`, each channel is first scaled from its two ends to 0..1, and ignored pixels to 0.
template <class Real>
__global__ void mix(const Real* stack, const Byte* labels, const double* ranges, const float* weights,
                    float* mixed, Index size, int rows, int channels) {
    select_image(channels * size, stack);
    select_image(size, labels);
    select_image(2 * channels, ranges);
    select_image(rows * (channels + 1), weights);
    select_image(rows * size, mixed);
    ROLLED for (int row = 0; row < rows; ++row, weights += channels + 1, mixed += size) {
        const float offset = weights[channels];
        if (!ranges) {
            // Grey, colour, and the histograms of blocks.py.
            specialise<1, 3, 16>(channels, [&](int count) {
                map_pixels(size, mixed, [&](Index i) {
                    return weighted_channels(stack + i, size, weights, count) + offset;
                });
            });
            continue;
        }
        // Scaling is dear and most rows have one weight, so each channel that counts is a pass of its own.
        const float* sums = nullptr;
        ROLLED for (int channel = 0; channel < channels; ++channel) {
            const float weight = weights[channel], start = sums ? 0.0f : offset;
            if (weight == 0 && (sums || channel + 1 < channels)) continue;
            const UnitScale scale(ranges[2 * channel], ranges[2 * channel + 1]);
            const auto add = [&](Index, Real given, Byte label, float sum) {
                const float share = scale(given);
                return weight * (label == IGNORED ? 0.0f : share) + start + sum;
            };
            map_pixels(size, mixed, add, stack + channel * size, labels, sums);
            sums = mixed;
        }
    }
}

__global__ void correlate(const float* stack, const float* taps, float* filtered, Lines lines,
                          int tap_count) {
    select_image(lines.size(), stack, filtered);
    select_image(tap_count, taps);
    const bool is_along_rows = lines.inner == 1;
    const Index width = is_along_rows ? lines.length : lines.inner,
                per_row = ceiling_quotient(width, ABREAST);
    for (Index group : grid_share(quotient(lines.size(), width) * per_row)) {
        const Index row = quotient(group, per_row), x = (group - row * per_row) * ABREAST;
        const Index position = is_along_rows ? x : row - quotient(row, lines.length) * lines.length;
        const Index first = row * width + x, start = position - tap_count / 2;
        const float* line = stack + first - position * lines.inner;
        const bool is_clear =
            start >= 0 && start + tap_count + (is_along_rows ? ABREAST - 1 : 0) <= lines.length;
        specialise<ABREAST>(int(lesser(width - x, Index(ABREAST))), [&](int count) {
            float sums[ABREAST] = {};
            const auto add = [&](int tap, const float* values) {
                const float weight = taps[tap];
                for (int k = 0; k < count; ++k) sums[k] += weight * values[k];
            };
            if (is_clear) {
                ROLLED for (int tap = 0; tap < tap_count; ++tap) add(tap, line + (start + tap) * lines.inner);
            } else if (!is_along_rows) {
                ROLLED for (int tap = 0; tap < tap_count; ++tap)
                    add(tap, line + mirrored(start + tap, lines.length) * lines.inner);
            } else {
                ROLLED for (int done = 0; done < tap_count; done += ABREAST) {
                    const int next = lesser(tap_count - done, ABREAST);
                    float padded[2 * ABREAST - 1];
                    for (int k = 0; k < count + next - 1; ++k)
                        padded[k] = line[mirrored(start + done + k, width)];
                    for (int tap = 0; tap < next; ++tap) add(done + tap, padded + tap);
                }
            }
            for (int k = 0; k < count; ++k) filtered[first + k] = sums[k];
        });
    }
}
