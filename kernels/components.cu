// Connected components by lock-free union-find. A pixel's parent always comes before it, so a component's
// root ends up as its first pixel in whatever order the threads run.
#include "components.cuh"
#include "shape.cuh"
#include "threads.cuh"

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

__global__ void plant_roots(const bool* mask, Index* parents, Index size) {
    select_image(size, mask, parents);
    for (Index i : grid_share(size)) parents[i] = mask[i] ? i : NO_COMPONENT;
}

template <int D>
__global__ void unite_neighbours(const bool* mask, Index* parents, Shape<D> shape) {
    select_image(shape.size(), mask, parents);
    for (Index i : grid_share(shape.size())) {
        if (!mask[i]) continue;
        Pixel<D>(shape, i).template for_each_around<true>([&](Index neighbour, Point<D>) {
            if (mask[neighbour]) unite(parents, i, neighbour);
        });
    }
}

__global__ void point_at_roots(const bool* mask, Index* parents, Index size) {
    select_image(size, mask, parents);
    for (Index i : grid_share(size)) {
        if (mask[i]) atomicMin(&parents[i], find_root(parents, i));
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
