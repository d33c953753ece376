// Moving between pixels and cells, and the faces between them.
#pragma once

#include "labels.cuh"
#include "shape.cuh"

// An image cut into cells of `factors` pixels. The last cell along each axis may be smaller.
template <int D>
struct Tiling {
    Shape<D> pixels, factors, cells;

    PORTABLE Tiling(Shape<D> pixels, Shape<D> factors) : pixels(pixels), factors(factors) {
        for (int axis = 0; axis < D; ++axis) cells[axis] = ceiling_quotient(pixels[axis], factors[axis]);
    }

    PORTABLE Index cell_of(Index pixel) const {
        Point<D> point = pixels.point(pixel);
        for (int axis = 0; axis < D; ++axis) point[axis] = quotient(point[axis], factors[axis]);
        return cells.index(point);
    }

    template <class Visit>
    PORTABLE void for_each_pixel(Index cell, Visit visit) const {
        Point<D> corner = cells.point(cell);
        Shape<D> extent;
        for (int axis = 0; axis < D; ++axis) {
            corner[axis] *= factors[axis];
            extent[axis] = lesser(factors[axis], pixels[axis] - corner[axis]);
        }
        ROLLED for (Index row = 0; row < extent.size(); row += extent[D - 1]) {
            const Index start = pixels.index(corner) + pixels.index(extent.point(row));
            for (Index column = 0; column < extent[D - 1]; ++column) visit(start + column);
        }
    }
};

struct CellMean {
    float value;  // 0 if there is no pixel
    Index pixels;
};

// The mean of value_at(pixel) over a cell's pixels that are not ignored.
template <int D, class ValueAt>
PORTABLE CellMean cell_mean(Tiling<D> tiling, Index cell, const Byte* labels, ValueAt value_at) {
    float sum = 0;
    Index pixels = 0;
    tiling.for_each_pixel(cell, [&](Index i) {
        if (labels[i] == IGNORED) return;
        sum += value_at(i);
        ++pixels;
    });
    return {sum / float(greater(pixels, Index(1))), pixels};
}

template <int D>
PORTABLE Byte pooled_label(Tiling<D> tiling, Index cell, const Byte* labels) {
    bool has_free = false, has_object = false, has_background = false;
    tiling.for_each_pixel(cell, [&](Index i) {
        has_free |= labels[i] == FREE;
        has_object |= labels[i] == OBJECT;
        has_background |= labels[i] == BACKGROUND;
    });
    if (has_object != has_background) return has_object ? OBJECT : BACKGROUND;
    return has_free || has_object ? FREE : IGNORED;
}

// Whether there is a next pixel, and neither it nor this one is ignored.
template <int D>
PORTABLE bool has_open_face(Pixel<D> pixel, int axis, const Byte* labels) {
    return pixel.has_next(axis) && labels[pixel.index] != IGNORED && labels[pixel.next(axis)] != IGNORED;
}

// What a boundary costs at each face, as in protocol.py. `shares` may be null.
template <int D>
struct Faces {
    PerAxis<D> weights;
    const float* shares;
    const Byte* labels;

    PORTABLE float after(Pixel<D> pixel, int axis) const {
        return has_open_face(pixel, axis, labels) ? weight_of(pixel.face_after(axis), axis) : 0.0f;
    }

    PORTABLE float before(Pixel<D> pixel, int axis) const {
        const bool is_open = pixel.has_previous(axis) && labels[pixel.index] != IGNORED &&
                             labels[pixel.previous(axis)] != IGNORED;
        return is_open ? weight_of(pixel.face_before(axis), axis) : 0.0f;
    }

    PORTABLE float weight_of(Index face, int axis) const {
        return shares ? weights[axis] * shares[face] : weights[axis];
    }
};

// A force is one value for each pixel or, if there are `bins`, a table of one for each bin.
struct Force {
    const float* values;
    const Byte* bins;
    Index entries;

    PORTABLE float of_bin(Byte bin) const { return values[lesser(Index(bin), entries - 1)]; }
    PORTABLE float operator()(Index i) const { return bins ? of_bin(bins[i]) : values[i]; }
};

// The squared distance between two pixels' values.
PORTABLE float squared_step(const float* image, Index size, int channels, Index from, Index to) {
    float sum = 0;
    for (int channel = 0; channel < channels; ++channel, image += size)
        sum += square(image[to] - image[from]);
    return sum;
}
