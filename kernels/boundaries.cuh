// Where a mask's boundary runs between the pixels.
#pragma once

#include "labels.cuh"

// As in protocol/windows.py.
constexpr float LEAST_LEVEL = 0.005f, IMAGE_BESIDE = 0.2f;

// The cover of a pixel whose whole box is inside.
template <int D>
constexpr Byte FULL_COVER = 1 << 2 * D;

// The mask in a pixel's box, weighed by (1, 2, 1) along each axis.
template <int AXIS = 0, int D>
PORTABLE Byte cover_of(Pixel<D> pixel, const bool* mask, Index offset = 0) {
    if constexpr (AXIS == D) {
        return item(mask, pixel.index + offset);
    } else {
        const auto at = [&](Index i) { return cover_of<AXIS + 1>(pixel, mask, offset + i - pixel.index); };
        return at(pixel.previous(AXIS)) + 2 * at(pixel.index) + at(pixel.next(AXIS));
    }
}

template <int D>
PORTABLE bool is_rim(Byte cover) {
    return Byte(cover - 1) < FULL_COVER<D> - 1;
}

// `Backend.blur` at one pixel. Without labels, none is ignored.
template <int D, class T>
PORTABLE float blurred_at(Pixel<D> pixel, const T* values, const Byte* labels, float beside) {
    const float own = values[pixel.index];
    float change = 0;
    pixel.for_each_around([&](Index i, Point<D> offset) {
        float weight = 1;
        for (int axis = 0; axis < D; ++axis) weight *= offset[axis] ? beside : 1 - 2 * beside;
        if (!labels || labels[i] != IGNORED) change += weight * (values[i] - own);
    });
    return own + change;
}

// The two sides' means around one cell, from its `side_sums` of order 1.
struct Sides {
    const float* sums;
    Index cells;
    int channels;

    PORTABLE float count(int side) const { return sums[side * (1 + channels) * cells]; }
    PORTABLE bool has_both() const { return lesser(count(0), count(1)) > 1e-3f; }

    PORTABLE float mean(int side, int channel) const {
        return sums[(side * (1 + channels) + 1 + channel) * cells] / greater(count(side), 1e-6f);
    }

    PORTABLE float step(int channel) const { return mean(0, channel) - mean(1, channel); }
    PORTABLE float middle(int channel) const { return (mean(0, channel) + mean(1, channel)) / 2; }
};

// The mask's `level`, moved toward the image's as far as the step across the rim stands above the noise.
template <int D>
PORTABLE float level_in_image(Pixel<D> pixel, float level, const float* image, const Byte* labels, Sides rim,
                              Sides core, float squared_noise) {
    if (labels[pixel.index] == IGNORED || !rim.has_both()) return level;
    float squared = 1e-12f, contrast = 1e-12f, below_middle = 0, to_halfway = 0;
    ROLLED for (int channel = 0; channel < rim.channels; ++channel, image += pixel.shape.size()) {
        const float step = rim.step(channel), middle = rim.middle(channel);
        squared += square(step);
        contrast += square(core.step(channel));
        below_middle += (middle - blurred_at(pixel, image, labels, IMAGE_BESIDE)) * step;
        to_halfway += (core.middle(channel) - middle) * step;
    }
    const float sharpness = core.has_both() ? lesser(2 * sqrtf(squared / contrast), 1.0f) : 0.0f;
    const float seen = (below_middle + sharpness * to_halfway) / (2 * squared);
    return level + squared / (squared + squared_noise + 1e-6f) * (seen - level);
}
