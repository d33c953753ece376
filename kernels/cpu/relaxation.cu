#include "band.cuh"

template <int D>
void link_packets(const Packets<D>& packets, Index row, Links<D>* links) {
    const Pixel<D> first(packets.places, row * packets.places[D - 1]);
    for (int axis = 0; axis < D - 1; ++axis) {
        const Index places = packets.places.stride(axis), rows = places / packets.places[D - 1];
        packets.for_each_in_row(row, [&](Index number, Index place, Index) {
            links[number].previous[axis] = first.has_previous(axis) ? PACKET * packets.number_at(place - places, row - rows) : 0;
            links[number].next[axis] = first.has_next(axis) ? PACKET * packets.number_at(place + places, row + rows) : 0;
        });
    }
}

// Fills the band with load(pixel).
template <int D, class Load>
void pack(const Packets<D>& packets, Band<D> band, Load load) {
    band.blank(0);
    band.blank(packets.count() - 1);
    share_out(packets.row_count(), packets.count() * PACKET, [=, &packets](Index row) {
        const Row<D> line(packets.shape, row * packets.shape[D - 1]);
        link_packets(packets, row, band.links);
        packets.for_each_in_row(row, [&](Index number, Index, Index x) {
            if (x > 0 && x + PACKET < line.width()) {
                INDEPENDENT for (int k = 0; k < PACKET; ++k) band.set(number * PACKET + k, load(line.within(x + k)));
                return;
            }
            band.blank(number);
            for (int k = 0; k < PACKET && x + k < line.width(); ++k) band.set(number * PACKET + k, load(line.at(x + k)));
        });
    });
}

// Each part sweeps over its slices, ascending just behind where it descends, while they are in the cache.
// The last slice of a part has to wait for the first of the next.
template <int D>
void take_steps(const Packets<D>& packets, Band<D> band, int steps) {
    const int parts = part_count(packets.count() * PACKET);
    const Buffer<Index> first_slices(parts + 1);
    for (Index part = 0, slice = 0; part <= parts; ++part) {
        while (packets.before_slice(slice) - 1 < (packets.count() - 2) * part / parts) ++slice;
        first_slices[part] = slice;
    }
    const auto before = [&](Index slice) { return packets.before_slice(slice); };
    for (int step = 0; step < steps; ++step) {
        in_parallel(parts, [&, band](int part) {
            for (Index slice = first_slices[part]; slice < first_slices[part + 1]; ++slice) {
                band.descend(before(slice), before(slice + 1));
                if (slice > first_slices[part]) band.ascend(before(slice - 1), before(slice));
            }
        });
        in_parallel(parts, [&, band](int part) {
            const Index stop = first_slices[part + 1];
            if (stop > first_slices[part]) band.ascend(before(stop - 1), before(stop));
        });
    }
}

template <int D>
void unpack(const Packets<D>& packets, Band<D> band, const Byte* labels, float* u, float* dual, bool* mask) {
    const Index size = packets.shape.size(), width = packets.shape[D - 1];
    share_out(packets.row_count(), size, [=, &packets](Index row) {
        packets.for_each_in_row(row, [&](Index number, Index, Index x) {
            specialise<PACKET>(lesser(width - x, Index(PACKET)), [&](Index length) {
                INDEPENDENT for (Index k = 0; k < length; ++k) {
                    const Relaxed<D> pixel = band.get(number * PACKET + k);
                    u[row * width + x + k] = pixel.u;
                    for (int axis = 0; axis < D; ++axis) dual[axis * size + row * width + x + k] = pixel.dual[axis];
                }
            });
        });
        INDEPENDENT for (Index i = row * width; i < (row + 1) * width; ++i) {
            u[i] = held_to_side(u[i], labels[i]);
            mask[i] = is_inside(u[i]);
        }
    });
}

// One block, and in place. Only the pixels that are free or beside a free one take the steps.
template <int D>
__global__ void primal_dual(float* u, float* dual, const float* force, const float* shares, const Byte* labels,
                            bool* mask, Shape<D> shape, PerAxis<D> weights, int steps, float balance) {
    select_image(shape.size(), u, force, labels, mask);
    select_image(D * shape.size(), dual, shares);
    const Packets<D> packets(shape, labels);
    const Index pitch = Band<D>::pitch_for(packets.count());
    const Buffer<float> values(Band<D>::FIELDS * pitch);
    const Buffer<Links<D>> links(packets.count());
    const Band<D> band = {values, links, pitch};

    pack(packets, band, [=](Pixel<D> pixel) {
        Relaxed<D> state = Relaxed<D>::load(pixel, u, dual, labels);
        state.prepare(pixel, force, {weights, shares, labels}, balance);
        return state;
    });
    take_steps(packets, band, steps);
    unpack(packets, band, labels, u, dual, mask);
}
