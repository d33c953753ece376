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

constexpr Index PIECE = 4096;

// One or two passes of radius 1, as five taps, and not in place. Along any axis, one flat loop takes all that
// has the same neighbours.
__global__ void narrow_box_passes(const float* stack, float* means, Lines lines, bool twice) {
    select_image(lines.size(), stack, means);
    const Index inner = lines.inner, slab = lines.length * inner, pieces = ceiling_quotient(slab, PIECE);
    const Index ends[] = {1, lesser<Index>(2, lines.length - 1), lines.length - 2, lines.length - 1,
                          lines.length};
    const float third = 1.0f / 3, next = twice ? 2.0f / 9 : third, far = twice ? 1.0f / 9 : 0;
    for (Index piece : grid_share(lines.outer * pieces)) {
        const Index line = quotient(piece, pieces);
        Index start = (piece - line * pieces) * PIECE;
        const Index stop = lesser(start + PIECE, slab);
        UNROLLED for (const Index end : ends) {
            const Index count = lesser(end * inner, stop) - start;
            if (count <= 0) continue;
            static constexpr float NOTHING[PIECE] = {};
            const auto at = [&](Index by) {
                const Index there = start + by * inner;
                return there >= 0 && there < slab ? stack + line * slab + there : NOTHING;
            };
            const float *a = at(-2), *b = at(-1), *c = at(0), *d = at(1), *e = at(2);
            // The first pass leaves nothing beyond the border for the second to bring back.
            const float own = third - far * ((b == NOTHING) + (d == NOTHING));
            float* to = means + line * slab + start;
            INDEPENDENT for (Index i = 0; i < count; ++i) to[i] =
                own * c[i] + next * (b[i] + d[i]) + far * (a[i] + e[i]);
            start += count;
        }
    }
}
