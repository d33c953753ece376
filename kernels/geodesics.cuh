// Distances along paths that pay for the edges that they cross.
#pragma once

#include "grids.cuh"

template <int D>
struct Terrain {
    const float* image;
    const Byte* labels;
    Index size;
    int channels;
    PerAxis<D> spacing;
    float slack, toll;

    PORTABLE float cost(Index from, Index to, Point<D> offset) const {
        float squared_length = 0;
        for (int axis = 0; axis < D; ++axis) squared_length += square(float(offset[axis]) * spacing[axis]);
        const bool is_seen = labels[from] != IGNORED && labels[to] != IGNORED;
        const float step = is_seen ? sqrtf(squared_step(image, size, channels, from, to)) : 0.0f;
        return greater(step - slack, 0.0f) + toll * sqrtf(squared_length);
    }
};

// The pixel's distance, lowered by moves from the plane that a sweep along `axis` has just left.
template <int D>
PORTABLE float relaxed(Pixel<D> pixel, const float* distance, Terrain<D> terrain, int axis, int direction) {
    float least = distance[pixel.index];
    pixel.for_each_around([&](Index from, Point<D> offset) {
        if (offset[axis] == -direction)
            least = lesser(least, distance[from] + terrain.cost(from, pixel.index, offset));
    });
    return least;
}
