#include "distances.cuh"
#include "level_sets.cuh"
#include "streams.cuh"

__global__ void heaviside(const float* phi, float* step, Index size, float epsilon) {
    select_image(size, phi, step);
    map_pixels(size, step, [&](Index, float level) { return smoothed_step(level, epsilon); }, phi);
}

__global__ void delta(const float* phi, float* spike, Index size, float epsilon) {
    select_image(size, phi, spike);
    map_pixels(size, spike, [&](Index, float level) { return smoothed_delta(level, epsilon); }, phi);
}

template <int D>
__global__ void curvature(const float* phi, const float* faces, float* result, Shape<D> shape,
                          PerAxis<D> spacing) {
    select_image(shape.size(), phi, result);
    select_image(D * shape.size(), faces);
    for_each_stencil(shape,
                     [&](Pixel<D> pixel) { result[pixel.index] = curvature_at(pixel, phi, faces, spacing); });
}

template <int D>
__global__ void level_set_step(const float* phi, const float* force, const float* faces, const Byte* labels,
                               float* moved, Shape<D> shape, PerAxis<D> spacing, float dt, float epsilon,
                               float force_limit, float curvature_limit) {
    select_image(shape.size(), phi, force, labels, moved);
    select_image(D * shape.size(), faces);
    const Flow flow = {dt, epsilon, force_limit, curvature_limit};
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        const Index i = pixel.index;
        moved[i] = flowed(pixel, phi, force[i], faces, labels[i], spacing, flow);
    });
}

template <int D>
__global__ void measure_front(const float* phi, float* distance, bool* front, Shape<D> shape,
                              PerAxis<D> spacing, float limit) {
    select_image(shape.size(), phi, distance, front);
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        const Index i = pixel.index;
        const FrontDistance found = front_distance(pixel, phi, spacing);
        const float magnitude = found.is_at_front ? lesser(found.distance, limit) : limit;
        distance[i] = phi[i] < 0 ? -magnitude : magnitude;
        front[i] = found.is_at_front;
    });
}

template <int D>
__global__ void sweep_from_front(const float* distance, const bool* front, float* swept, Shape<D> shape,
                                 PerAxis<D> spacing) {
    select_image(shape.size(), distance, front, swept);
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        const Index i = pixel.index;
        swept[i] = front[i] ? distance[i] : copysignf(upwind_distance(pixel, distance, spacing), distance[i]);
    });
}

// A thread for each line. It keeps every envelope in the room of its first line, which stays in the cache.
__global__ void spread_distances(const bool* mask, const float* squared, float* spread, Index* envelopes,
                                 Lines lines, double spacing) {
    select_image(lines.size(), mask, squared, spread, envelopes);
    const Range<Index> share = grid_share(lines.count());
    for (Index number : share) {
        const Index start = lines.start(number);
        const Parabolas line = {mask + start, squared ? squared + start : nullptr, lines.inner, lines.length,
                                square(spacing)};
        Apex* envelope = reinterpret_cast<Apex*>(envelopes) + share.first * lines.length;
        for (Index at = 0; at < lines.length;) at = spread_along_run(line, at, envelope, spread + start);
    }
}

// Turns squared distances into signed ones, in place.
__global__ void sign_distances(const bool* mask, float* distance, Index size, float finest_spacing) {
    select_image(size, mask, distance);
    for (Index i : grid_share(size)) distance[i] = distance_to_boundary(distance[i], mask[i], finest_spacing);
}
