#include "solvers.cuh"
#include "streams.cuh"

__global__ void sign_step(const float* force, const bool* mask, const Byte* labels, bool* moved, Index size) {
    select_image(size, force, mask, labels, moved);
    const auto side = [](Index, float pull, bool inside, Byte label) {
        return side_by_sign(pull, inside, label);
    };
    map_pixels(size, moved, side, force, mask, labels);
}

__global__ void relax(const bool* mask, float* u, float* dual, Index size, int axes) {
    select_image(size, mask, u);
    select_image(axes * size, dual);
    map_pixels(
        size, u, [](Index, bool inside) { return float(inside); }, mask);
    map_pixels(axes * size, dual, [](Index) { return 0.0f; });
}
