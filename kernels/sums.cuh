// What ends the sums of gpu/sums.cu and of cpu/sums.cu.
#pragma once

#include "moments.cuh"
#include "reductions.cuh"
#include "solvers.cuh"

// Mirrors one of both sides' terms into `moments`.
__device__ inline void store_moment(double* moments, int channels, int term, double sum) {
    const int order = 1 + channels, terms = triangle_size(channels);
    const Entry entry = entry_of(term % terms, channels);
    double* side = moments + term / terms * order * order;
    side[entry.row * order + entry.column] = side[entry.column * order + entry.row] = sum;
}

__device__ inline void finish_moments(Partials partials, Index* scratch, double* moments, int channels) {
    select_image(2 * square(1 + channels), moments);
    partials.finish(scratch, 0, Sum(),
                    [&](int term, double sum) { store_moment(moments, channels, term, sum); });
}

__device__ inline void sum_tallies(Tally own, double* totals, double* room, Index* scratch) {
    select_image(TALLY_TERMS, totals);
    const Partials partials(room, TALLY_TERMS);
    partials.store_sum(CHANGED, own.changed);
    partials.store_sum(INSIDE, own.inside);
    partials.store_sum(HELD, own.held);
    partials.store_sum(OUTSIDE, own.outside);
    partials.store_sum(BOUNDARY, own.boundary);
    partials.store_sum(ENERGY, own.energy);
    partials.store_sum(FINGERPRINT, own.fingerprint);
    // The fingerprint wraps at 2^32. Its parts are few enough to add up exactly in a double.
    partials.finish(scratch, 0, Sum(), [&](int term, double sum) {
        totals[term] = term == FINGERPRINT ? unsigned(Index(sum)) : sum;
    });
}
