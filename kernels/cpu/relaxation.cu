#include "schedule.cuh"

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

// Fills the band with load(pixel, its contacts, shares).
template <int D, class Load>
void pack(const Packets<D>& packets, Band<D> band, const Byte* contacts, const float* shares, Load load) {
    band.blank(0);
    band.blank(packets.count() - 1);
    share_out(packets.row_count(), packets.count() * PACKET, [=, &packets](Index row) {
        const Row<D> line(packets.shape, row * packets.shape[D - 1]);
        link_packets(packets, row, band.links);
        packets.for_each_in_row(row, [&](Index number, Index place, Index x) {
            int bits[PACKET];  // As wide as floats, so that a packet fills a vector of each.
            for (int k = 0; k < PACKET; ++k) bits[k] = contacts[place * PACKET + k];
            const auto fill = [&](int k, Pixel<D> pixel) {
                band.set(number * PACKET + k, load(pixel, bits[k], shares));
            };
            const auto fill_at_once = [&] {
                INDEPENDENT for (int k = 0; k < PACKET; ++k) fill(k, line.within(x + k));
            };
            // Each call is compiled knowing whether there are shares.
            if (x > 0 && x + PACKET <= line.width()) return shares ? fill_at_once() : fill_at_once();
            band.blank(number);
            for (int k = 0; k < PACKET && x + k < line.width(); ++k) fill(k, line.at(x + k));
        });
    });
}

template <int D>
void unpack(const Packets<D>& packets, Band<D> band, float* u, float* dual, bool* mask) {
    const Index size = packets.shape.size(), width = packets.shape[D - 1];
    share_out(packets.row_count(), packets.count() * PACKET, [=, &packets](Index row) {
        packets.for_each_in_row(row, [&](Index number, Index, Index x) {
            const Index start = row * width + x;
            specialise<PACKET>(lesser(width - x, Index(PACKET)), [&](Index length) {
                INDEPENDENT for (Index k = 0; k < length; ++k) {
                    const Relaxed<D> pixel = band.get(number * PACKET + k);
                    u[start + k] = pixel.u;
                    for (int axis = 0; axis < D; ++axis) dual[axis * size + start + k] = pixel.dual[axis];
                }
                for (Index k = 0; k < length; ++k)
                    mask[start + k] = is_inside(band.at(band.U, number * PACKET + k));
            });
        });
    });
}

// The one pass over every pixel. It puts bound ones on their side, and leaves a padded row of contacts for
// each.
template <int D>
void survey(Shape<D> shape, const bool* first_mask, const Byte* labels, float* u, float* dual, bool* mask,
            Byte* contacts) {
    const Index width = shape[D - 1], padded = places_in(shape)[D - 1] * PACKET;
    share_out(shape.size() / width, shape.size(), [=](Index row) {
        const Index start = row * width, stop = start + width;
        if (first_mask) {
            INDEPENDENT for (Index i = start; i < stop; ++i) u[i] = item(first_mask, i);
            for (int axis = 0; axis < D; ++axis)
                memset(dual + axis * shape.size() + start, 0, width * sizeof(float));
        }
        INDEPENDENT for (Index i = start; i < stop; ++i) u[i] = held_to_side(u[i], labels[i]);
        INDEPENDENT for (Index i = start; i < stop; ++i) mask[i] = labels[i] == OBJECT;
        Byte* own = contacts + row * padded;
        memset(own + padded - PACKET, 0, PACKET);
        Row<D>(shape, start).for_each([&](Pixel<D> pixel, Index x) { own[x] = contacts_of(pixel, labels); });
    });
}

// One block, and in place. Only the pixels that are free or beside a free one take the steps.
template <int D>
__global__ void primal_dual(const bool* first_mask, const float* force, const float* shares,
                            const Byte* labels, float* relaxed, bool* mask, Shape<D> shape,
                            PerAxis<D> weights, int steps, float balance) {
    select_image(shape.size(), first_mask, force, labels, mask);
    select_image(D * shape.size(), shares);
    select_image((1 + D) * shape.size(), relaxed);
    float *const u = relaxed, *const dual = relaxed + shape.size();
    const Buffer<Byte> contacts(places_in(shape).size() * PACKET);
    survey<D>(shape, first_mask, labels, u, dual, mask, contacts);
    const Packets<D> packets(shape, contacts);

    const Index pitch = Band<D>::pitch_for(packets.count());
    const Buffer<float> values(Band<D>::FIELDS * pitch);
    const Buffer<Links<D>> links(packets.count());
    const Band<D> band = {values, links, pitch};
    const auto load = [=](Pixel<D> pixel, int bits, const float* shares_if_any) {
        Relaxed<D> state = Relaxed<D>::load(pixel, u[pixel.index], dual);
        state.prepare(pixel, bits, force[pixel.index], {weights, shares_if_any, labels}, balance);
        return state;
    };
    pack<D>(packets, band, contacts, shares, load);
    for (; steps > 0; steps -= Schedule<D>::MOST_STEPS)
        Schedule<D>(packets, band, lesser(steps, Schedule<D>::MOST_STEPS)).run();
    unpack(packets, band, u, dual, mask);
}
