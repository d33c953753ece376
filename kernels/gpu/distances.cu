// The exact distance transform, one axis at a time, as the lower envelope of parabolas along each line.
#include "shape.cuh"
#include "threads.cuh"

// A line's parabolas are the leaves of a binary tree. The envelopes of a node's two halves cross just once,
// and the node keeps where, so no thread takes more than the square of the tree's height in steps.
struct ParabolaTree {
    float* heights;
    int* crossings;  // A node is kept at the first leaf of its right half.
    int length;
    float squared_spacing;

    // The envelope at x of so many leaves, a power of two.
    __device__ float lowest(int first, int leaves, int x) const {
        ROLLED for (int half = leaves / 2; half; half /= 2) first +=
            first + half < length && x >= crossings[first + half] ? half : 0;
        return heights[first] + squared_spacing * square(float(x - first));
    }

    // The first place at which the right half lies lower.
    __device__ int crossing(int middle, int half) const {
        if (heights[middle - 1] == 0 && heights[middle] == 0) return middle;
        int low = 0, high = length;
        ROLLED while (low < high) {
            const int x = low + (high - low) / 2;
            const float left = lowest(middle - half, half, x), right = lowest(middle, half, x);
            if (greater(left, right) == infinity()) return right < left ? 0 : length;
            right < left ? high = x : low = x + 1;
        }
        return low;
    }
};

// In place, and from nothing along the first axis. A block takes a `bundle` of lines, and has room for them.
__global__ void spread_distances(const bool* mask, float* squared, float* heights, int* crossings,
                                 Lines lines, float spacing, int bundle, bool is_first, bool outside) {
    const int length = int(lines.length);
    select_image(lines.size(), mask, squared);
    select_image(Index(gridDim.x) * bundle * length, heights, crossings);
    const auto tree_of = [&](int line) {
        const Index start = (Index(blockIdx.x) * bundle + line) * length;
        return ParabolaTree{heights + start, crossings + start, length, square(spacing)};
    };
    for (Index job : jobs_of_block(ceiling_quotient(lines.count(), bundle))) {
        const int count = int(lesser(Index(bundle), lines.count() - job * bundle));
        // Neighbouring threads take pixels that are neighbours in global memory.
        const auto for_each_item = [&](auto visit) {
            ROLLED for (int item : block_share(count * length)) {
                const int line = lines.inner == 1 ? item / length : item % count;
                const int at = lines.inner == 1 ? item % length : item / count;
                visit(tree_of(line), at, lines.start(job * bundle + line) + at * lines.inner);
            }
            __syncthreads();
        };
        ROLLED for (int side = !outside; side < 2; ++side) {
            for_each_item([&](ParabolaTree tree, int at, Index i) {
                tree.heights[at] = mask[i] != side ? 0.0f : is_first ? infinity() : squared[i];
            });
            int half = 1;
            ROLLED for (; half < length; half *= 2) {
                const int nodes = (length - 1 + half) / (2 * half);
                ROLLED for (int node : block_share(count * nodes)) {
                    const ParabolaTree tree = tree_of(node / nodes);
                    const int middle = (node % nodes * 2 + 1) * half;
                    tree.crossings[middle] = tree.crossing(middle, half);
                }
                __syncthreads();
            }
            for_each_item([&](ParabolaTree tree, int at, Index i) {
                if (mask[i] == side) squared[i] = tree.lowest(0, half, at);
            });
        }
    }
}
