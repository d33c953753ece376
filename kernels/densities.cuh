// From pixels to bins, from bins to densities, and from densities to a force.
#pragma once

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

// Finds the nearest words of N pixels that lie side by side in a stack.
template <int N>
PORTABLE void find_nearest_words(const float* pixels, Index channel_stride, int channels,
                                 const float* codebook, int words, Byte* bins) {
    int nearest[N] = {};
    float least[N];
    for (int k = 0; k < N; ++k) least[k] = infinity();
    for (int word = 0; word < words; ++word, codebook += channels) {
        float squared[N] = {};
        for (int channel = 0; channel < channels; ++channel) {
            INDEPENDENT for (int k = 0; k < N; ++k)
                squared[k] += square(pixels[channel * channel_stride + k] - codebook[channel]);
        }
        INDEPENDENT for (int k = 0; k < N; ++k) {
            nearest[k] = squared[k] < least[k] ? word : nearest[k];
            least[k] = lesser(least[k], squared[k]);
        }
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

PORTABLE double dot(const double* dense, const double* strided, int stride, int count) {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += dense[i] * strided[i * stride];
    return sum;
}

PORTABLE double bell(double distance, double width) {
    return exp(-0.5 * square(distance / greater(width, TINY)));
}

// Each Gaussian's column sums to one before they are mixed, so that no mass leaves at the ends of the range.
PORTABLE void fill_kernel_column(double* column, const double* distances, int count, double width,
                                 double tail, double tail_width) {
    double core_sum = 0, tail_sum = 0;
    ROLLED for (int at = 0; at < count * count; at += count) {
        core_sum += column[at] = bell(distances[at], width);
        if (tail) tail_sum += bell(distances[at], tail_width);
    }
    ROLLED for (int at = 0; at < count * count; at += count) {
        column[at] *= (1 - tail) / core_sum;
        if (tail) column[at] += tail * bell(distances[at], tail_width) / tail_sum;
    }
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
