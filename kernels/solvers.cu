#include "solvers.cuh"
#include "streams.cuh"

__global__ void sign_step(const float* force, const bool* mask, const Byte* labels, bool* moved, Index size) {
    select_image(size, force, mask, labels, moved);
    const auto side = [](Index, float pull, bool inside, Byte label) {
        return side_by_sign(pull, inside, label);
    };
    map_pixels(size, moved, side, force, mask, labels);
}
