// The order of primal_dual's steps. Sweeping the whole band for each would be bound by memory, so a slab of
// rows takes several steps while it is in the cache. With each step the slab slides back by one along every
// axis but the last. It then needs only what earlier slabs have made, and overwrites nothing that later ones
// need, so the result is that of whole sweeps, and slabs whose positions have the same sum can run at once.
#pragma once

#include "band.cuh"

template <int D>
class Schedule {
   public:
    static constexpr int MOST_STEPS = 30;  // With more, most slabs would have slid off the image.

    Schedule(const Packets<D>& packets, Band<D> band, int steps)
        : packets(packets), band(band), steps(steps), duration(duration_for(steps)), side(side_for(packets)) {
        slabs[0] = ceiling_quotient(steps, duration);
        for (int axis = 0; axis < D - 1; ++axis)
            slabs[1 + axis] = ceiling_quotient(packets.shape[axis] + steps, side);
    }

    void run() const {
        const Buffer<Point<D>> ready(slabs.size() / slabs[1]);
        const bool is_worth_sharing = part_count(packets.count() * PACKET) > 1;
        Index fronts = 0;
        for (int axis = 0; axis < D; ++axis) fronts += slabs[axis];
        for (Index front = 0; front < fronts; ++front) {
            const int count = list_slabs(front, ready), parts = is_worth_sharing ? count : 1;
            in_parallel(parts, [&](int part) {
                for (Index number : part_of(count, part, parts)) take_steps(ready[number]);
            });
        }
    }

   private:
    static constexpr int MOST_STEPS_IN_CACHE = 10;
    static constexpr Index PIXELS_IN_CACHE = 6000;  // 260 KB in 3D.

    const Packets<D>& packets;
    const Band<D> band;
    const int steps, duration;
    const Index side;
    Shape<D> slabs;  // How many there are in time, and then along each axis but the last.

    // In 2D only slabs of different times can run at once, so there must be some for every thread.
    static int duration_for(int steps) {
        return D == 2 ? clamp(steps / (2 * current_launch->threads), 2, MOST_STEPS_IN_CACHE)
                      : MOST_STEPS_IN_CACHE;
    }

    static Index side_for(const Packets<D>& packets) {
        Index occupied = 0;
        for (Index row = 0; row < packets.row_count(); ++row)
            occupied += packets.before_row(row + 1) > packets.before_row(row);
        const Index rows = occupied * PIXELS_IN_CACHE / (packets.count() * PACKET);
        return greater(D == 2 ? rows : Index(sqrt(double(rows))), Index(4));
    }

    // Lists the slabs whose position sums to `front`, and returns how many they are.
    int list_slabs(Index front, Point<D>* listed) const {
        int count = 0;
        for (Index time = 0; time < slabs[0]; ++time) {
            for (Index across = 0; across < (D == 3 ? slabs[D - 1] : 1); ++across) {
                Point<D> slab = {time, front - time - across};
                if (D == 3) slab[D - 1] = across;
                if (slabs.contains(slab)) listed[count++] = slab;
            }
        }
        return count;
    }

    void take_steps(Point<D> slab) const {
        const Band<D> own = band;  // No store can alias a copy.
        const Index first = slab[0] * duration;
        for (Index step = first; step < lesser(first + duration, Index(steps)); ++step) {
            for_each_run(slab, step, [&](Index start, Index stop) { own.descend(start, stop); });
            for_each_run(slab, step + 1, [&](Index start, Index stop) { own.ascend(start, stop); });
        }
    }

    // Calls visit(first, stop) for the packets in each plane of a slab that has slid back so far.
    template <class Visit>
    void for_each_run(Point<D> slab, Index slid, Visit visit) const {
        const auto edge = [&](int axis, int end) {
            return clamp((slab[1 + axis] + end) * side - slid, Index(0), packets.shape[axis]);
        };
        const Index height = packets.shape[D - 2], top = edge(D - 2, 0), bottom = edge(D - 2, 1);
        for (Index plane = D == 3 ? edge(0, 0) : 0; plane < (D == 3 ? edge(0, 1) : 1); ++plane)
            visit(packets.before_row(plane * height + top), packets.before_row(plane * height + bottom));
    }
};
