// The pixels that primal_dual works on, as a list of packets: a few pixels side by side in a row.
// The list is in the image's order, and begins and ends with a blank packet. Number 0 stands for "none".
#pragma once

#include "relaxation.cuh"
#include "streams.cuh"

constexpr int PACKET = 8;
constexpr Index PIXELS_IN_A_PART = 1 << 15;  // Fewer are not worth another thread.

inline int part_count(Index pixels) {
    constexpr int PARTS_FOR_A_THREAD = 4;
    const int threads = current_launch->threads;
    return int(
        clamp(pixels / PIXELS_IN_A_PART, Index(1), Index(threads == 1 ? 1 : PARTS_FOR_A_THREAD * threads)));
}

// Calls visit(item) for each of `count` items that have so many `pixels` in all.
template <class Visit>
void share_out(Index count, Index pixels, Visit visit) {
    const int parts = part_count(pixels);
    in_parallel(parts, [=](int part) {
        for (Index item : part_of(count, part, parts)) visit(item);
    });
}

// A place is where a packet could be.
template <int D>
Shape<D> places_in(Shape<D> shape) {
    shape[D - 1] = ceiling_quotient(shape[D - 1], PACKET);
    return shape;
}

template <int D>
class Packets {
   public:
    const Shape<D> shape, places;

    Packets(Shape<D> shape, const Byte* contacts)
        : shape(shape),
          places(places_in(shape)),
          numbers(places.size()),
          columns(places.size()),
          row_starts(row_count() + 1) {
        number_needed(contacts);
    }

    Index row_count() const { return places.size() / places[D - 1]; }

    // Including the first blank one.
    Index before_row(Index row) const { return row_starts[row]; }
    Index count() const { return before_row(row_count()) + 1; }

    // The number of the packet at a place that lies in `row`, or 0.
    Index number_at(Index place, Index row) const {
        return numbers[place] ? before_row(row) + numbers[place] - 1 : 0;
    }

    // Calls visit(number, place, x) for each of a row's packets.
    template <class Visit>
    void for_each_in_row(Index row, Visit visit) const {
        const Index start = row * places[D - 1], first = before_row(row), count = before_row(row + 1) - first;
        for (Index k = 0; k < count; ++k)
            visit(first + k, start + columns[start + k], Index(columns[start + k]) * PACKET);
    }

   private:
    const Buffer<unsigned> numbers;  // Counted from 1 in each row.
    const Buffer<unsigned> columns;  // Of each row's packets, in turn.
    const Buffer<Index> row_starts;

    // The pixels that steer are needed, and so are their next neighbours.
    void number_needed(const Byte* contacts) {
        using Word = unsigned long long;
        static_assert(PACKET == sizeof(Word), "a place's contacts are read as one word");
        constexpr Word STEERING = ~Word(0) / 0xFF << STEERS;
        const auto contacts_at = [=](Index place) {
            Word word;
            memcpy(&word, contacts + place * PACKET, PACKET);
            return word;
        };
        share_out(row_count(), shape.size(), [this, contacts, contacts_at, places = places](Index row) {
            const Pixel<D> first(places, row * places[D - 1]);
            unsigned count = 0;
            for (Index column = 0; column < places[D - 1]; ++column) {
                const Index place = first.index + column;
                Word around = contacts_at(place) | (column ? contacts[place * PACKET - 1] : 0);
                for (int axis = 0; axis < D - 1; ++axis) around |= contacts_at(first.previous(axis) + column);
                const bool is_needed = around & STEERING;
                columns[first.index + count] = unsigned(column);
                count += is_needed;
                numbers[place] = is_needed * count;
            }
            row_starts[row + 1] = count;
        });
        row_starts[0] = 1;
        for (Index row = 0; row < row_count(); ++row) row_starts[row + 1] += row_starts[row];
    }
};
