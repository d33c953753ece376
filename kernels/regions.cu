// Choosing among more than two regions.
#include "batches.cuh"
#include "labels.cuh"
#include "streams.cuh"

constexpr int BATCH = BATCH_OF<1024>;

// Each pixel's least offer so far, and the first region that made it.
struct Offers {
    float least[BATCH] = {};
    int regions[BATCH] = {};

    __device__ void open(int k, int region) { least[k] = infinity(), regions[k] = region; }

    __device__ void make(int k, int region, float cost) {
        choose(regions[k], region, cost < least[k]);
        least[k] = lesser(least[k], cost);
    }
};

// In place. Each region has a row of `scales`, and one of `tolls`.
__global__ void price_levels(float* costs, const float* scales, const float* values, const float* slopes,
                             const float* tolls, Index size, int count, int axes) {
    select_image(count * size, costs);
    select_image(count * count, scales);
    select_image(size, values);
    select_image(axes * size, slopes);
    select_image(5 * count, tolls);
    for_each_batch<BATCH>(Shape<1>{size}, [&](Batch<1> batch) {
        const Index start = batch.pixel.index;
        const int length = batch.length;
        Offers nearest;
        float steepness[BATCH] = {};
        for (int k = 0; k < length; ++k) nearest.open(k, 0);
        ROLLED for (int region = 0; region < count; ++region) {
            INDEPENDENT for (int k = 0; k < length; ++k)
                nearest.make(k, region, costs[region * size + start + k]);
        }
        ROLLED for (int axis = 0; axis < axes; ++axis) {
            INDEPENDENT for (int k = 0; k < length; ++k) steepness[k] +=
                square(slopes[axis * size + start + k]);
        }
        for (int k = 0; k < length; ++k) steepness[k] = sqrtf(steepness[k]);
        ROLLED for (int region = 0; region < count; ++region) {
            float* own = costs + region * size + start;
            const float* scale = scales + region * count;
            INDEPENDENT for (int k = 0; k < length; ++k) own[k] =
                (own[k] - nearest.least[k]) * scale[nearest.regions[k]];
            if (!tolls) continue;
            const float* row = tolls + 5 * region;
            const float floor = row[0], per_below = row[1], ceiling = row[2], per_above = row[3],
                        toll = row[4];
            INDEPENDENT for (int k = 0; k < length; ++k) {
                const float low = values[start + k] - steepness[k], high = values[start + k] + steepness[k];
                own[k] +=
                    toll * clamp(lesser((floor - low) * per_below, (high - ceiling) * per_above), ZERO, ONE);
            }
        }
    });
}

// Votes are counted in bytes: first down the rows of the box, for a batch and a pixel at each end.
template <int D>
__global__ void rivals(const float* costs, const Byte* regions, const Byte* labels, Byte* found,
                       Shape<D> shape, int count, float margin) {
    const Index size = shape.size();
    select_image(count * size, costs);
    select_image(size, regions, labels, found);
    for_each_batch<BATCH>(shape, [&](Batch<D> batch) {
        const Index start = batch.pixel.index;
        const int length = batch.length;
        Offers best;
        float bars[BATCH] = {};
        for (int k = 0; k < length; ++k) {
            const int own = regions[start + k];
            best.open(k, own);
            bars[k] = own < count ? costs[own * size + start + k] + margin : infinity();
        }
        ROLLED for (int region = 0; region < count; ++region) {
            Byte columns[BATCH + 2] = {};
            batch.for_each_row([&](Index beside, Point<D>) {
                for (int k = batch.first; k < batch.stop; ++k)
                    columns[k + 1] += (regions[beside + k] == Byte(region)) & (labels[beside + k] != IGNORED);
            });
            INDEPENDENT for (int k = 0; k < length; ++k) {
                const int votes = Byte(columns[k] + columns[k + 1] + columns[k + 2]),
                          own = regions[start + k];
                const float cost = costs[region * size + start + k], score = cost - votes;
                const bool is_rival = (own != region) & ((votes > 0) | (cost < bars[k]));
                best.make(k, region, score + (is_rival ? ZERO : infinity() * ONE));
            }
        }
        for (int k = 0; k < length; ++k) found[start + k] = best.regions[k];
    });
}

// A pixel's two regions in rising order, and the one that it has.
struct Choice {
    Byte own, low, high;

    __device__ Choice(Byte own, Byte rival) : own(own), low(lesser(own, rival)), high(greater(own, rival)) {}

    // Twice the share of the face between two pixels.
    __device__ Byte halves_toward(Choice other) const {
        const signed char excess =
            (low != other.high) + (high != other.low) - (low != other.low) - (high != other.high);
        return greater<signed char>(excess, 0);
    }

    // Twice what the face costs more if this pixel takes `high`, beyond what its share says.
    __device__ signed char rest_toward(Choice other) const {
        const signed char halves = halves_toward(other);
        return 2 * ((high != other.own) - (low != other.own)) + (other.own != other.low ? halves : -halves);
    }
};

template <int D>
__global__ void fusion(const Byte* regions, const Byte* rivals, const Byte* labels, float* force,
                       float* shares, Byte* bound, bool* held, Shape<D> shape, PerAxis<D> weights) {
    const Index size = shape.size();
    select_image(size, regions, rivals, labels, force, bound, held);
    select_image(D * size, shares);
    for_each_stencil(shape, [&](Pixel<D> pixel) {
        const Index i = pixel.index;
        const Choice choice(regions[i], rivals[i]);
        const Byte label = labels[i];
        float pull = 0;
        UNROLLED for (int axis = 0; axis < D; ++axis) {
            const auto rest = [&](Index next, bool exists) -> signed char {
                const signed char found = choice.rest_toward({regions[next], rivals[next]});
                return labels[next] < Byte(exists * IGNORED) ? found : 0;
            };
            const Index next = pixel.next(axis);
            shares[pixel.face_after(axis)] = 0.5f * choice.halves_toward({regions[next], rivals[next]});
            const signed char both =
                rest(next, pixel.has_next(axis)) + rest(pixel.previous(axis), pixel.has_previous(axis));
            pull += 0.5f * weights[axis] * both;
        }
        force[i] = pull;
        bound[i] = (choice.low == choice.high) & (label != IGNORED) ? Byte(BACKGROUND) : label;
        held[i] = choice.own != choice.low;
    });
}

// Apart from `fusion`, since a CPU does not vectorise these loads.
__global__ void add_choices(const float* costs, const Byte* regions, const Byte* rivals, float* force,
                            Index size, int count) {
    select_image(count * size, costs);
    select_image(size, regions, rivals, force);
    for (Index i : grid_share(size)) {
        const Choice choice(regions[i], rivals[i]);
        const Index last = count - 1;
        force[i] += costs[lesser<Index>(choice.high, last) * size + i] -
                    costs[lesser<Index>(choice.low, last) * size + i];
    }
}
