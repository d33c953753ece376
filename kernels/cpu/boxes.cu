#include "images.cuh"
#include "threads.cuh"

constexpr int BUNDLE = 16;

// Every pass along one axis. A bundle of lines is copied side by side, so that one box slides along them all.
__global__ void box_passes(const float* stack, float* means, Lines lines, Index radius, int passes) {
    select_image(lines.size(), stack, means);
    const Index length = lines.length;
    const Buffer<float> room(2 * length * BUNDLE);
    const auto held = [&](int pass) { return room + pass % 2 * length * BUNDLE; };

    for (Index bundle : grid_share(ceiling_quotient(lines.count(), BUNDLE))) {
        // The last bundle is filled up with repeats of the last line.
        Index starts[BUNDLE];
        for (int k = 0; k < BUNDLE; ++k)
            starts[k] = lines.start(lesser(bundle * BUNDLE + k, lines.count() - 1));
        const bool are_abreast =
            starts[BUNDLE - 1] - starts[0] == BUNDLE - 1 && (bundle + 1) * BUNDLE <= lines.count();
        const auto for_each_item = [&](auto visit) {
            for (Index at = 0; at < length; ++at) {
                if (are_abreast) {
                    INDEPENDENT for (int k = 0; k < BUNDLE; ++k)
                        visit(at * BUNDLE + k, starts[0] + at * lines.inner + k);
                } else {
                    for (int k = 0; k < BUNDLE; ++k) visit(at * BUNDLE + k, starts[k] + at * lines.inner);
                }
            }
        };
        for_each_item([&](Index slot, Index i) { held(0)[slot] = stack[i]; });
        for (int pass = 0; pass < passes; ++pass)
            slide_box<BUNDLE>(held(pass), held(pass + 1), {1, length, BUNDLE}, 0, length, radius);
        for_each_item([&](Index slot, Index i) { means[i] = held(passes)[slot]; });
    }
}
