#include "schedule.cuh"
#include "store.cuh"

template <int D>
void link_packets(const Packets<D>& packets, Index row, Links<D>* links) {
    const Pixel<D> first(packets.places, row * packets.places[D - 1]);
    for (int axis = 0; axis < D - 1; ++axis) {
        const Index places = packets.places.stride(axis), rows = places / packets.places[D - 1];
        packets.for_each_in_row(row, [&](Index number, Index place, Index) {
            links[number].previous[axis] =
                first.has_previous(axis) ? PACKET * packets.number_at(place - places, row - rows) : 0;
            links[number].next[axis] =
                first.has_next(axis) ? PACKET * packets.number_at(place + places, row + rows) : 0;
        });
    }
}

// Fills the band from the store, and from the mask for packets that are new to it.
template <int D>
void pack(const Packets<D>& packets, Band<D> band, Store<D> store, const bool* mask, const Byte* contacts,
          const float* force, Faces<D> faces, float balance) {
    band.blank(0);
    band.blank(packets.count() - 1);
    share_out(packets.row_count(), packets.count() * PACKET, [=, &packets](Index row) {
        const Row<D> line(packets.shape, row * packets.shape[D - 1]);
        link_packets(packets, row, band.links);
        packets.for_each_in_row(row, [&](Index number, Index place, Index x) {
            int bits[PACKET];  // As wide as floats, so that a packet fills a vector of each.
            for (int k = 0; k < PACKET; ++k) bits[k] = contacts[place * PACKET + k];
            static constexpr float BLANK[Store<D>::RECORD] = {};
            const bool is_new = store.is_new(place);
            const float* record = is_new ? BLANK : store.record_at(place);
            Byte sides[PACKET] = {}, bonds[PACKET] = {};
            specialise<PACKET>(lesser(line.width() - x, Index(PACKET)), [&](Index length) {
                if (is_new) memcpy(sides, mask + line.first.index + x, length);
                memcpy(bonds, faces.labels + line.first.index + x, length);
            });
            float kept[1 + D][PACKET];
            memcpy(kept, record, sizeof kept);
            INDEPENDENT for (int k = 0; k < PACKET; ++k) kept[0][k] =
                float(bonds[k] == FREE) * kept[0][k] + float(obey(sides[k], bonds[k]));
            const auto fill = [&](int k, Pixel<D> pixel) {
                Relaxed<D> state = {kept[0][k]};
                for (int axis = 0; axis < D; ++axis) state.dual[axis] = kept[1 + axis][k];
                state.prepare(pixel, bits[k], force[pixel.index], faces, balance);
                band.set(number * PACKET + k, state);
            };
            const auto fill_at_once = [&] {
                INDEPENDENT for (int k = 0; k < PACKET; ++k) fill(k, line.within(x + k));
            };
            // Each call is compiled knowing whether there are shares.
            if (x > 0 && x + PACKET <= line.width()) return faces.shares ? fill_at_once() : fill_at_once();
            band.blank(number);
            for (int k = 0; k < PACKET && x + k < line.width(); ++k) fill(k, line.at(x + k));
        });
    });
}

template <int D>
void unpack(const Packets<D>& packets, Band<D> band, Store<D> store, bool* mask) {
    const Index width = packets.shape[D - 1];
    share_out(packets.row_count(), packets.count() * PACKET, [=, &packets](Index row) {
        packets.for_each_in_row(row, [&](Index number, Index place, Index x) {
            float* record = store.record_at(place);
            for (int field = 0; field <= D; ++field) {
                const float* values = &band.at(field ? band.DUAL + field - 1 : band.U, number * PACKET);
                memcpy(record + field * PACKET, values, PACKET * sizeof(float));
            }
            specialise<PACKET>(lesser(width - x, Index(PACKET)), [&](Index length) {
                INDEPENDENT for (Index k = 0; k < length; ++k) mask[row * width + x + k] =
                    is_inside(record[k]);
            });
        });
    });
}

// The one pass over every pixel. It puts bound ones on their side, and leaves a padded row of contacts for
// each.
template <int D>
void survey(Shape<D> shape, const Byte* labels, bool* mask, Byte* contacts) {
    const Index width = shape[D - 1], padded = places_in(shape)[D - 1] * PACKET;
    share_out(shape.size() / width, shape.size(), [=](Index row) {
        const Index start = row * width, stop = start + width;
        INDEPENDENT for (Index i = start; i < stop; ++i) mask[i] = labels[i] == OBJECT;
        Byte* own = contacts + row * padded;
        memset(own + padded - PACKET, 0, PACKET);
        Row<D>(shape, start).for_each([&](Pixel<D> pixel, Index x) { own[x] = contacts_of(pixel, labels); });
    });
}

// One block. Only the pixels that are free or beside a free one take the steps.
template <int D>
__global__ void primal_dual(const bool* mask, const float* force, const float* shares, const Byte* labels,
                            float* stored, int* records, bool* moved, Shape<D> shape, PerAxis<D> weights,
                            int steps, float balance) {
    select_image(shape.size(), mask, force, labels, moved);
    select_image(D * shape.size(), shares);
    select_image(Store<D>::RECORD * places_in(shape).size(), stored);
    select_image(1 + places_in(shape).size(), records);
    const Buffer<Byte> contacts(places_in(shape).size() * PACKET);
    survey<D>(shape, labels, moved, contacts);
    const Packets<D> packets(shape, contacts);
    const Store<D> store = {stored, records};
    store.admit(packets, labels);

    const Index pitch = Band<D>::pitch_for(packets.count());
    const Buffer<float> values(Band<D>::FIELDS * pitch);
    const Buffer<Links<D>> links(packets.count());
    const Band<D> band = {values, links, pitch};
    pack<D>(packets, band, store, mask, contacts, force, {weights, shares, labels}, balance);
    for (; steps > 0; steps -= Schedule<D>::MOST_STEPS)
        Schedule<D>(packets, band, lesser(steps, Schedule<D>::MOST_STEPS)).run();
    unpack(packets, band, store, moved);
}
