// Loops over short runs of pixels, so that on a CPU a loop over regions or neighbours can go around one that
// vectorises. On a GPU a batch is one pixel.
#pragma once

#include "shape.cuh"
#include "threads.cuh"

template <int MOST>
constexpr int BATCH_OF = ABREAST > 1 ? MOST : 1;

// Sets `chosen` if it is better. From a plain choice GCC makes a masked store, which is slow on AMD's
// processors.
PORTABLE void choose(int& chosen, int offered, bool is_better) {
    chosen ^= (chosen ^ offered) & -int(is_better);
}

// Pixels that follow each other in a row.
template <int D>
struct Batch {
    Pixel<D> pixel;  // The first.
    int length;
    int first, stop;  // Counted from it, with a pixel beyond each end if the row has one.

    // Calls visit(start, offset) for this row and those that share a corner with it, in raster order.
    template <class Visit>
    __device__ void for_each_row(Visit visit) const {
        pixel.for_each_around([&](Index start, Point<D> offset) {
            if (offset[D - 1] == 0) visit(start, offset);
        });
    }
};

template <int LENGTH, int D, class Visit>
__device__ void for_each_batch(Shape<D> shape, Visit visit) {
    const Index width = shape[D - 1], per_row = ceiling_quotient(width, LENGTH);
    for (Index batch : grid_share(shape.size() / width * per_row)) {
        const Index row = quotient(batch, per_row), x = (batch - row * per_row) * LENGTH;
        const int length = int(lesser(width - x, Index(LENGTH)));
        visit(Batch<D>{{shape, row * width + x}, length, -(x > 0), length + (x + length < width)});
    }
}
