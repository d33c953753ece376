// Sums over pixels. A GPU takes all the terms of a pixel at once; loops vectorise better with one term each.
#include "cells.cuh"
#include "densities.cuh"
#include "sums.cuh"

template <int D>
__global__ void histograms(const Byte* bins, const bool* mask, const Byte* labels, Index* totals,
                           Index* scratch, Shape<D> shape, int count) {
    select_image(shape.size(), bins, mask, labels);
    select_image(GROUPS * count, totals);
    const Buffer<short> keys(shape[D - 1]);
    count_keys(totals, GROUPS * count, scratch, [&](Counter counter) {
        for_each_row(shape, [&](Row<D> row) {
            row.for_each([&](Pixel<D> pixel, Index x) {
                const short key =
                    short(group_of(pixel, mask, labels) * count + valid_bin(bins[pixel.index], count));
                keys[x] = labels[pixel.index] == IGNORED ? -1 : key;
            });
            for (Index x = 0; x < row.width(); ++x) {
                if (keys[x] >= 0) counter.add(keys[x]);
            }
        });
    });
}

template <int D>
__global__ void block_histograms(const Byte* bins, const Byte* labels, float* totals, Shape<D> shape,
                                 Shape<D> factors, int count) {
    const Tiling<D> tiling(shape, factors);
    const Index cells = tiling.cells.size(), across = tiling.cells[D - 1];
    select_image(shape.size(), bins, labels);
    select_image(count * cells, totals);
    const int pitch = count + 1;  // Ignored pixels go to one more bin, which is dropped.
    const Buffer<int> counts(across * pitch);
    const Buffer<Index> starts(shape[D - 1]), keys(shape[D - 1]);
    for (Index x = 0; x < shape[D - 1]; ++x) starts[x] = quotient(x, factors[D - 1]) * pitch;

    for_each_cell_group(tiling, 1, [&](int, const CellGroup<D>& group) {
        memset(counts, 0, across * pitch * sizeof(int));
        group.for_each_row([&](Index start) {
            INDEPENDENT for (Index x = 0; x < group.width; ++x) {
                const int bin = valid_bin(bins[start + x], count);
                keys[x] = starts[x] + (labels[start + x] == IGNORED ? count : bin);
            }
            for (Index x = 0; x < group.width; ++x) ++counts[keys[x]];
        });
        for (int bin = 0; bin < count; ++bin) {
            for (Index cell = 0; cell < across; ++cell)
                totals[bin * cells + group.first + cell] = float(counts[cell * pitch + bin]);
        }
    });
}

__global__ void moments_by_chunk(const float* stack, const bool* mask, const Byte* labels, double* moments,
                                 double* room, Index* scratch, Index size, int channels) {
    select_image(channels * size, stack);
    select_image(size, mask, labels);
    const int terms = triangle_size(channels);
    const Partials partials(room, 2 * terms);
    const Buffer<double> sums(2 * terms), values(Index(channels) * CHUNK);
    memset(sums, 0, 2 * terms * sizeof(double));

    for_each_chunk(size, [&](Index start, int length) {
        const bool* inside = chunk_of(mask, start);
        for (int side = 0; side < (mask ? 2 : 1); ++side) {
            const bool wanted = mask && side == side_of(true);
            const auto counts = [&](int k) { return (inside[k] == wanted) & (labels[start + k] != IGNORED); };
            unsigned short pixels = 0;
            for (int k = 0; k < length; ++k) pixels += counts(k);
            if (pixels == 0) continue;

            double* own = sums + side * terms;
            own[0] += pixels;
            for (int column = 1; column <= channels; ++column) {
                double* latest = values + (column - 1) * CHUNK;
                INDEPENDENT for (int k = 0; k < length; ++k) {
                    const float value = stack[(column - 1) * size + start + k];
                    latest[k] = counts(k) ? value : 0.0f;
                }
                own[term_at(0, column, channels)] += sum_in_lanes(length, [&](int k) { return latest[k]; });
                for (int row = 1; row <= column; ++row) {
                    const double* earlier = values + (row - 1) * CHUNK;
                    own[term_at(row, column, channels)] +=
                        sum_in_lanes(length, [&](int k) { return earlier[k] * latest[k]; });
                }
            }
        }
    });
    for (int term = 0; term < 2 * terms; ++term) partials.store(term, sums[term]);
    finish_moments(partials, scratch, moments, channels);
}

template <int D>
__global__ void tally(const bool* mask, const bool* previous, const float* force, const float* shares,
                      const Byte* labels, double* totals, double* room, Index* scratch, Shape<D> shape,
                      PerAxis<D> weights) {
    const Index size = shape.size();
    select_image(size, mask, previous, force, labels);
    select_image(D * size, shares);
    Tally own;
    for_each_chunk(size, [&](Index start, int length) {
        SideCounts<unsigned short> sides;
        for (Index i = start; i < start + length; ++i) sides.add_side(item(mask, i), labels[i]);
        own.inside += sides.inside;
        own.held += sides.held;
        own.outside += sides.outside;
        if (!force || sides.outside == length) return;
        float costs[CHUNK];
        for (int k = 0; k < length; ++k)
            costs[k] = on_its_side(force[start + k], item(mask, start + k), FREE)[0];
        own.energy += sum_in_lanes(length, [&](int k) { return costs[k]; });
    });
    for_each_difference(size, [&](Index i) { own.add_change(i, mask[i]); }, mask, previous);
    const Faces<D> faces = {weights, shares, labels};
    for (int axis = 0; axis < D; ++axis) {
        const auto cut = [&](Index i) { own.add_cut(faces.after(Pixel<D>(shape, i), axis)); };
        for_each_difference(size - shape.stride(axis), cut, mask, mask + shape.stride(axis));
    }
    sum_tallies(own, totals, room, scratch);
}
