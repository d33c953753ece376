// Puts bound pixels on their side, notes contacts, and gives a state to the pixels that come to need one.
#pragma once

#include "relaxation.cuh"
#include "strips.cuh"

// A pixel that does not steer needs no contacts. This says that it has steered before, and so has a dual.
constexpr Byte HAS_STEERED = 1 << OPEN_AFTER;

template <int D>
struct Survey {
    const bool* mask;
    const Byte* labels;
    bool* moved;
    float* relaxed;
    Byte* contacts;
    bool is_fresh;

    // Calls enlist(point) for each pixel that steers.
    template <class Enlist>
    __device__ void take(RowRun<D> run, Enlist enlist) const {
        const auto own = load_run(labels, run.index, run.length);
        const auto earlier = load_run<Byte>(is_fresh ? nullptr : contacts, run.index, run.length);
        const auto side = [](int, Byte label) { return label == OBJECT; };
        const auto calm = [](int, Byte had) { return had ? HAS_STEERED : Byte(0); };
        int steering = 0;
        unsigned earlier_bytes;
        memcpy(&earlier_bytes, &earlier, RUN);
        run.for_each_pixel([&](int k, Pixel<D> pixel) { steering |= steers(pixel, labels) << k; });
        map_runs(moved, run.index, run.length, side, own);
        map_runs(contacts, run.index, run.length, calm, earlier);
        ROLLED for (int k = 0; steering >> k; ++k) {
            if (!(steering >> k & 1)) continue;
            wake(run.pixel(k), Byte(earlier_bytes >> 8 * k));
            enlist(run.point_at(k));
        }
    }

    __device__ void wake(Pixel<D> pixel, Byte earlier) const {
        const Index i = pixel.index;
        if (has(contacts[i] = contacts_of(pixel, labels), IS_FREE) && !has(earlier, IS_FREE))
            relaxed[i] = mask[i];
        for (int axis = 0; !earlier && axis < D; ++axis)
            relaxed[pixel.shape.size() + pixel.face_after(axis)] = 0;
    }
};
