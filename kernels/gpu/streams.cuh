// Loops over every pixel. A thread takes a run of them, in one load or store where alignment allows.
// Which thread takes which pixel does not depend on alignment, so neither does any sum.
#pragma once

#include "strips.cuh"

// Calls whole(start) for this thread's runs, and single(i) for its share of the pixels that are left over.
template <int LENGTH = RUN, class Whole, class Single>
__device__ void for_each_run_and_rest(Index size, Whole whole, Single single) {
    const Index runs = size / LENGTH;
    ROLLED for (Index run : grid_share(runs)) whole(run * LENGTH);
    ROLLED for (Index left : grid_share(size - runs * LENGTH)) single(runs * LENGTH + left);
}

// Calls visit(i, arrays[i]...) for this thread's pixels. A null array reads as zeros.
template <class Visit, class... T>
__device__ void for_each_pixel(Index size, Visit visit, const T*... arrays) {
    const auto whole = [&](Index start) {
        visit_runs(RUN, [&](int k, T... values) { visit(start + k, values...); }, load_run(arrays, start)...);
    };
    for_each_run_and_rest(size, whole, [&](Index i) { visit(i, (arrays ? arrays[i] : T())...); });
}

// Sets result[i] to compute(i, arrays[i]...) for this thread's pixels.
template <class Result, class Compute, class... T>
__device__ void map_pixels(Index size, Result* result, Compute compute, const T*... arrays) {
    const auto whole = [&](Index start) {
        const auto at = [&](int k, T... values) { return compute(start + k, values...); };
        map_runs(result, start, RUN, at, load_run(arrays, start)...);
    };
    for_each_run_and_rest(size, whole,
                          [&](Index i) { result[i] = compute(i, (arrays ? arrays[i] : T())...); });
}

// So many pixels of a mask from `start` on, four to a word.
template <int LENGTH>
__device__ Vector<unsigned, LENGTH / RUN> words_of(const bool* mask, Index start) {
    Vector<unsigned, LENGTH / RUN> words;
    for (int word = 0; word < LENGTH / RUN; ++word) {
        const Run<bool> run = load_run(mask, start + word * RUN);
        memcpy(&words[word], &run, RUN);
    }
    return words;
}

// Calls visit(i) for those of this thread's pixels at which two masks differ.
template <class Visit>
__device__ void for_each_difference(Index size, Visit visit, const bool* first, const bool* second) {
    constexpr int LENGTH = 4 * RUN;
    const auto check = [&](Index i) {
        if (first[i] != second[i]) visit(i);
    };
    const auto whole = [&](Index start) {
        const auto one = words_of<LENGTH>(first, start), other = words_of<LENGTH>(second, start);
        unsigned differing = 0;
        // The product gathers the lowest bits of four bytes.
        for (int word = 0; word < LENGTH / RUN; ++word)
            differing |= (one[word] ^ other[word]) * 0x01020408u >> 24 << word * RUN;
        ROLLED for (; differing; differing &= differing - 1) visit(start + __ffs(differing) - 1);
    };
    for_each_run_and_rest<LENGTH>(size, whole, check);
}

// Calls visit(i, point) for this thread's pixels.
template <int D, class Visit>
__device__ void for_each_point(Shape<D> shape, Visit visit) {
    ROLLED for (Index i : grid_share(shape.size())) visit(i, shape.point(i));
}

// Sets each pixel of `result` to compute(its point, its value).
template <int D, class Compute>
__device__ void map_points(Shape<D> shape, float* result, Compute compute, const float* values) {
    for_each_row_run(shape, [&](RowRun<D> run) {
        const auto at = [&](int k, float value) { return compute(run.point_at(k), value); };
        map_runs(result, run.index, run.length, at, load_run(values, run.index, run.length));
    });
}

// Sets each pixel of each plane of `result` to an item of the Vector compute(pixel).
template <int D, class Compute>
__device__ void map_stencils(Shape<D> shape, float* result, Compute compute) {
    constexpr int PLANES = decltype(compute(Pixel<D>(shape, 0)))::LENGTH;
    for_each_row_run(shape, [&](RowRun<D> run) {
        if (run.length < RUN) {
            ROLLED for (int k = 0; k < run.length; ++k) {
                const auto found = compute(run.pixel(k));
                for (int plane = 0; plane < PLANES; ++plane)
                    result[plane * shape.size() + run.index + k] = found[plane];
            }
            return;
        }
        Run<float> runs[PLANES];
        for_each_in_run(RUN, [&](int k) {
            const auto found = compute(run.pixel_of_whole(k));
            for (int plane = 0; plane < PLANES; ++plane) runs[plane].values[k] = found[plane];
        });
        for (int plane = 0; plane < PLANES; ++plane)
            store_run(result, plane * shape.size() + run.index, RUN, runs[plane]);
    });
}

// Calls visit(pixel) for this thread's pixels, for work that looks at their neighbours.
template <int D, class Visit>
__device__ void for_each_stencil(Shape<D> shape, Visit visit) {
    ROLLED for (Index i : grid_share(shape.size())) visit(Pixel<D>(shape, i));
}

// Calls rarely(pixel) where it is_rare, and usually(pixel) elsewhere.
template <int D, class Test, class Usually, class Rarely>
__device__ void sift_stencils(Shape<D> shape, Test is_rare, Usually usually, Rarely rarely) {
    for_each_stencil(shape, [&](Pixel<D> pixel) { is_rare(pixel) ? rarely(pixel) : usually(pixel); });
}
