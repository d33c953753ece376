#include "images.cuh"
#include "threads.cuh"

constexpr int BUNDLE = 16;

// One position of a bundle of lines.
struct Abreast {
    static constexpr int WIDTH = 4, PARTS = BUNDLE / WIDTH;
    typedef double Part __attribute__((vector_size(WIDTH * sizeof(double)), may_alias));

    Part parts[PARTS];

    double& operator[](int line) { return reinterpret_cast<double*>(parts)[line]; }

    void operator+=(const Abreast& other) {
        for (int k = 0; k < PARTS; ++k) parts[k] += other.parts[k];
    }

    void operator-=(const Abreast& other) {
        for (int k = 0; k < PARTS; ++k) parts[k] -= other.parts[k];
    }

    Abreast operator*(double factor) const {
        Abreast product;
        for (int k = 0; k < PARTS; ++k) product.parts[k] = parts[k] * factor;
        return product;
    }
};

// Every pass along one axis. A bundle of lines is copied side by side, so that one box slides along them all.
__global__ void box_passes(const float* stack, float* means, Lines lines, Index radius, int passes) {
    select_image(lines.size(), stack, means);
    const Index length = lines.length;
    const Buffer<Abreast> room(2 * length);
    const auto held = [&](int pass) { return room + pass % 2 * length; };

    for (Index bundle : grid_share(ceiling_quotient(lines.count(), BUNDLE))) {
        // The last bundle is filled up with repeats of the last line.
        Index starts[BUNDLE];
        bool are_adjacent = true;
        for (int k = 0; k < BUNDLE; ++k) {
            starts[k] = lines.start(lesser(bundle * BUNDLE + k, lines.count() - 1));
            are_adjacent &= starts[k] == starts[0] + k;
        }
        const auto for_each_item = [&](Abreast* copy, auto visit) {
            if (are_adjacent) {
                for (Index at = 0; at < length; ++at) {
                    INDEPENDENT for (int k = 0; k < BUNDLE; ++k)
                        visit(copy[at][k], starts[0] + at * lines.inner + k);
                }
                return;
            }
            for (Index at = 0; at < length; ++at) {
                for (int k = 0; k < BUNDLE; ++k) visit(copy[at][k], starts[k] + at * lines.inner);
            }
        };
        for_each_item(held(0), [&](double& value, Index i) { value = stack[i]; });
        for (int pass = 0; pass < passes; ++pass)
            slide_box<Abreast>(held(pass), held(pass + 1), {1, length, 1}, 0, length, radius);
        for_each_item(held(passes), [&](double value, Index i) { means[i] = float(value); });
    }
}
