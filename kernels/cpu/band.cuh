// The relaxed pixels of a list of packets, with an array for each of their numbers.
// Along the last axis a pixel's neighbours are the slots beside it. Where the list skips, the face between
// them weighs 0, so that neither pixel depends on the other.
#pragma once

#include "packets.cuh"

// The first slots of the packets before and after one, along every axis but the last.
template <int D>
struct Links {
    Index previous[D - 1], next[D - 1];
};

template <int D>
struct Band {
    enum Field {
        U,
        FORCE,
        PRIMAL_STEP,
        DUAL_STEP,
        EXTRAPOLATION,
        DUAL,
        WEIGHTS = DUAL + D,
        FIELDS = WEIGHTS + D
    };

    float* values;
    Links<D>* links;
    Index pitch;

    // An odd number of cache lines, so that the arrays do not compete for the same sets of the cache.
    static Index pitch_for(Index packets) {
        constexpr int LINE = 16;
        return (ceiling_quotient(packets * PACKET, LINE) | 1) * LINE;
    }

    float& at(int field, Index slot) const { return values[field * pitch + slot]; }

    Relaxed<D> get(Index slot) const {
        Relaxed<D> pixel = {at(U, slot), at(FORCE, slot), at(PRIMAL_STEP, slot), at(DUAL_STEP, slot), {}, {}};
        for (int axis = 0; axis < D; ++axis) {
            pixel.dual[axis] = at(DUAL + axis, slot);
            pixel.weights[axis] = at(WEIGHTS + axis, slot);
        }
        return pixel;
    }

    void set(Index slot, Relaxed<D> pixel) const {
        at(U, slot) = at(EXTRAPOLATION, slot) = pixel.u;
        at(FORCE, slot) = pixel.force;
        at(PRIMAL_STEP, slot) = pixel.primal_step;
        at(DUAL_STEP, slot) = pixel.dual_step;
        for (int axis = 0; axis < D; ++axis) {
            at(DUAL + axis, slot) = pixel.dual[axis];
            at(WEIGHTS + axis, slot) = pixel.weights[axis];
        }
    }

    void blank(Index packet) const {
        for (int field = 0; field < FIELDS; ++field)
            memset(&at(field, packet * PACKET), 0, PACKET * sizeof(float));
    }

    void descend(Index first, Index stop) const {
        for (Index packet = first; packet < stop; ++packet) {
            const Links<D> link = links[packet];
            INDEPENDENT for (int k = 0; k < PACKET; ++k) {
                const Index slot = packet * PACKET + k;
                PerAxis<D> inflow;
                for (int axis = 0; axis < D - 1; ++axis)
                    inflow[axis] = get(link.previous[axis] + k).flux(axis);
                inflow[D - 1] = get(slot - 1).flux(D - 1);
                Relaxed<D> pixel = get(slot);
                at(EXTRAPOLATION, slot) = pixel.descend(inflow);
                at(U, slot) = pixel.u;
            }
        }
    }

    void ascend(Index first, Index stop) const {
        for (Index packet = first; packet < stop; ++packet) {
            const Links<D> link = links[packet];
            INDEPENDENT for (int k = 0; k < PACKET; ++k) {
                const Index slot = packet * PACKET + k;
                const float here = at(EXTRAPOLATION, slot);
                PerAxis<D> rise;
                for (int axis = 0; axis < D - 1; ++axis)
                    rise[axis] = at(EXTRAPOLATION, link.next[axis] + k) - here;
                rise[D - 1] = at(EXTRAPOLATION, slot + 1) - here;
                Relaxed<D> pixel = get(slot);
                pixel.ascend(rise);
                for (int axis = 0; axis < D; ++axis) at(DUAL + axis, slot) = pixel.dual[axis];
            }
        }
    }
};
