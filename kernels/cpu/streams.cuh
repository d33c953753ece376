// The loops of gpu/streams.cuh, in a form that the compiler vectorises.
#pragma once

#include "shape.cuh"
#include "threads.cuh"

constexpr int CHUNK = 1024;

// Calls visit(start, length) for each chunk of this block's pixels.
template <class Visit>
void for_each_chunk(Index size, Visit visit) {
    for (Index chunk : grid_share(ceiling_quotient(size, CHUNK)))
        visit(chunk * CHUNK, int(lesser(size - chunk * CHUNK, Index(CHUNK))));
}

// A null array reads as zeros.
template <class T>
const T* chunk_of(const T* array, Index start) {
    static constexpr T ZEROS[CHUNK] = {};
    return array ? array + start : ZEROS;
}

template <class Visit, class... T>
void for_each_pixel(Index size, Visit visit, const T*... arrays) {
    for_each_chunk(size, [&](Index start, int length) {
        [&](const T*... chunks) {
            for (int k = 0; k < length; ++k) visit(start + k, item(chunks, k)...);
        }(chunk_of(arrays, start)...);
    });
}

// `compute` must have no effect but its result.
template <class Result, class Compute, class... T>
void map_pixels(Index size, Result* result, Compute compute, const T*... arrays) {
    for_each_chunk(size, [&](Index start, int length) {
        [&](const T*... chunks) {
            INDEPENDENT for (int k = 0; k < length; ++k) result[start + k] =
                compute(start + k, item(chunks, k)...);
        }(chunk_of(arrays, start)...);
    });
}

// Compares a word of pixels at a time.
template <class Visit>
void for_each_difference(Index size, Visit visit, const bool* first, const bool* second) {
    using Word = unsigned long long;
    constexpr int BYTES = sizeof(Word), BITS = 8, SKIP = 4 * BYTES;
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's lowest byte must be its first pixel");
    const auto differences = [&](Index at) {
        Word one, other;
        memcpy(&one, first + at, BYTES);
        memcpy(&other, second + at, BYTES);
        return one ^ other;
    };
    for (Index group : grid_share(size / SKIP)) {
        Word any = 0;
        for (int at = 0; at < SKIP; at += BYTES) any |= differences(group * SKIP + at);
        for (Index at = group * SKIP; any && at < (group + 1) * SKIP; at += BYTES) {
            for (Word left = differences(at); left; left &= left - 1)
                visit(at + __builtin_ctzll(left) / BITS);
        }
    }
    for (Index left : grid_share(size % SKIP)) {
        if (const Index i = size - 1 - left; first[i] != second[i]) visit(i);
    }
}

// A line of pixels along the last axis.
template <int D>
struct Row {
    Pixel<D> first;

    Row(Shape<D> shape, Index start) : first(shape, start) {}

    Index width() const { return first.shape[D - 1]; }

    Pixel<D> at(Index x) const { return placed(x, x == 0, x + 1 == width()); }

    // For a pixel at neither end. That the compiler knows this is what lets a loop vectorise.
    Pixel<D> within(Index x) const { return placed(x, false, false); }

    // Calls visit(pixel, x) at least once for each pixel: the last batch overlaps the one before.
    template <class Visit>
    void for_each(Visit visit) const {
        const Index last = width() - 1;
        const bool has_batch = last > ABREAST;
        for (Index x = 0; x <= last; x += has_batch ? last : 1) visit(at(x), x);
        for (Index next = 1; has_batch && next < last; next += ABREAST) {
            const Index start = lesser(next, last - ABREAST);
            INDEPENDENT for (int k = 0; k < ABREAST; ++k) visit(within(start + k), start + k);
        }
    }

   private:
    Pixel<D> placed(Index x, bool is_first, bool is_last) const {
        Pixel<D> pixel = first;
        pixel.index += x;
        pixel.is_first[D - 1] = is_first;
        pixel.is_last[D - 1] = is_last;
        return pixel;
    }
};

template <int D, class Visit>
void for_each_row(Shape<D> shape, Visit visit) {
    for (Index row : grid_share(shape.size() / shape[D - 1])) visit(Row<D>(shape, row * shape[D - 1]));
}

template <int D, class Visit>
void for_each_point(Shape<D> shape, Visit visit) {
    for_each_row(shape, [&](Row<D> row) {
        const Point<D> first = shape.point(row.first.index);
        const Index width = row.width();
        INDEPENDENT for (Index x = 0; x < width; ++x) {
            Point<D> point = first;
            point[D - 1] = x;
            visit(row.first.index + x, point);
        }
    });
}

// A pixel may be visited twice.
template <int D, class Visit>
void for_each_stencil(Shape<D> shape, Visit visit) {
    for_each_row(shape, [&](Row<D> row) { row.for_each([&](Pixel<D> pixel, Index) { visit(pixel); }); });
}

// A batch that holds a rare pixel gets the rare work throughout, so that must be right for any pixel.
template <int D, class Test, class Usually, class Rarely>
void sift_stencils(Shape<D> shape, Test is_rare, Usually usually, Rarely rarely) {
    for_each_row(shape, [&](Row<D> row) {
        const Index last = row.width() - 1;
        const bool has_batch = last > ABREAST;
        for (Index x = 0; x <= last; x += has_batch ? last : 1)
            is_rare(row.at(x)) ? rarely(row.at(x)) : usually(row.at(x));
        for (Index next = 1; has_batch && next < last; next += ABREAST) {
            const Index start = lesser(next, last - ABREAST);
            int any = 0;
            INDEPENDENT for (int k = 0; k < ABREAST; ++k) any |= is_rare(row.within(start + k));
            if (any) {
                INDEPENDENT for (int k = 0; k < ABREAST; ++k) rarely(row.within(start + k));
            } else {
                INDEPENDENT for (int k = 0; k < ABREAST; ++k) usually(row.within(start + k));
            }
        }
    });
}

// The sum of term(k) for k below `length`, added in an order that suits vectors of any width.
template <class Term>
double sum_in_lanes(int length, Term term) {
    constexpr int LANES = 16;
    double lanes[LANES] = {};
    int done = 0;
    for (; done + LANES <= length; done += LANES) {
        for (int lane = 0; lane < LANES; ++lane) lanes[lane] += term(done + lane);
    }
    double sum = 0;
    for (; done < length; ++done) sum += term(done);
    for (double lane : lanes) sum += lane;
    return sum;
}
