#include "reductions.cuh"
#include "solvers.cuh"
#include "streams.cuh"

__global__ void sign_step(const float* force, const bool* mask, const Byte* labels, bool* moved, Index size) {
    select_image(size, force, mask, labels, moved);
    const auto side = [](Index, float pull, bool inside, Byte label) {
        return side_by_sign(pull, inside, label);
    };
    map_pixels(size, moved, side, force, mask, labels);
}

__global__ void relax(const bool* mask, float* u, float* dual, Index size, int axes) {
    select_image(size, mask, u);
    select_image(axes * size, dual);
    map_pixels(size, u, [](Index, bool inside) { return float(inside); }, mask);
    map_pixels(axes * size, dual, [](Index) { return 0.0f; });
}

template <int D>
__global__ void tally(const bool* mask, const bool* previous, const float* force, const float* shares,
                      const Byte* labels, double* totals, double* room, Index* scratch, Shape<D> shape,
                      PerAxis<D> weights) {
    select_image(shape.size(), mask, previous, force, labels);
    select_image(D * shape.size(), shares);
    select_image(TALLY_TERMS, totals);
    Tally own;
    const auto add = [&](Index i, bool inside, bool was_inside, float cost, Byte label) {
        own.add_pixel(i, inside, was_inside, cost, label);
        own.add_faces(shape, i, mask, Faces<D>{weights, shares, labels});
    };
    for_each_pixel(shape.size(), add, mask, previous, force, labels);

    const Partials partials(room, TALLY_TERMS);
    partials.store_sum(CHANGED, own.changed);
    partials.store_sum(INSIDE, own.inside);
    partials.store_sum(OUTSIDE, own.outside);
    partials.store_sum(BOUNDARY, own.boundary);
    partials.store_sum(ENERGY, own.energy);
    partials.store_sum(FINGERPRINT, own.fingerprint);
    // The fingerprint wraps at 2^32. Its parts are few enough to add up exactly in a double.
    partials.finish(scratch, 0, Sum(), [&](int term, double sum) {
        totals[term] = term == FINGERPRINT ? unsigned(Index(sum)) : sum;
    });
}
