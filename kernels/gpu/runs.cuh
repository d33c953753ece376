// A few pixels side by side, which a thread loads or stores at once where their address allows.
#pragma once

#include "portable.cuh"

constexpr int RUN = 4;  // As in family.py.

template <class T>
struct alignas(RUN * sizeof(T)) Run {
    T values[RUN];
};

template <class T>
__device__ bool is_whole_run(const T* first, int length) {
    return length == RUN && reinterpret_cast<unsigned long long>(first) % sizeof(Run<T>) == 0;
}

// Calls visit(k) for each k below `length`. Unrolled, so that runs stay in registers.
template <class Visit>
__device__ void for_each_in_run(int length, Visit visit) {
#pragma unroll
    for (int k = 0; k < RUN; ++k) {
        if (k < length) visit(k);
    }
}

// A null array reads as zeros.
template <class T>
__device__ Run<T> load_run(const T* array, Index start, int length = RUN) {
    Run<T> run = {};
    if (!array) return run;
    if (is_whole_run(array + start, length)) return *reinterpret_cast<const Run<T>*>(array + start);
    for_each_in_run(length, [&](int k) { run.values[k] = array[start + k]; });
    return run;
}

template <class T>
__device__ void store_run(T* array, Index start, int length, Run<T> run) {
    if (is_whole_run(array + start, length)) {
        *reinterpret_cast<Run<T>*>(array + start) = run;
    } else {
        for_each_in_run(length, [&](int k) { array[start + k] = run.values[k]; });
    }
}

// Calls visit(k, the runs' items).
template <class Visit, class... T>
__device__ void visit_runs(int length, Visit visit, Run<T>... runs) {
    for_each_in_run(length, [&](int k) { visit(k, runs.values[k]...); });
}

// Stores compute(k, the runs' items) from result[start] on.
template <class Result, class Compute, class... T>
__device__ void map_runs(Result* result, Index start, int length, Compute compute, Run<T>... runs) {
    Run<Result> mapped = {};
    for_each_in_run(length, [&](int k) { mapped.values[k] = compute(k, runs.values[k]...); });
    store_run(result, start, length, mapped);
}
