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

    PORTABLE Point<D> cell_at(Point<D> point) const {
        for (int axis = 0; axis < D; ++axis) point[axis] = quotient(point[axis], factors[axis]);
        return point;
    }

    PORTABLE Index cell_of(Index pixel) const { return cells.index(cell_at(pixels.point(pixel))); }

    // Calls visit(first pixel, length) for each of a cell's rows.
    template <class Visit>
    PORTABLE void for_each_row(Index cell, Visit visit) const {
        Point<D> corner = cells.point(cell);
        Shape<D> extent;
        for (int axis = 0; axis < D; ++axis) {
            corner[axis] *= factors[axis];
            extent[axis] = lesser(factors[axis], pixels[axis] - corner[axis]);
        }
        ROLLED for (Index plane = 0; plane < (D == 3 ? extent[0] : 1); ++plane) {
            const Index start = pixels.index(corner) + plane * pixels.stride(0);
            ROLLED for (Index row = 0; row < extent[D - 2]; ++row)
                visit(start + row * pixels[D - 1], extent[D - 1]);
        }
    }

    template <class Visit>
    PORTABLE void for_each_pixel(Index cell, Visit visit) const {
        for_each_row(cell, [&](Index start, Index length) {
            for (Index column = 0; column < length; ++column) visit(start + column);
        });
    }

    // The sum of the Vector terms_at(pixel) over a cell.
    template <class TermsAt>
    PORTABLE auto sum(Index cell, TermsAt terms_at) const {
        decltype(terms_at(cell)) sums = {};
        for_each_pixel(cell, [&](Index i) { sums = sums + terms_at(i); });
        return sums;
    }
};

// A sum of values, and the number of pixels in it.
using MeanTerms = Vector<float, 2>;

PORTABLE MeanTerms mean_terms(float value, Byte label) {
    return {label == IGNORED ? 0.0f : value, label == IGNORED ? 0.0f : 1.0f};
}

// 0 if there is no pixel.
PORTABLE float mean_of(MeanTerms sums) { return sums[0] / greater(sums[1], ONE); }

// A bit for each label that occurs. Adding sets unites them.
enum LabelSet : Byte {};

PORTABLE void operator+=(LabelSet& set, LabelSet more) { set = LabelSet(set | more); }

PORTABLE LabelSet set_of(Byte label) {
    return LabelSet((label == FREE) << FREE | (label == OBJECT) << OBJECT |
                    (label == BACKGROUND) << BACKGROUND);
}

PORTABLE Byte pooled_label(LabelSet set) {
    const Byte bound = set & (1 << OBJECT | 1 << BACKGROUND), unbound = set ? FREE : IGNORED;
    return bound == 1 << OBJECT ? Byte(OBJECT) : bound == 1 << BACKGROUND ? Byte(BACKGROUND) : unbound;
}

// Whether a face exists, and neither of its pixels is ignored. One comparison of bytes is what vectorises.
PORTABLE bool is_open(bool exists, Byte one, Byte other) {
    return greater(one, other) < Byte(exists * IGNORED);
}

template <int D>
PORTABLE bool has_open_face(Pixel<D> pixel, int axis, const Byte* labels) {
    return is_open(pixel.has_next(axis), labels[pixel.index], labels[pixel.next(axis)]);
}

// What a boundary costs at each face, as in protocol.py. `shares` may be null.
template <int D>
struct Faces {
    PerAxis<D> weights;
    const float* shares;
    const Byte* labels;

    PORTABLE float after(Pixel<D> pixel, int axis) const {
        const float weight = weight_of(pixel.face_after(axis), axis);
        return has_open_face(pixel, axis, labels) ? weight : 0.0f;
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

    PORTABLE float of_bin(Byte bin) const { return values[lesser(int(bin), int(entries) - 1)]; }
    PORTABLE float operator()(Index i) const { return bins ? of_bin(bins[i]) : values[i]; }

    // Calls run(force_at), so that a loop within need not ask at each pixel which kind of force this is.
    template <class Run>
    PORTABLE void resolve(Run run) const {
#ifdef NATIVE_BACKEND
        if (bins) return run([&](Index i) { return of_bin(bins[i]); });
        run([&](Index i) { return values[i]; });
#else
        run(*this);  // Asking costs a GPU less than compiling the loop twice.
#endif
    }
};

// The squared distance between two pixels' values.
PORTABLE float squared_step(const float* image, Index size, int channels, Index from, Index to) {
    float sum = 0;
    ROLLED for (int channel = 0; channel < channels; ++channel, image += size) sum +=
        square(image[to] - image[from]);
    return sum;
}
