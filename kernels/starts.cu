#include "reductions.cuh"
#include "starts.cuh"
#include "streams.cuh"

__global__ void float_histogram(const float* values, const Byte* labels, Index* counts, Index* scratch,
                                Index size) {
    select_image(size, values, labels);
    select_image(2 * BINS_OF_A_SIGN, counts);
    count_keys(counts, 2 * BINS_OF_A_SIGN, scratch, [&](Counter counter) {
        const auto count = [&](Index, float value, Byte label) {
            if (label != IGNORED) counter.add(float_bin(value));
        };
        for_each_pixel(size, count, values, labels);
    });
}

// How many more of the border's pixels are inside than outside.
template <int D>
__global__ void border_lead(const bool* mask, const Byte* labels, double* lead, double* room, Index* scratch,
                            Shape<D> shape) {
    select_image(shape.size(), mask, labels);
    select_image(1, lead);
    Index votes = 0;
    for (int axis = 0; axis < D; ++axis) {
        if (shape[axis] == 1) continue;
        const Index inner = shape.stride(axis);
        const Lines lines = {shape.size() / (shape[axis] * inner), shape[axis], inner};
        for (Index line : grid_share(lines.count())) votes += border_votes(mask, labels, lines, line);
    }
    sum_over_grid(votes, lead, room, scratch);
}

__global__ void away_from_border(const bool* mask, const Byte* labels, const double* lead, bool* away,
                                 Index size) {
    select_image(size, mask, labels, away);
    select_image(1, lead);
    specialise<0, 1>(int(*lead > 0), [&](bool flips) {
        const auto is_away = [&](Index, bool inside, Byte label) {
            return (inside != flips) & (label != IGNORED);
        };
        map_pixels(size, away, is_away, mask, labels);
    });
}
