// A loop for work on runs of pixels.
#pragma once

#include "shape.cuh"
#include "threads.cuh"

constexpr int STRETCH = 32;  // The pixels of a line that one thread takes in turn, to need fewer atomics.

PORTABLE Index stretch_count(Index size, Index width) {
    return size / width * ceiling_quotient(width, STRETCH);
}

// Calls visit(stretch, first, stop) for this thread's stretches of lines of that width.
template <class Visit>
__device__ void for_each_stretch(Index size, Index width, Visit visit) {
    const Index per_line = ceiling_quotient(width, STRETCH);
    for (Index stretch : grid_share(stretch_count(size, width))) {
        const Index line = quotient(stretch, per_line), x = (stretch - line * per_line) * STRETCH;
        visit(stretch, line * width + x, line * width + lesser(x + STRETCH, width));
    }
}
