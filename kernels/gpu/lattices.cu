#include "lattices.cuh"
#include "streams.cuh"

template <int AXIS = 0, int D>
__device__ float interpolated(const float* lattice, Shape<D> shape, PerAxis<D> place, int start = 0) {
    if constexpr (AXIS == D) {
        return lattice[start];
    } else {
        const Between between(place[AXIS], shape[AXIS]);
        const int stride = int(shape.stride(AXIS));
        return between.of(interpolated<AXIS + 1>(lattice, shape, place, start + between.before * stride),
                          interpolated<AXIS + 1>(lattice, shape, place, start + between.after * stride));
    }
}

// `places` holds those of each axis in turn.
template <int D>
__global__ void flatten(const float* values, const float* lattice, const float* places, float* flat,
                        Shape<D> shape, Shape<D> lattice_shape, float gain) {
    select_image(shape.size(), values, flat);
    select_image(lattice_shape.size(), lattice);
    select_image(shape.sum(), places);
    for_each_point(shape, [&](Index i, Point<D> point) {
        PerAxis<D> place;
        const float* along = places;
        for (int axis = 0; axis < D; along += shape[axis++]) place[axis] = along[point[axis]];
        flat[i] = gain * values[i] - interpolated(lattice, lattice_shape, place);
    });
}
