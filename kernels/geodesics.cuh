// Distances along paths that pay for the edges that they cross.
#pragma once

#include "grids.cuh"
#include "threads.cuh"

enum StepTerm { UPPER_QUARTILE, MEAN_STEP, MEAN_SQUARE, STEP_TERMS };  // As in protocol.py.

constexpr int SPAN = ABREAST * ABREAST;  // The pixels of a row that one thread takes at a time.

// A grid with its distances. It is swept along any axis but the last, so that each plane is made of rows.
template <int D>
struct Terrain {
    Shape<D> shape;
    PerAxis<D> spacing;
    float* distance;
    const float* image;
    const Byte* labels;
    int channels;
    float slack, toll;

    PORTABLE Index spans_in_row() const { return ceiling_quotient(shape[D - 1], SPAN); }
    PORTABLE Index rows_in_plane(int axis) const { return D == 2 ? 1 : axis ? shape[0] : shape[1]; }

    // Lowers one span of a plane, by moves from the plane that the sweep has just left.
    PORTABLE void lower(int axis, int direction, Index plane, Index span) const {
        const Index width = shape[D - 1], row = quotient(span, spans_in_row());
        const Index x = (span - row * spans_in_row()) * SPAN, across = shape.stride(!axis);
        const Index first = plane * shape.stride(axis) + row * across + x;
        const float along = axis ? spacing[1] : spacing[0], sideways = axis ? spacing[0] : spacing[1];
        const int length = int(lesser(width - x, Index(SPAN)));
        float least[SPAN];
        for (int k = 0; k < length; ++k) least[k] = distance[first + k];

        for (int move = 0; move < BOX<D> / 3; ++move) {
            const int rows = D == 2 ? 0 : move / 3 - 1, columns = move % 3 - 1;
            if (row + rows < 0 || row + rows >= rows_in_plane(axis)) continue;
            const Index from = first - direction * shape.stride(axis) + rows * across + columns;
            const int start = x + columns < 0, stop = length - (x + length + columns > width);
            const float fare =
                toll * sqrtf(square(along) + square(rows * sideways) + square(columns * spacing[D - 1]));
            specialise<1, 2, 3, 4>(channels, [&](int count) {
                INDEPENDENT for (int k = start; k < stop; ++k) {
                    const float step = sqrtf(squared_step(image, shape.size(), count, from + k, first + k));
                    const bool is_seen = is_open(true, labels[from + k], labels[first + k]);
                    least[k] = lesser(
                        least[k], distance[from + k] + (greater((is_seen ? step : 0) - slack, ZERO) + fare));
                }
            });
        }
        for (int k = 0; k < length; ++k) distance[first + k] = least[k];
    }
};
