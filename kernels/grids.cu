#include "cells.cuh"

// Calls deliver(cell, mean) with the mean of value_at(pixel) over each cell of a group.
template <int D, class ValueAt, class Deliver>
__device__ void average(const CellGroup<D>& group, const Byte* labels, ValueAt value_at, Deliver deliver) {
    group.sum([&](Index i) { return mean_terms(value_at(i), labels[i]); },
              [&](Index cell, MeanTerms sums) { deliver(cell, mean_of(sums)); });
}

// Takes a `mask` or `values`, and the other is null.
template <int D>
__global__ void pool(const Byte* labels, const bool* mask, const float* values, const Byte* bins,
                     const float* unit, const float* bias, float* pooled, Index entries, Shape<D> shape,
                     Shape<D> factors, int channels, float gain) {
    const Tiling<D> tiling(shape, factors);
    const Index size = shape.size(), cells = tiling.cells.size();
    select_image(bins ? entries : channels * size, values);
    select_image(size, mask, bins, labels);
    select_image(1, unit);
    select_image(cells, bias);
    select_image(channels * cells, pooled);
    if (unit) gain /= *unit;
    if (mask) {
        return for_each_cell_group(tiling, 1, [&](int, const CellGroup<D>& group) {
            const auto value_at = [&](Index i) { return item(mask, i) ? 1.0f : 0.0f; };
            average(group, labels, value_at, [&](Index cell, float mean) { pooled[cell] = gain * mean; });
        });
    }
    const Force force = {values, bins, entries};
    if (cells == size && channels == 1) {
        const auto scaled = [&](Index, float value, Byte label, float added) {
            return (label == IGNORED ? 0.0f : gain * value) + added;
        };
        const auto looked_up = [&](Index i, Byte bin, Byte label, float added) {
            return scaled(i, force.of_bin(bin), label, added);
        };
        return bins ? map_pixels(size, pooled, looked_up, bins, labels, bias)
                    : map_pixels(size, pooled, scaled, values, labels, bias);
    }
    force.resolve([&](auto force_at) {
        for_each_cell_group(tiling, channels, [&](int channel, const CellGroup<D>& group) {
            const auto value_at = [&](Index i) { return force_at(channel * size + i); };
            float* const means = pooled + channel * cells;
            // Decided outside the loop, which then vectorises.
            if (bias)
                return average(group, labels, value_at,
                               [&](Index cell, float mean) { means[cell] = gain * mean + bias[cell]; });
            average(group, labels, value_at, [&](Index cell, float mean) { means[cell] = gain * mean; });
        });
    });
}

template <int D>
__global__ void pool_labels(const Byte* labels, Byte* pooled, Shape<D> shape, Shape<D> factors) {
    const Tiling<D> tiling(shape, factors);
    select_image(shape.size(), labels);
    select_image(tiling.cells.size(), pooled);
    for_each_cell_group(tiling, 1, [&](int, const CellGroup<D>& group) {
        group.sum([&](Index i) { return Vector<LabelSet, 1>{set_of(labels[i])}; },
                  [&](Index cell, Vector<LabelSet, 1> seen) { pooled[cell] = pooled_label(seen[0]); });
    });
}

template <int D>
__global__ void expand(const bool* cells, const Byte* labels, bool* mask, Shape<D> shape, Shape<D> factors) {
    const Tiling<D> tiling(shape, factors);
    select_image(tiling.cells.size(), cells);
    select_image(shape.size(), labels, mask);
    const auto side_of_cell = [&](Index cell) { return Vector<Byte, 1>{cells[cell]}; };
    const auto side = [](Index, Vector<Byte, 1> inside, Byte label) { return obey(inside[0], label); };
    map_pixels_in_cells(tiling, mask, side_of_cell, side, labels);
}

// `lines` holds those of each axis in turn.
template <int D>
__global__ void pick(const float* values, const Byte* labels, const Index* lines, float* picked,
                     Byte* picked_labels, Shape<D> shape, Shape<D> kept) {
    select_image(shape.size(), values, labels);
    select_image(kept.sum(), lines);
    select_image(kept.size(), picked, picked_labels);
    for_each_point(kept, [&](Index i, Point<D> point) {
        bool is_ignored = false;
        const Index* along = lines;
        for (int axis = 0; axis < D; along += kept[axis++]) {
            const Index line = along[point[axis]];
            is_ignored |= line < 0;
            point[axis] = lesser(greater(line, ~line), shape[axis] - 1);
        }
        const Byte label = labels[shape.index(point)];
        picked[i] = values[shape.index(point)];
        picked_labels[i] = is_ignored ? Byte(IGNORED) : label;
    });
}
