// Basins of a relief, and sums over numbered objects. Every atomic is on integers, so no result depends on
// the order of the threads.
#include "components.cuh"
#include "objects.cuh"
#include "streams.cuh"
#include "stretches.cuh"

constexpr int MOST_PROBES = 128;

// Calls visit(object, first, length) for each run of one number in this thread's stretches of the lines.
template <class Visit>
__device__ void for_each_run(const int* numbers, Index size, Index width, Index count, Visit visit) {
    for_each_stretch(size, width, [&](Index first, Index stop) {
        for (Index end = first; first < stop; first = end) {
            const int number = numbers[first];
            while (end < stop && numbers[end] == number) ++end;
            if (number > 0 && number <= count) visit(Index(number - 1), first, end - first);
        }
    });
}

template <int D>
__global__ void step_uphill(const float* relief, const bool* mask, Index* parents, Shape<D> shape,
                            PerAxis<D> spacing) {
    select_image(shape.size(), relief, mask, parents);
    const StepLengths<D> lengths(spacing);
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        parents[pixel.index] =
            mask[pixel.index] ? steepest_neighbour(pixel, relief, mask, lengths) : NO_COMPONENT;
    });
}

// Any value that a thread reads lies on the way to the summit, and it stores only the summit itself.
__global__ void point_at_summits(Index* parents, Index size) {
    select_image(size, parents);
    volatile Index* uphill = parents;
    for (Index i : grid_share(size)) {
        Index summit = uphill[i];
        if (summit == NO_COMPONENT) continue;
        for (Index next; (next = uphill[summit]) != summit;) summit = next;
        for (Index at = i, next; (next = uphill[at]) != summit; at = next) uphill[at] = summit;
    }
}

// `pairs` is a hash table that starts as zeros. Floats that are not negative rank as their bits do.
template <int D>
__global__ void find_passes(const int* numbers, const float* relief, Index* pairs, Index* bits,
                            Index* overflowed, Shape<D> shape, Index room) {
    using Bits = unsigned long long;
    select_image(shape.size(), numbers, relief);
    select_image(room, pairs, bits);
    select_image(1, overflowed);
    const auto raise = [&](Bits pair, Index height) {
        for (int probe = 0; probe < MOST_PROBES; ++probe) {
            const Index slot = (scattered(pair) + probe) & (room - 1);
            Bits found = static_cast<volatile Index*>(pairs)[slot];
            if (!found) found = atomicCAS(reinterpret_cast<Bits*>(&pairs[slot]), Bits(0), pair);
            if (found && found != pair) continue;
            atomicMax(&bits[slot], height);
            return;
        }
        atomicMax(overflowed, Index(1));
    };
    for (Index i : grid_share(shape.size())) {
        const int own = numbers[i];
        if (!own) continue;
        Pixel<D>(shape, i).template for_each_around<true>([&](Index neighbour, Point<D>) {
            const int other = numbers[neighbour];
            if (other && other != own) {
                raise(Bits(lesser(own, other)) << 32 | Bits(greater(own, other)),
                      bits_of(fabsf(lesser(relief[i], relief[neighbour]))));
            }
        });
    }
}

template <int D>
__global__ void add_shapes(const int* numbers, const Index* weights, Index* firsts, Index* starts,
                           Index* stops, Index* moments, Index* exits, Shape<D> shape, Index count,
                           Index margin) {
    constexpr int TERMS = (D + 1) * (D + 2) / 2;
    select_image(shape.size(), numbers);
    select_image(BOX<D> / 2, weights);
    select_image(count, firsts, exits);
    select_image(D * count, starts, stops);
    select_image(TERMS * count, moments);
    for_each_run(numbers, shape.size(), shape[D - 1], count, [&](Index object, Index first, Index length) {
        const PixelRun<D> run = PixelRun<D>{shape.point(first), length}.within(shape, margin);
        if (run.length <= 0) return;
        atomicMin(&firsts[object], shape.index(run.first));
        for (int axis = 0; axis < D; ++axis) {
            atomicMin(&starts[D * object + axis], run.first[axis]);
            atomicMax(&stops[D * object + axis], run.first[axis] + (axis == D - 1 ? run.length : 1));
        }
        Index* sum = moments + TERMS * object;
        for (int row = 0; row <= D; ++row) {
            for (int column = row; column <= D; ++column) atomic_add(sum++, run.moment(row, column));
        }
        if (weights) atomic_add(&exits[object], run.exits(shape, numbers, weights));
    });
}

// Each row of `ranges` holds the ranks of the least value and of minus the greatest.
template <class Real>
__global__ void find_ranges(const int* numbers, const Real* raw, Index* ranges, Index size, Index count,
                            int channels) {
    select_image(size, numbers);
    select_image(channels * size, raw);
    select_image(2 * channels * count, ranges);
    for_each_run(numbers, size, size, count, [&](Index object, Index first, Index length) {
        for (int channel = 0; channel < channels; ++channel) {
            double least = infinity(), greatest = -infinity();
            for_each_finite(raw + channel * size + first, length, [&](double value) {
                least = lesser(least, value);
                greatest = greater(greatest, value);
            });
            atomicMin(&ranges[2 * (channel * count + object)], rank_of(least));
            atomicMin(&ranges[2 * (channel * count + object) + 1], rank_of(-greatest));
        }
    });
}

// Each row of `totals` holds a count, and a sum of shares of the object's own range, in parts of `one`.
template <class Real>
__global__ void add_intensities(const int* numbers, const Real* raw, const Index* ranges, Index* totals,
                                Index size, Index count, int channels, double one) {
    select_image(size, numbers);
    select_image(channels * size, raw);
    select_image(2 * channels * count, ranges, totals);
    for_each_run(numbers, size, size, count, [&](Index object, Index first, Index length) {
        for (int channel = 0; channel < channels; ++channel) {
            const Index row = 2 * (channel * count + object);
            const double least = ranked(ranges[row]), span = -ranked(ranges[row + 1]) - least;
            Index finite = 0;
            double sum = 0;
            for_each_finite(raw + channel * size + first, length, [&](double value) {
                ++finite;
                sum += value - least;
            });
            atomic_add(&totals[row], finite);
            if (span > 0) atomic_add(&totals[row + 1], llrint(sum / span * one));
        }
    });
}

__global__ void read_intensities(const Index* ranges, const Index* totals, double* found, Index rows,
                                 double one) {
    select_image(2 * rows, ranges, totals);
    select_image(4 * rows, found);
    for (Index row : grid_share(rows)) {
        const double finite = totals[2 * row];
        const double least = finite ? ranked(ranges[2 * row]) : 0;
        const double greatest = finite ? -ranked(ranges[2 * row + 1]) : 0;
        found[4 * row] = finite;
        found[4 * row + 1] = least + (greatest - least) * (totals[2 * row + 1] / one / greater(finite, 1.0));
        found[4 * row + 2] = least;
        found[4 * row + 3] = greatest;
    }
}
