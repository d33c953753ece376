#include "lattices.cuh"
#include "streams.cuh"

// `places` holds those of each axis in turn.
template <int D>
__global__ void flatten(const float* values, const float* lattice, const float* places, float* flat,
                        Shape<D> shape, Shape<D> lattice_shape, float gain) {
    select_image(shape.size(), values, flat);
    select_image(lattice_shape.size(), lattice);
    select_image(shape.sum(), places);
    // The lattice's lines around a row, stretched to its width. The next row mostly lies between the same.
    constexpr int LINES = 1 << (D - 1);
    const Index width = shape[D - 1], points = lattice_shape[D - 1];
    const Buffer<float> lines(LINES * width);
    const float* stretched[LINES] = {};
    const auto stretch = [&](int number, Index line) {
        const float *levels = lattice + line * points, *along = places + shape.sum() - width;
        if (std::exchange(stretched[number], levels) == levels) return;
        INDEPENDENT for (Index x = 0; x < width; ++x) {
            const Between between(along[x], points);
            lines[number * width + x] = between.of(levels[between.before], levels[between.after]);
        }
    };
    for_each_row(shape, [&](Row<D> row) {
        const Index start = row.first.index;
        const Point<D> point = shape.point(start);
        const Between planes = D == 3 ? Between(places[point[0]], lattice_shape[0]) : Between(0, 1);
        const Between rows(places[(D - 2) * shape[0] + point[D - 2]], lattice_shape[D - 2]);
        for (int number = 0; number < LINES; ++number) {
            const Index plane = number / 2 ? planes.after : planes.before;
            stretch(number, plane * lattice_shape[D - 2] + (number % 2 ? rows.after : rows.before));
        }
        INDEPENDENT for (Index x = 0; x < width; ++x) {
            const auto in_plane = [&](Index first) {
                return rows.of(lines[first + x], lines[first + width + x]);
            };
            const float light = D == 3 ? planes.of(in_plane(0), in_plane(2 * width)) : in_plane(0);
            flat[start + x] = gain * values[start + x] - light;
        }
    });
}
