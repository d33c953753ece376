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

constexpr Index STRIP = 64;

// The same for radius 1, where adding three floats is quicker than sliding a sum of doubles. A strip of lines
// lies between two rows of zeros, so that one flat loop makes a pass along any axis.
__global__ void narrow_box_passes(const float* stack, float* means, Lines lines, int passes) {
    select_image(lines.size(), stack, means);
    const Index strips = ceiling_quotient(lines.inner, STRIP), width = lesser(lines.inner, STRIP);
    const Index size = lines.length * width, padded = size + 2 * width;
    const Buffer<float> room(2 * padded);
    memset(room, 0, 2 * padded * sizeof(float));
    const auto held = [&](int pass) { return room + pass % 2 * padded + width; };

    for (Index strip : grid_share(lines.outer * strips)) {
        const Index column = strip % strips * STRIP,
                    start = lines.start(strip / strips * lines.inner + column);
        const Index rows = strips > 1 ? lines.length : 1;
        const Index bytes = (strips > 1 ? lesser(width, lines.inner - column) : size) * sizeof(float);
        for (Index at = 0; at < rows; ++at)
            memcpy(held(0) + at * width, stack + start + at * lines.inner, bytes);
        for (int pass = 0; pass < passes; ++pass) {
            const float* from = held(pass);
            float* to = held(pass + 1);
            INDEPENDENT for (Index i = 0; i < size; ++i) to[i] =
                (from[i - width] + from[i] + from[i + width]) / 3;
        }
        for (Index at = 0; at < rows; ++at)
            memcpy(means + start + at * lines.inner, held(passes) + at * width, bytes);
    }
}
