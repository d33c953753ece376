// What primal_dual keeps from one call to the next: u and the dual of each packet that has been in a band.
// All other pixels are on their side, with a dual of zero. Memory that no packet needs is never touched.
#pragma once

#include "packets.cuh"

template <int D>
struct Store {
    static constexpr int RECORD = (1 + D) * PACKET;

    float* values;
    int* records;  // How many there are, and then each place's, counted from 1. They start as zeros.

    int earlier = *records;

    bool is_new(Index place) const { return records[1 + place] > earlier; }

    float* record_at(Index place) const { return values + Index(records[1 + place] - 1) * RECORD; }

    // Gives each packet a record, and puts the pixels of those that have left the band on their side.
    void admit(const Packets<D>& packets, const Byte* labels) const {
        const Index across = packets.places[D - 1], width = packets.shape[D - 1];
        for (Index row = 0; row < packets.row_count(); ++row) {
            for (Index column = 0; earlier && column < across; ++column) {
                const Index place = row * across + column, x = column * PACKET;
                if (!records[1 + place] || packets.number_at(place, row)) continue;
                for (int k = 0; k < lesser(width - x, Index(PACKET)); ++k)
                    record_at(place)[k] = labels[row * width + x + k] == OBJECT;
            }
            packets.for_each_in_row(row, [&](Index, Index place, Index) {
                if (!records[1 + place]) records[1 + place] = ++*records;
            });
        }
    }
};
