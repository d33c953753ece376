// The smallest kernel: if it runs, then the driver, the compiler and the device all work.
#include "threads.cuh"

__global__ void count_up(int* numbers, Index count) {
    select_image(count, numbers);
    for (Index i : grid_share(count)) numbers[i] = int(i);
}
