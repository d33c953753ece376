// Connected components by lock-free union-find. A pixel's parent always comes before it, so a component's
// root ends up as its first pixel in whatever order the threads run.
#include "components.cuh"
#include "stretches.cuh"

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
    using Bits = unsigned long long;
    for (;;) {
        a = find_root(parents, a);
        b = find_root(parents, b);
        if (a == b) return;
        // This fails if another thread has given the later root a parent in the meantime.
        const Bits earlier = lesser(a, b), later = greater(a, b);
        if (atomicCAS(reinterpret_cast<Bits*>(&parents[later]), later, earlier) == later) return;
    }
}

// Each pixel starts under the first of its run, as far as a thread's stretch of the line shows that.
__global__ void plant_roots(const bool* mask, Index* parents, Index size, Index width) {
    select_image(size, mask, parents);
    for_each_stretch(size, width, [&](Index first, Index stop) {
        Index root = NO_COMPONENT;
        for (Index i = first; i < stop; ++i)
            parents[i] = root = !mask[i] ? NO_COMPONENT : root == NO_COMPONENT ? i : root;
    });
}

// Two runs in neighbouring lines need one link, which is made where the later of them begins.
template <int D>
__global__ void unite_neighbours(const bool* mask, Index* parents, Shape<D> shape) {
    select_image(shape.size(), mask, parents);
    for_each_stretch(shape.size(), shape[D - 1], [&](Index first, Index stop) {
        Point<D> point = shape.point(first);
        for (Index i = first; i < stop; ++i, ++point[D - 1]) {
            if (!mask[i]) continue;
            const Index x = point[D - 1];
            const bool begins = i == first || !mask[i - 1];
            Pixel<D>(shape, i, point).template for_each_around<true>([&](Index other, Point<D> offset) {
                if (!mask[other]) return;
                const bool other_begins = x + offset[D - 1] == 0 || !mask[other - 1];
                if (offset[D - 1] < 0 ? begins : other_begins && (begins || offset[D - 1] > 0))
                    unite(parents, i, other);
            });
        }
    });
}

// No other thread's atomicMin can go below the root, so a plain store will do.
__global__ void point_at_roots(const bool* mask, Index* parents, Index size) {
    select_image(size, mask, parents);
    volatile Index* current = parents;
    for (Index i : grid_share(size)) {
        if (mask[i]) current[i] = find_root(parents, current[i]);
    }
}

__global__ void mark_roots(const Index* roots, bool* is_root, Index size) {
    select_image(size, roots, is_root);
    for (Index i : grid_share(size)) is_root[i] = roots[i] == i;
}

// `touched` starts false, and is set at roots.
__global__ void mark_touched(const Index* roots, const bool* anchor, bool* touched, Index size) {
    select_image(size, roots, anchor, touched);
    volatile bool* marks = touched;  // Many threads may store the same mark.
    for (Index i : grid_share(size)) {
        if (anchor[i] && roots[i] != NO_COMPONENT) marks[roots[i]] = true;
    }
}

__global__ void keep_marked(const Index* roots, const bool* touched, bool* kept, Index size) {
    select_image(size, roots, touched, kept);
    for (Index i : grid_share(size)) kept[i] = roots[i] != NO_COMPONENT && touched[roots[i]];
}
