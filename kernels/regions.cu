// Choosing among more than two regions.
#include "labels.cuh"
#include "streams.cuh"

__global__ void cheapest(const float* costs, Byte* regions, Index size, int count) {
    select_image(count * size, costs);
    select_image(size, regions);
    for (Index i : grid_share(size)) {
        int best = 0;
        float least = costs[i];
        for (int region = 1; region < count; ++region) {
            const float cost = costs[region * size + i];
            best = cost < least ? region : best;
            least = lesser(least, cost);
        }
        regions[i] = best;
    }
}

template <int D>
__global__ void expansion(const float* costs, const Byte* regions, const Byte* labels, float* force,
                          float* shares, Byte* bound, bool* held, Shape<D> shape, PerAxis<D> weights,
                          int count, int region) {
    const Index size = shape.size();
    select_image(count * size, costs);
    select_image(size, regions, labels, force, bound, held);
    select_image(D * size, shares);
    const float* offered = costs + clamp(region, 0, count - 1) * size;
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        const Index i = pixel.index;
        const Byte own = regions[i], label = labels[i];
        const bool is_held = (own == region) & (label != IGNORED),
                   is_other = (own != region) & (label != IGNORED);
        float pull = 0;
        UNROLLED for (int axis = 0; axis < D; ++axis) {
            const auto half_if_paid = [&](Index next) {
                const Byte other = regions[next];
                return is_other & (other != own) & (other != region) & (labels[next] != IGNORED) ? 0.5f
                                                                                                 : 0.0f;
            };
            const float after = half_if_paid(pixel.next(axis));
            shares[pixel.face_after(axis)] = 1 - after;
            pull += weights[axis] * (after + half_if_paid(pixel.previous(axis)));
        }
        force[i] = offered[i] - costs[lesser(int(own), count - 1) * size + i] - pull;
        bound[i] = is_held ? Byte(OBJECT) : label;
        held[i] = is_held;
    });
}
