#include "images.cuh"
#include "threads.cuh"

constexpr int BOX_ROOM = 6144;  // As in boxes.py.

// Every pass along one axis. A block holds a `bundle` of lines in shared memory, and a thread slides the box
// along a `segment` of one of them.
__global__ void box_passes(const float* stack, float* means, Lines lines, Index radius, int passes,
                           int bundle, int segment) {
    __shared__ float held[2][BOX_ROOM];
    select_image(lines.size(), stack, means);
    const int length = int(lines.length), segments = (length + segment - 1) / segment;
    const int pitch = bundle | 1;  // Odd, so that both rows and columns spread over the memory banks.

    ROLLED for (Index job : jobs_of_block(ceiling_quotient(lines.count(), bundle))) {
        const int count = int(lesser(Index(bundle), lines.count() - job * bundle));
        // Neighbouring threads take items that are neighbours in global memory.
        const auto for_each_item = [&](auto visit) {
            ROLLED for (int item : block_share(count * length)) {
                const int line = lines.inner == 1 ? item / length : item % count;
                const int at = lines.inner == 1 ? item % length : item / count;
                visit(at * pitch + line, lines.start(job * bundle + line) + at * lines.inner);
            }
        };
        for_each_item([&](int slot, Index i) { held[0][slot] = stack[i]; });
        __syncthreads();
        ROLLED for (int pass = 0; pass < passes; ++pass) {
            ROLLED for (int part : block_share(count * segments)) {
                const int line = part % count, first = part / count * segment;
                slide_box(&held[pass % 2][line], &held[1 - pass % 2][line], {1, length, pitch}, first,
                          lesser(first + segment, length), radius);
            }
            __syncthreads();
        }
        for_each_item([&](int slot, Index i) { means[i] = held[passes % 2][slot]; });
        __syncthreads();
    }
}

// One pass, for lines too long for shared memory. Each thread slides the box along one segment of one line.
__global__ void box_pass(const float* stack, float* means, Lines lines, Index radius, Index segment) {
    select_image(lines.size(), stack, means);
    ROLLED for (Index job : grid_share(lines.count() * ceiling_quotient(lines.length, segment))) {
        const Index start = lines.start(job % lines.count()), first = job / lines.count() * segment;
        slide_box(stack + start, means + start, lines, first, lesser(first + segment, lines.length), radius);
    }
}
