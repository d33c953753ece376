// The exact distance transform, one axis at a time. Squared distances are negative inside.
#include "shape.cuh"
#include "threads.cuh"

constexpr int SCANNED = 1024;

// The first axis needs no envelope: a scan each way counts the pixels since the other side, for lines that
// lie side by side.
__global__ void scan_distances(const bool* mask, float* squared, Index length, Index lines, float spacing) {
    select_image(length * lines, mask, squared);
    for (Index group : grid_share(ceiling_quotient(lines, SCANNED))) {
        const Index first = group * SCANNED;
        const int width = int(lesser(lines - first, Index(SCANNED)));
        float since[SCANNED];
        for (int pass = 0; pass < 2; ++pass) {
            for (int k = 0; k < SCANNED; ++k) since[k] = infinity();
            for (Index step = 0; step < length; ++step) {
                const Index here = (pass ? length - 1 - step : step) * lines + first;
                const Index before = step ? here + (pass ? lines : -lines) : here;
                INDEPENDENT for (int k = 0; k < width; ++k) {
                    const bool inside = item(mask, here + k);
                    const float run = since[k] + 1;
                    since[k] = inside == item(mask, before + k) ? run : 1.0f;
                    const float found = square(since[k] * spacing);
                    const float least = pass ? lesser(found, fabsf(squared[here + k])) : found;
                    squared[here + k] = inside ? -least : least;
                }
            }
        }
    }
}

// A compiler keeps these in registers, which it does not do for arrays.
#ifdef INSTRUCTIONS
constexpr int LANES = 8;
#else
constexpr int LANES = 4;
#endif
typedef float Lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef int LaneNumbers __attribute__((vector_size(LANES * sizeof(int))));

constexpr int PLACES = 16, LANE_GROUPS = PLACES / LANES;

// The lower envelope of a line's parabolas. Which one is lowest never moves back, so after it is known at a
// few places, those between have few to choose from. Each is tried at many places at once.
struct Envelope {
    float* heights;
    float* lowest;  // It may be written up to PLACES beyond the last place.

    // Of the apexes from low to high, at PLACES places: stores the least heights, or else whose they are.
    template <class T>
    void try_apexes(int first, int step, int low, int high, T* found) const {
        Lanes offsets[LANE_GROUPS], least[LANE_GROUPS];
        LaneNumbers best[LANE_GROUPS], lanes, number = LaneNumbers{} + low;
        for (int k = 0; k < LANES; ++k) lanes[k] = k;
        UNROLLED for (int group = 0; group < LANE_GROUPS; ++group) {
            offsets[group] =
                __builtin_convertvector(lanes + group * LANES, Lanes) * float(step) + float(first - low);
            least[group] = Lanes{} + infinity(), best[group] = number;
        }
        for (int apex = low; apex <= high; ++apex, number += 1) {
            UNROLLED for (int group = 0; group < LANE_GROUPS; ++group) {
                const Lanes height = offsets[group] * offsets[group] + heights[apex];
                best[group] = height < least[group] ? number : best[group];
                least[group] = height < least[group] ? height : least[group];
                offsets[group] -= 1;
            }
        }
        UNROLLED for (int group = 0; group < LANE_GROUPS; ++group) {
            if constexpr (std::is_same_v<T, int>)
                memcpy(found + group * LANES, &best[group], sizeof(Lanes));
            else
                memcpy(found + group * LANES, &least[group], sizeof(Lanes));
        }
    }

    void fill(int first, int stop, int low, int high) const;

    // Beyond the other side's pixels at the ends of a run of one side, nothing can be nearer.
    void fill_run(int first, int stop, int length) const {
        const float before = std::exchange(heights[first - 1], first > 0 ? 0 : infinity());
        const float after = std::exchange(heights[stop], stop < length ? 0 : infinity());
        int low = first - 1, high = stop;
        while (low < high && heights[low] == infinity()) ++low;
        while (low < high && heights[high] == infinity()) --high;
        fill(first, stop, low, high);
        heights[first - 1] = before, heights[stop] = after;
    }
};

__attribute__((flatten)) void Envelope::fill(int first, int stop, int low, int high) const {
    if (stop - first <= 2 * PLACES) {
        for (; first < stop; first += PLACES) try_apexes(first, 1, low, high, lowest + first);
        return;
    }
    int step = PLACES, apexes[PLACES];
    while (Index(step) * PLACES < stop - first) step *= PLACES;
    try_apexes(first + step, step, low, high, apexes);
    for (int k = 0; first < stop; ++k) {
        const int end = first + lesser(step, stop - first), last = greater(apexes[k], low);
        step == PLACES ? try_apexes(first, 1, low, last, lowest + first) : fill(first, end, low, last);
        first = end, low = last;
    }
}

// In place. Lines that lie side by side are copied out together, since they share their cache lines.
__global__ void spread_distances(float* squared, Lines lines, float spacing, bool outside) {
    select_image(lines.size(), squared);
    const int length = int(lines.length);
    const Index pitch = ((length / PLACES + 2) | 1) * PLACES, groups = ceiling_quotient(lines.inner, PLACES);
    const Buffer<float> room((PLACES + 2) * pitch);
    float *const lowest = room, *const heights = room + pitch + 1, *const copies = room + 2 * pitch;
    memset(room, 0, 2 * pitch * sizeof(float));
    const float unit = square(spacing), per_unit = 1 / unit;

    const auto spread = [&](float* line) {
        int insides = 0;
        INDEPENDENT for (int at = 0; at < length; ++at) insides += line[at] < 0,
            heights[at] = fabsf(line[at]) * per_unit;
        for (int first = 0, stop; first < length; first = stop) {
            const bool inside = line[first] < 0;
            stop = insides ? first + 1 : length;
            while (stop < length && (line[stop] < 0) == inside) ++stop;
            insides -= inside * (stop - first);
            if (inside || outside) Envelope{heights, lowest}.fill_run(first, stop, length);
        }
        INDEPENDENT for (int at = 0; at < length; ++at) line[at] = copysignf(lowest[at] * unit, line[at]);
    };

    for (Index group : grid_share(lines.outer * groups)) {
        const Index column = group % groups * PLACES, width = lesser(lines.inner - column, Index(PLACES));
        float* const source = squared + lines.start(group / groups * lines.inner + column);
        if (lines.inner == 1) {
            spread(source);
            continue;
        }
        const auto for_each_item = [&](auto visit) {
            specialise<PLACES>(width, [&](Index count) {
                for (int at = 0; at < length; ++at) {
                    for (Index k = 0; k < count; ++k)
                        visit(copies[k * pitch + at], source[at * lines.inner + k]);
                }
            });
        };
        for_each_item([](float& copy, float value) { copy = value; });
        for (Index k = 0; k < width; ++k) spread(copies + k * pitch);
        for_each_item([](float copy, float& value) { value = copy; });
    }
}
