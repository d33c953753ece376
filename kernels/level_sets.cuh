// Level-set functions: their curvature, motion and distance property.
#pragma once

#include "labels.cuh"
#include "shape.cuh"

constexpr float PI = 3.14159265358979f;
constexpr float FLAT = 1e-12f;       // A squared gradient this small has no direction.
constexpr float BOUND_DEPTH = 0.5f;  // How far from the zero set a bound pixel is held.

PORTABLE float smoothed_delta(float phi, float epsilon) {
    const float t = phi / epsilon;
    return fabsf(t) < 1 ? (1 + cosf(PI * t)) / (2 * epsilon) : 0.0f;
}

// The component along `axis` of phi's unit normal, on the face between a pixel and the one `offset` further.
template <int D>
PORTABLE float normal_across(Pixel<D> pixel, int axis, Index offset, const float* phi, PerAxis<D> spacing) {
    const float across = (phi[pixel.index + offset] - phi[pixel.index]) / spacing[axis];
    float squared = square(across) + FLAT;
    for (int other = 0; other < D; ++other) {
        if (other == axis) continue;
        const Index next = pixel.next(other), previous = pixel.previous(other);
        const float rise = (phi[next] - phi[previous]) + (phi[next + offset] - phi[previous + offset]);
        squared += square(rise / (4 * spacing[other]));
    }
    return across / sqrtf(squared);
}

template <int D>
PORTABLE float curvature_at(Pixel<D> pixel, const float* phi, const float* faces, PerAxis<D> spacing) {
    float outflow = 0;
    for (int axis = 0; axis < D; ++axis) {
        const Index stride = pixel.shape.stride(axis);
        if (pixel.has_next(axis)) {
            outflow += faces[pixel.face_after(axis)] * normal_across(pixel, axis, stride, phi, spacing);
        }
        if (pixel.has_previous(axis)) {
            outflow += faces[pixel.face_before(axis)] * normal_across(pixel, axis, -stride, phi, spacing);
        }
    }
    return outflow;
}

struct Flow {
    float dt, epsilon, force_limit, curvature_limit;
};

template <int D>
PORTABLE float flowed(Pixel<D> pixel, const float* phi, float force, const float* faces, Byte label,
                      PerAxis<D> spacing, Flow flow) {
    float moved = phi[pixel.index];
    const float delta = smoothed_delta(moved, flow.epsilon);
    if (delta != 0) {  // Most pixels are far from the front, and need no curvature.
        const float curvature = curvature_at(pixel, phi, faces, spacing);
        moved += flow.dt * delta *
                 (clamp(force, -flow.force_limit, flow.force_limit) +
                  clamp(curvature, -flow.curvature_limit, flow.curvature_limit));
    }
    if (label == FREE) return moved;
    return label == OBJECT ? lesser(moved, -BOUND_DEPTH) : greater(moved, BOUND_DEPTH);
}

template <int D>
PORTABLE bool is_at_front(Pixel<D> pixel, const float* phi) {
    float least = phi[pixel.index], greatest = least;
    UNROLLED for (int k = 0; k < 2 * D; ++k) {
        least = lesser(least, phi[pixel.neighbour(k)]);
        greatest = greater(greatest, phi[pixel.neighbour(k)]);
    }
    return (least < 0) & (greatest >= 0);
}

template <int D>
PORTABLE bool has_nearer_neighbour(Pixel<D> pixel, const float* phi) {
    float nearest = infinity();
    UNROLLED for (int k = 0; k < 2 * D; ++k) nearest = lesser(nearest, fabsf(phi[pixel.neighbour(k)]));
    return nearest < fabsf(phi[pixel.index]);
}

// For a pixel at the front.
template <int D>
PORTABLE float front_distance(Pixel<D> pixel, const float* phi, PerAxis<D> spacing) {
    const float here = phi[pixel.index];
    float squared_slope = FLAT;
    UNROLLED for (int axis = 0; axis < D; ++axis) {
        float rise = fabsf(phi[pixel.next(axis)] - phi[pixel.previous(axis)]) / 2;
        UNROLLED for (int direction = 0; direction < 2; ++direction) {
            const float there = phi[pixel.neighbour(2 * axis + direction)];
            // The slope across the front keeps the crossing in place where a central one would vanish.
            rise = greater(rise, (there < 0) != (here < 0) ? fabsf(there - here) : 0.0f);
        }
        squared_slope += square(rise / spacing[axis]);
    }
    return fabsf(here) / sqrtf(squared_slope);
}

// Godunov's solution of |gradient| = 1 from the nearer neighbour along each axis. It ignores phi's sign.
template <int D>
PORTABLE float upwind_distance(Pixel<D> pixel, const float* phi, PerAxis<D> spacing) {
    const float here = fabsf(phi[pixel.index]);
    PerAxis<D> nearest;
    float solution = infinity();
    UNROLLED for (int axis = 0; axis < D; ++axis) {
        nearest[axis] = lesser(here, lesser(fabsf(phi[pixel.previous(axis)]), fabsf(phi[pixel.next(axis)])));
        solution = lesser(solution, nearest[axis] + spacing[axis]);
    }
    // Only axes whose neighbour is nearer than the solution take part, and each pass can drop one.
    UNROLLED for (int pass = 1; pass < D; ++pass) {
        PerAxis<D> weights;
        float total = 0, mean = 0, spread = 0;
        UNROLLED for (int axis = 0; axis < D; ++axis) {
            weights[axis] = nearest[axis] < solution ? 1 / square(spacing[axis]) : 0.0f;
            total += weights[axis];
            mean += weights[axis] * nearest[axis];
        }
        total = greater(total, FLAT);
        mean /= total;
        UNROLLED for (int axis = 0; axis < D; ++axis) spread += weights[axis] * square(nearest[axis] - mean);
        solution = mean + sqrtf(greater(1 - spread, 0.0f) / total);
    }
    return lesser(here, solution);
}
