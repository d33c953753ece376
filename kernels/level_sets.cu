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
    const auto set = [=](Index i, float magnitude, bool is_front) {
        distance[i] = phi[i] < 0 ? -magnitude : magnitude;
        front[i] = is_front;
    };
    sift_stencils(
        shape, [=](Pixel<D> pixel) { return is_at_front(pixel, phi); },
        [=](Pixel<D> pixel) { set(pixel.index, limit, false); },
        [=](Pixel<D> pixel) { set(pixel.index, lesser(front_distance(pixel, phi, spacing), limit), true); });
}

template <int D>
__global__ void sweep_from_front(const float* distance, const bool* front, float* swept, Shape<D> shape,
                                 PerAxis<D> spacing) {
    select_image(shape.size(), distance, front, swept);
    sift_stencils(
        shape, [=](Pixel<D> pixel) { return has_nearer_neighbour(pixel, distance); },
        [=](Pixel<D> pixel) { swept[pixel.index] = distance[pixel.index]; },
        [=](Pixel<D> pixel) {
            const Index i = pixel.index;
            swept[i] =
                front[i] ? distance[i] : copysignf(upwind_distance(pixel, distance, spacing), distance[i]);
        });
}

constexpr int SCANNED = ABREAST > 1 ? 256 : 1;

// The first axis needs no envelope: a scan each way counts the pixels since the other side. A thread takes
// SCANNED lines, which lie side by side.
__global__ void scan_distances(const bool* mask, float* squared, Index length, Index lines, float spacing) {
    select_image(length * lines, mask, squared);
    for (Index group : grid_share(ceiling_quotient(lines, SCANNED))) {
        const Index first = group * SCANNED;
        const int width = int(lesser(lines - first, Index(SCANNED)));
        float since[SCANNED];
        for (int pass = 0; pass < 2; ++pass) {
            for (int k = 0; k < SCANNED; ++k) since[k] = infinity();
            for (Index step = 0; step < length; ++step) {
                const Index here = (pass ? length - 1 - step : step) * lines + first;
                const Index before = step ? here + (pass ? lines : -lines) : here;
                INDEPENDENT for (int k = 0; k < width; ++k) {
                    const float run = since[k] + 1;
                    since[k] = item(mask, here + k) == item(mask, before + k) ? run : 1.0f;
                    const float found = square(since[k] * spacing);
                    squared[here + k] = pass ? lesser(found, squared[here + k]) : found;
                }
            }
        }
    }
}

// A thread for each line, in place. It keeps every envelope in the room of its first line, which stays in the
// cache.
__global__ void spread_distances(const bool* mask, float* squared, Index* envelopes, Lines lines,
                                 double spacing, bool outside) {
    select_image(lines.size(), mask, squared, envelopes);
    const Range<Index> share = grid_share(lines.count());
    for (Index number : share) {
        const Index start = lines.start(number);
        const Parabolas line = {mask + start, squared + start, lines.inner, lines.length, square(spacing)};
        Apex* envelope = reinterpret_cast<Apex*>(envelopes) + share.first * lines.length;
        for (Index at = 0; at < lines.length;)
            at = outside || line.mask[at * line.stride] ? spread_along_run(line, at, envelope) : at + 1;
    }
}

// Turns squared distances into signed ones, in place.
__global__ void sign_distances(const bool* mask, float* distance, Index size, float finest_spacing,
                               bool outside) {
    select_image(size, mask, distance);
    const auto signed_length = [&](Index, float squared, bool inside) {
        const float length = distance_to_boundary(squared, inside, finest_spacing);
        return inside | outside ? length : 0.0f;
    };
    map_pixels(size, distance, signed_length, static_cast<const float*>(distance), mask);
}
