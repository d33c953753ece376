#include "grids.cuh"
#include "streams.cuh"

template <int D>
__global__ void pool(const float* stack, const Byte* labels, float* pooled, Shape<D> shape, Shape<D> factors,
                     int channels) {
    const Tiling<D> tiling(shape, factors);
    const Index size = shape.size(), cells = tiling.cells.size();
    select_image(channels * size, stack);
    select_image(size, labels);
    select_image(channels * cells, pooled);
    for (Index job : grid_share(channels * cells)) {
        const Index channel = quotient(job, cells);
        const auto value_at = [&](Index i) { return stack[channel * size + i]; };
        pooled[job] = cell_mean(tiling, job - channel * cells, labels, value_at).value;
    }
}

template <int D>
__global__ void pool_force(const float* values, const Byte* bins, const Byte* labels, const float* unit,
                           float* pooled, Index entries, Shape<D> shape, Shape<D> factors, float gain,
                           const double* gains) {
    const Tiling<D> tiling(shape, factors);
    const Index size = shape.size(), cells = tiling.cells.size();
    select_image(entries, values);
    select_image(size, bins, labels);
    select_image(1, unit);
    select_image(cells, pooled);
    select_setting(gain, gains);
    if (unit) gain /= *unit;
    const Force force = {values, bins, entries};
    if (cells == size) {
        const auto scaled = [&](Index, float value, Byte bin, Byte label) {
            return label == IGNORED ? 0.0f : gain * (bins ? force.of_bin(bin) : value);
        };
        map_pixels(size, pooled, scaled, bins ? nullptr : values, bins, labels);
    } else {
        for (Index cell : grid_share(cells))
            pooled[cell] = gain * cell_mean(tiling, cell, labels, force).value;
    }
}

template <int D>
__global__ void pool_mask(const bool* mask, const Byte* labels, bool* pooled, Shape<D> shape,
                          Shape<D> factors, float share) {
    const Tiling<D> tiling(shape, factors);
    select_image(shape.size(), mask, labels);
    select_image(tiling.cells.size(), pooled);
    for (Index cell : grid_share(tiling.cells.size())) {
        pooled[cell] = cell_mean(tiling, cell, labels, [&](Index i) { return float(mask[i]); }).value > share;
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
    const auto side = [&](Index i, Byte label) { return obey(cells[tiling.cell_of(i)], label); };
    map_pixels(shape.size(), mask, side, labels);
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
