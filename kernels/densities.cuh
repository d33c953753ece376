// From pixels to bins, from bins to densities, and from densities to a force.
#pragma once

#include "batches.cuh"
#include "labels.cuh"
#include "shape.cuh"

[[maybe_unused]] constexpr int MAX_BINS = 256;  // A bin's index is a byte.
constexpr int GROUPS = 4;  // Each side has pixels away from the boundary, and pixels that touch it.
constexpr double TINY = 1e-30;

enum SpeedForm { PRINTED, AREA_WEIGHTED, LOG_RATIO };  // As in protocol.py.

// A NaN is not greater than 0, and therefore lands in bin 0.
PORTABLE Byte bin_of(float value, float low, float bins_per_unit, int count) {
    return Byte(int(lesser(greater(ZERO, (value - low) * bins_per_unit), float(count - 1))));
}

// A stray index must not reach past a table.
PORTABLE int valid_bin(Byte bin, int count) { return lesser(int(bin), count - 1); }

// Finds the nearest words of N pixels that lie side by side in a stack. Half its squared length follows each
// word.
template <int N>
PORTABLE void find_nearest_words(const float* pixels, Index channel_stride, int channels,
                                 const float* codebook, int words, Byte* bins) {
    int nearest[N] = {};
    float least[N], scores[N];
    for (int k = 0; k < N; ++k) least[k] = infinity();
    for (int word = 0; word < words; ++word, codebook += channels + 1) {
        const auto term = [&](int channel, int k) {
            return pixels[channel * channel_stride + k] * codebook[channel];
        };
        const auto offer = [&](int k, float score) {
            choose(nearest[k], word, score < least[k]);
            least[k] = lesser(least[k], score);
        };
        if (channels == 3) {
            INDEPENDENT for (int k = 0; k < N; ++k)
                offer(k, codebook[3] - term(0, k) - term(1, k) - term(2, k));
            continue;
        }
        INDEPENDENT for (int k = 0; k < N; ++k) scores[k] = codebook[channels] - term(0, k);
        for (int channel = 1; channel < channels; ++channel) {
            INDEPENDENT for (int k = 0; k < N; ++k) scores[k] -= term(channel, k);
        }
        INDEPENDENT for (int k = 0; k < N; ++k) offer(k, scores[k]);
    }
    for (int k = 0; k < N; ++k) bins[k] = Byte(nearest[k]);
}

template <int D>
PORTABLE int group_of(Pixel<D> pixel, const bool* mask, const Byte* labels) {
    const bool inside = item(mask, pixel.index);
    bool touches = false;
    for (int number = 0; number < 2 * D; ++number) {
        const Index neighbour = pixel.neighbour(number);
        touches |= (item(mask, neighbour) != inside) & (labels[neighbour] != IGNORED);
    }
    return 2 * side_of(inside) + touches;
}

// Visits a pixel that changed, and each unchanged neighbour of which it is the first neighbour to have
// changed. Over all changed pixels, that is once for every pixel whose group may have changed.
template <int D, class Visit>
PORTABLE void for_each_in_charge_of(Pixel<D> changed, const bool* mask, const bool* previous, Visit visit) {
    const auto has_changed = [&](Index i) { return mask[i] != previous[i]; };
    visit(changed);
    for (int number = 0; number < 2 * D; ++number) {
        if (has_changed(changed.neighbour(number))) continue;
        const Pixel<D> other(changed.shape, changed.neighbour(number));
        bool is_first = true;
        for (int around = 0; around < 2 * D; ++around) {
            is_first &= other.neighbour(around) >= changed.index || !has_changed(other.neighbour(around));
        }
        if (is_first) visit(other);
    }
}

struct Histograms {
    const Index* totals;
    int count;

    PORTABLE double in(int side, int bin, double boundary_weight = 1) const {
        return totals[2 * side * count + bin] + boundary_weight * totals[(2 * side + 1) * count + bin];
    }
};

PORTABLE double bell(double distance, double width) {
    return decay(square(distance) * (0.5 / square(greater(width, TINY))));
}

PORTABLE double root_ratio(double p, double q, double leak, double floor) {
    return sqrt((q + leak * p + floor) / (p + leak * q + floor));
}

PORTABLE double speed(int form, double r, double overlap, double area_in, double area_out) {
    if (form == PRINTED) return ((r - overlap) / area_in - (1 / r - overlap) / area_out) / 2;
    if (form == LOG_RATIO) return 2 * log(r);
    const double a = area_in / (area_in + area_out);
    return 2 * (1 - a) * (r - overlap) - 2 * a * (1 / r - overlap) - 4 * (1 - 2 * a) * (1 - overlap);
}
