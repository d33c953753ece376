// Loops over every pixel. A thread takes a run of them, in one load or store where alignment allows.
// Which thread takes which pixel does not depend on alignment, so neither does any sum.
#pragma once

#include "shape.cuh"
#include "threads.cuh"

constexpr int RUN = 4;  // As in family.py.

template <class T>
struct alignas(RUN * sizeof(T)) Run {
    T values[RUN];
};

template <class T>
__device__ bool is_whole_run(const T* first, Index left) {
    return left >= RUN && reinterpret_cast<unsigned long long>(first) % sizeof(Run<T>) == 0;
}

// A null array reads as zeros.
template <class T>
__device__ Run<T> load_run(const T* array, Index start, Index size) {
    Run<T> run = {};
    if (!array) return run;
    if (is_whole_run(array + start, size - start)) return *reinterpret_cast<const Run<T>*>(array + start);
    for (int k = 0; k < RUN; ++k) {
        if (start + k < size) run.values[k] = array[start + k];
    }
    return run;
}

template <class T>
__device__ void store_run(T* array, Index start, Index size, Run<T> run) {
    if (is_whole_run(array + start, size - start)) {
        *reinterpret_cast<Run<T>*>(array + start) = run;
        return;
    }
    for (int k = 0; k < RUN; ++k) {
        if (start + k < size) array[start + k] = run.values[k];
    }
}

template <class Visit, class... T>
__device__ void visit_run(Index length, Visit visit, Run<T>... runs) {
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
        if (k < length) visit(k, runs.values[k]...);
    }
}

__device__ inline Range<Index> run_starts(Index size) {
    const Range<Index> share = grid_share(size);
    return {RUN * share.first, size, RUN * share.step};
}

// Calls visit(i, arrays[i]...) for this thread's pixels.
template <class Visit, class... T>
__device__ void for_each_pixel(Index size, Visit visit, const T*... arrays) {
    ROLLED for (Index start : run_starts(size)) {
        const auto at = [&](int k, T... values) { visit(start + k, values...); };
        visit_run(size - start, at, load_run(arrays, start, size)...);
    }
}

// Sets result[i] to compute(i, arrays[i]...) for this thread's pixels.
template <class Result, class Compute, class... T>
__device__ void map_pixels(Index size, Result* result, Compute compute, const T*... arrays) {
    ROLLED for (Index start : run_starts(size)) {
        Run<Result> run = {};
        const auto at = [&](int k, T... values) { run.values[k] = compute(start + k, values...); };
        visit_run(size - start, at, load_run(arrays, start, size)...);
        store_run(result, start, size, run);
    }
}

// Calls visit(i) for those of this thread's pixels at which two masks differ.
template <class Visit>
__device__ void for_each_difference(Index size, Visit visit, const bool* first, const bool* second) {
    ROLLED for (Index start : run_starts(size)) {
        int differing = 0;
        const auto compare = [&](int k, bool one, bool other) { differing |= (one != other) << k; };
        visit_run(size - start, compare, load_run(first, start, size), load_run(second, start, size));
        ROLLED for (int k = 0; differing >> k; ++k) {
            if (differing >> k & 1) visit(start + k);
        }
    }
}

// Calls visit(i, point) for this thread's pixels.
template <int D, class Visit>
__device__ void for_each_point(Shape<D> shape, Visit visit) {
    ROLLED for (Index i : grid_share(shape.size())) visit(i, shape.point(i));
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
