// Connected components by lock-free union-find. Its nodes are the runs of pixels within each stretch of a
// line, named by their first pixel. A parent always comes before its child, so a component's root ends up as
// its first pixel in whatever order the threads run.
#include "components.cuh"
#include "stretches.cuh"

// A bit for each pixel of a stretch.
using Bits = unsigned long long;

PORTABLE int bit_length(Bits bits) {
#ifdef __CUDA_ARCH__
    return 64 - __clzll(bits);
#else
    return 63 - __builtin_clzll(2 * bits + 1);
#endif
}

__device__ inline Bits bits_of_stretch(const bool* mask, Index first, Index stop) {
    unsigned bits = 0;
    specialise<STRETCH>(int(stop - first), [&](int length) {
        INDEPENDENT for (int k = 0; k < length; ++k) bits |= unsigned(item(mask, first + k)) << k;
    });
    return bits;
}

// Calls visit(offset of its first pixel, its bits) for each run.
template <class Visit>
__device__ void for_each_run_in(Bits bits, Visit visit) {
    ROLLED while (bits) {
        const Bits lowest = bits & (0 - bits), run = bits & ~(bits + lowest);
        visit(bit_length(lowest) - 1, run);
        bits ^= run;
    }
}

// Halves the path on the way. Volatile loads see other threads' links, and atomicMin never undoes one.
__device__ inline Index find_root(Index* parents, Index pixel) {
    const volatile Index* current = parents;
    for (;;) {
        const Index parent = current[pixel], grandparent = current[parent];
        if (grandparent == parent) return parent;
        atomicMin(&parents[pixel], grandparent);
        pixel = grandparent;
    }
}

__device__ inline void unite(Index* parents, Index a, Index b) {
    for (;;) {
        a = find_root(parents, a);
        b = find_root(parents, b);
        if (a == b) return;
        // This fails if another thread has given the later root a parent in the meantime.
        const Bits earlier = lesser(a, b), later = greater(a, b);
        if (atomicCAS(reinterpret_cast<Bits*>(&parents[later]), later, earlier) == later) return;
    }
}

// `words` gets the bits of each stretch. `touched` may be null.
__global__ void plant_roots(const bool* mask, Index* words, Index* parents, bool* touched, Index size,
                            Index width) {
    select_image(size, mask, parents, touched);
    select_image(stretch_count(size, width), words);
    for_each_stretch(size, width, [&](Index stretch, Index first, Index stop) {
        for_each_run_in(words[stretch] = bits_of_stretch(mask, first, stop), [&](int offset, Bits) {
            parents[first + offset] = first + offset;
            if (touched) touched[first + offset] = false;
        });
    });
}

template <int D>
__global__ void unite_neighbours(const Index* words, Index* parents, Shape<D> shape) {
    Shape<D> stretches = shape;
    stretches[D - 1] = ceiling_quotient(shape[D - 1], STRETCH);
    select_image(stretches.size(), words);
    select_image(shape.size(), parents);
    for_each_stretch(shape.size(), shape[D - 1], [&](Index stretch, Index first, Index) {
        const Bits own = words[stretch];
        if (!own) return;
        Pixel<D>(stretches, stretch).template for_each_around<true>([&](Index other, Point<D> offset) {
            const Index side = offset[D - 1];
            const auto reach_of = [&](Bits run) {
                return side < 0   ? (run & 1) << (STRETCH - 1)
                       : side > 0 ? run >> (STRETCH - 1)
                                  : run | run << 1 | run >> 1;
            };
            const Bits theirs = words[other];
            if (!(reach_of(own) & theirs)) return;
            offset[D - 1] *= STRETCH;
            for_each_run_in(own, [&](int start, Bits run) {
                for_each_run_in(reach_of(run) & theirs, [&](int met, Bits) {
                    // Their run begins after the last gap before that pixel.
                    const int their_start = bit_length(~theirs & ((Bits(1) << met) - 1));
                    unite(parents, first + start, first + shape.index(offset) + their_start);
                });
            });
        });
    });
}

__global__ void point_at_roots(const Index* words, Index* parents, Index* roots, bool* is_root, Index size,
                               Index width) {
    select_image(stretch_count(size, width), words);
    select_image(size, parents, roots, is_root);
    for_each_stretch(size, width, [&](Index stretch, Index first, Index stop) {
        for (Index i = first; i < stop; ++i) roots[i] = NO_COMPONENT, is_root[i] = false;
        for_each_run_in(words[stretch], [&](int offset, Bits run) {
            const Index root = find_root(parents, first + offset);
            is_root[first + offset] = root == first + offset;
            for (int k = offset; k < bit_length(run); ++k) roots[first + k] = root;
        });
    });
}

__global__ void mark_touched(const Index* words, Index* parents, const bool* anchor, bool* touched,
                             Index size, Index width) {
    select_image(stretch_count(size, width), words);
    select_image(size, parents, anchor, touched);
    volatile bool* marks = touched;  // Many threads may store the same mark.
    for_each_stretch(size, width, [&](Index stretch, Index first, Index stop) {
        const Bits anchors = words[stretch] ? bits_of_stretch(anchor, first, stop) : 0;
        for_each_run_in(anchors ? words[stretch] : 0, [&](int offset, Bits run) {
            if (run & anchors) marks[find_root(parents, first + offset)] = true;
        });
    });
}

__global__ void keep_marked(const Index* words, Index* parents, const bool* touched, bool* kept, Index size,
                            Index width) {
    select_image(stretch_count(size, width), words);
    select_image(size, parents, touched, kept);
    Byte* bytes = reinterpret_cast<Byte*>(kept);  // Stores of bool do not vectorise.
    for_each_stretch(size, width, [&](Index stretch, Index first, Index stop) {
        unsigned bits = 0;
        for_each_run_in(words[stretch], [&](int offset, Bits run) {
            bits |= touched[find_root(parents, first + offset)] ? unsigned(run) : 0;
        });
        specialise<STRETCH>(int(stop - first), [&](int length) {
            INDEPENDENT for (int k = 0; k < length; ++k) bytes[first + k] = bits >> k & 1;
        });
    });
}
