#include "grids.cuh"
#include "threads.cuh"

template <int D>
__global__ void pool(const float* stack, const Byte* labels, const float* unit, float* pooled, Shape<D> shape,
                     Shape<D> factors, int channels, float gain) {
    const Tiling<D> tiling(shape, factors);
    const Index size = shape.size(), cells = tiling.cells.size();
    select_image(channels * size, stack);
    select_image(size, labels);
    select_image(1, unit);
    select_image(channels * cells, pooled);
    if (unit) gain /= *unit;
    for (Index job : grid_share(channels * cells)) {
        const Index channel = quotient(job, cells);
        const auto value_at = [&](Index i) { return stack[channel * size + i]; };
        pooled[job] = gain * cell_mean(tiling, job - channel * cells, labels, value_at).value;
    }
}

template <int D>
__global__ void pool_labels(const Byte* labels, Byte* pooled, Shape<D> shape, Shape<D> factors) {
    const Tiling<D> tiling(shape, factors);
    select_image(shape.size(), labels);
    select_image(tiling.cells.size(), pooled);
    for (Index cell : grid_share(tiling.cells.size())) pooled[cell] = pooled_label(tiling, cell, labels);
}

template <int D>
__global__ void expand(const bool* cells, const Byte* labels, bool* mask, Shape<D> shape, Shape<D> factors) {
    const Tiling<D> tiling(shape, factors);
    select_image(tiling.cells.size(), cells);
    select_image(shape.size(), labels, mask);
    for (Index i : grid_share(shape.size())) mask[i] = obey(cells[tiling.cell_of(i)], labels[i]);
}

template <int D>
__global__ void face_weights(const Byte* labels, float* faces, Shape<D> shape, PerAxis<D> weights) {
    select_image(shape.size(), labels);
    select_image(D * shape.size(), faces);
    for (Index i : grid_share(shape.size())) {
        const Pixel<D> pixel(shape, i);
        for (int axis = 0; axis < D; ++axis) {
            faces[pixel.face_after(axis)] = has_open_face(pixel, axis, labels) ? weights[axis] : 0.0f;
        }
    }
}

template <int D>
__global__ void squared_steps(const float* image, const Byte* labels, float* steps, Shape<D> shape,
                              int channels) {
    select_image(channels * shape.size(), image);
    select_image(shape.size(), labels);
    select_image(D * shape.size(), steps);
    for (Index i : grid_share(shape.size())) {
        const Pixel<D> pixel(shape, i);
        for (int axis = 0; axis < D; ++axis) {
            const bool is_open = has_open_face(pixel, axis, labels);
            steps[pixel.face_after(axis)] =
                is_open ? squared_step(image, shape.size(), channels, i, pixel.next(axis)) : 0.0f;
        }
    }
}
