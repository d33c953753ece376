#include "geodesics.cuh"
#include "threads.cuh"

// Relaxes `count` planes in place, from `first` on. Only a grid of one block may take more than one plane.
template <int D>
__global__ void sweep_planes(float* distance, const float* image, const Byte* labels, Shape<D> shape,
                             PerAxis<D> spacing, int channels, float slack, float toll, Lines lines, int axis,
                             int direction, Index first, Index count) {
    select_image(shape.size(), distance, labels);
    select_image(channels * shape.size(), image);
    const Terrain<D> terrain = {image, labels, shape.size(), channels, spacing, slack, toll};
    for (Index done = 0; done < count; ++done) {
        for (Index line : grid_share(lines.count())) {
            const Index i = lines.start(line) + (first + direction * done) * lines.inner;
            distance[i] = relaxed(Pixel<D>(shape, i), distance, terrain, axis, direction);
        }
        __syncthreads();
    }
}
