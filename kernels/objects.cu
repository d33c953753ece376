// Basins of a relief, and sums over numbered objects. Every atomic is on integers, so no result depends on
// the order of the threads.
#include "batches.cuh"
#include "components.cuh"
#include "objects.cuh"
#include "streams.cuh"
#include "stretches.cuh"

constexpr int MOST_PROBES = 128;

// Calls visit(object, first, length) for each run of one number in this thread's stretches of the lines.
template <class Visit>
__device__ void for_each_run(const int* numbers, Index size, Index width, Index count, Visit visit) {
    for_each_stretch(size, width, [&](Index, Index first, Index stop) {
        for (Index end = first; first < stop; first = end) {
            const int number = numbers[first];
            while (end < stop && numbers[end] == number) ++end;
            if (number > 0 && number <= count) visit(Index(number - 1), first, end - first);
        }
    });
}

template <int D>
__global__ void step_uphill(const float* relief, const bool* mask, Index* parents, bool* is_summit,
                            Shape<D> shape, PerAxis<D> spacing) {
    select_image(shape.size(), relief, mask, parents, is_summit);
    const StepLengths<D> lengths(spacing);
    constexpr int LENGTH = BATCH_OF<64>;
    Index steps[BOX<D>];
    UNROLLED for (int number = 0; number < BOX<D>; ++number) steps[number] =
        shape.index(box_offset<D>(number));
    for_each_batch<LENGTH>(shape, [&](Batch<D> batch) {
        const Index start = batch.pixel.index;
        specialise<LENGTH>(batch.length, [&](int length) {
            Byte any = 0;
            INDEPENDENT for (int k = 0; k < length; ++k) {
                any |= item(mask, start + k);
                parents[start + k] = NO_COMPONENT, is_summit[start + k] = false;
            }
            if (!any) return;
            float steepest[LENGTH] = {}, heights[LENGTH + 2] = {};
            int best[LENGTH] = {};
            for (int k = 0; k < length; ++k) steepest[k] = -infinity();
            batch.for_each_row([&](Index row, Point<D> offset) {
                const auto height = [&](int k) {
                    const float value = relief[row + k];
                    return item(mask, row + k) ? value : -infinity();
                };
                heights[0] = batch.first ? height(-1) : -infinity();
                heights[length + 1] = batch.stop > length ? height(length) : -infinity();
                INDEPENDENT for (int k = 0; k < length; ++k) heights[k + 1] = height(k);
                UNROLLED for (int side = 0; side < 3; ++side) {
                    offset[D - 1] = side - 1;
                    const int number = int(Shape<D>::cube(3).index(offset)) + BOX<D> / 2;
                    const float inverse = lengths.inverse_of(offset);
                    INDEPENDENT for (int k = 0; k < length; ++k) {
                        const float slope = (heights[k + side] - relief[start + k]) * inverse;
                        choose(best[k], number, slope > steepest[k]);
                        steepest[k] = greater(steepest[k], slope);
                    }
                }
            });
            INDEPENDENT for (int k = 0; k < length; ++k) {
                parents[start + k] = (start + k + steps[best[k]]) | (Index(item(mask, start + k)) - 1);
                is_summit[start + k] = item(mask, start + k) & (best[k] == BOX<D> / 2);
            }
        });
    });
}

// Any value that a thread reads lies on the way to the summit, and it stores only the summit itself.
__global__ void point_at_summits(Index* parents, Index size) {
    select_image(size, parents);
    volatile Index* uphill = parents;
    for (Index i : grid_share(size)) {
        Index summit = uphill[i];
        if (summit == NO_COMPONENT) continue;
        summit = uphill[uphill[summit]];  // Most arrive by then, so a CPU foresees the branch.
        if (uphill[summit] == summit) {
            uphill[i] = summit;
            continue;
        }
        for (Index next; (next = uphill[summit]) != summit;) summit = next;
        for (Index at = i, next; (next = uphill[at]) != summit; at = next) uphill[at] = summit;
    }
}

// The first row of `table` is a hash table that starts as zeros. Floats that are not negative rank as their
// bits do.
template <int D>
__global__ void find_passes(const int* numbers, const float* relief, Index* table, Shape<D> shape,
                            Index room) {
    using Bits = unsigned long long;
    select_image(shape.size(), numbers, relief);
    select_image(2 * (room + 1), table);
    Index *const pairs = table, *const bits = table + room + 1;
    const auto raise = [&](Bits pair, Index height) {
        for (int probe = 0; probe < MOST_PROBES; ++probe) {
            const Index slot = (scattered(pair) + probe) & (room - 1);
            Bits found = static_cast<volatile Index*>(pairs)[slot];
            if (!found) found = atomicCAS(reinterpret_cast<Bits*>(&pairs[slot]), Bits(0), pair);
            if (found && found != pair) continue;
            atomicMax(&bits[slot], height);
            return;
        }
        atomicMin(&pairs[room], Index(-1));
    };
    // Few pixels have an earlier neighbour of another number, and a CPU finds them many at a time.
    const auto meets = [=](int own, int other) { return (own != 0) & (other != 0) & (other != own); };
    const auto is_at_pass = [=](Pixel<D> pixel) {
        bool any = false;
        UNROLLED for (int number = 0; number < BOX<D> / 2; ++number) any |=
            meets(numbers[pixel.index], numbers[nearest_in_image(pixel, box_offset<D>(number))]);
        return any;
    };
    sift_stencils(
        shape, is_at_pass, [](Pixel<D>) {},
        [&](Pixel<D> pixel) {
            const int own = numbers[pixel.index];
            pixel.template for_each_around<true>([&](Index neighbour, Point<D>) {
                if (const int other = numbers[neighbour]; meets(own, other)) {
                    raise(Bits(lesser(own, other)) << 32 | Bits(greater(own, other)),
                          bits_of(fabsf(lesser(relief[pixel.index], relief[neighbour]))));
                }
            });
        });
}

// `shapes` start as zeros. Their columns are as in protocol/objects.py.
template <int D>
__global__ void add_shapes(const int* numbers, const Index* weights, Index* shapes, Shape<D> shape,
                           Index count, Index margin) {
    constexpr int COLUMNS = 2 + 2 * D + (D + 1) * (D + 2) / 2;
    select_image(shape.size(), numbers);
    select_image(BOX<D> / 2, weights);
    select_image(COLUMNS * count, shapes);
    for_each_run(numbers, shape.size(), shape[D - 1], count, [&](Index object, Index first, Index length) {
        const PixelRun<D> run = PixelRun<D>{shape.point(first), length}.within(shape, margin);
        if (run.length <= 0) return;
        Index* column = shapes + COLUMNS * object;
        atomicMax(column++, shape.size() - shape.index(run.first));
        for (int axis = 0; axis < D; ++axis) atomicMax(column++, shape[axis] - run.first[axis]);
        for (int axis = 0; axis < D; ++axis)
            atomicMax(column++, run.first[axis] + (axis == D - 1 ? run.length : 1));
        for (int row = 0; row <= D; ++row) {
            for (int other = row; other <= D; ++other) atomic_add(column++, run.moment(row, other));
        }
        if (weights) atomic_add(column, run.exits(shape, numbers, weights));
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
