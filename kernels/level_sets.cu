#include "level_sets.cuh"
#include "streams.cuh"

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
        [=](Pixel<D> pixel) {
            const bool is_front = is_at_front(pixel, phi);
            const float found = lesser(front_distance(pixel, phi, spacing), limit);
            set(pixel.index, is_front ? found : limit, is_front);
        });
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
            const float here = distance[i],
                        found = copysignf(upwind_distance(pixel, distance, spacing), here);
            swept[i] = item(front, i) ? here : found;
        });
}

// Turns squared distances into signed ones, in place. Those `near` that lie within `reach` take their place.
__global__ void sign_distances(const bool* mask, const float* near, float* distance, Index size, float reach,
                               float finest_spacing, bool outside) {
    select_image(size, mask, near, distance);
    const auto signed_length = [&](Index, float squared, bool inside, float given) {
        const float length = (sqrtf(fabsf(squared)) - 0.5f) * finest_spacing;
        const float exact = inside ? -length : outside ? length : 0.0f;
        return fabsf(given) < reach ? given : exact;
    };
    map_pixels(size, distance, signed_length, static_cast<const float*>(distance), mask, near);
}
