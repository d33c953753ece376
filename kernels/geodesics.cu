#include "geodesics.cuh"
#include "phases.cuh"
#include "ranks.cuh"
#include "streams.cuh"

// `steps` is room for those after each of the `sampled` pixels.
template <int D>
__global__ void typical_steps(const float* image, const Byte* labels, float* typical, float* steps,
                              Index* scratch, Shape<D> shape, int channels, int sampled, Index stride) {
    select_image(channels * shape.size(), image);
    select_image(shape.size(), labels);
    select_image(STEP_TERMS, typical);
    select_image(D * sampled, steps);
    Phases phases(scratch);
    phases.run(ceiling_quotient(sampled, THREADS * SPAN), [&](Index job) {
        const int first = int(job) * THREADS * SPAN;
        ROLLED for (int k : block_share(lesser(sampled - first, THREADS * SPAN))) {
            const Pixel<D> pixel(shape, (first + k) * stride % shape.size());
            for (int axis = 0; axis < D; ++axis) {
                const float step =
                    sqrtf(squared_step(image, shape.size(), channels, pixel.index, pixel.next(axis)));
                steps[axis * sampled + first + k] = has_open_face(pixel, axis, labels) ? step : infinity();
            }
        }
    });
    phases.run(1, [&](Index) {
        Vector<float, 3> sums = {};
        ROLLED for (int i : block_share(D * sampled)) {
            if (steps[i] < infinity()) sums = sums + Vector<float, 3>{1, steps[i], square(steps[i])};
        }
        for (int power = 0; power < 3; ++power) sums[power] = block_reduce(sums[power], Sum());
        const float upper_quartile = quantile(steps, D * sampled, 0.75f);
        if (threadIdx.x != 0) return;
        typical[UPPER_QUARTILE] = upper_quartile;
        typical[MEAN_STEP] = greater(sums[1] / greater(sums[0], ONE), 1e-6f);
        typical[MEAN_SQUARE] = greater(sums[2] / greater(sums[0], ONE), 1e-12f);
    });
    phases.end();
}

template <int D>
__global__ void edge_shares(const float* image, const Byte* labels, const float* typical, float* shares,
                            Shape<D> shape, int channels, float least) {
    select_image(channels * shape.size(), image);
    select_image(shape.size(), labels);
    select_image(STEP_TERMS, typical);
    select_image(D * shape.size(), shares);
    const float scale = 1 / typical[MEAN_SQUARE];
    specialise<1, 2, 3, 4>(channels, [&](int count) {
        for_each_stencil(shape, [&](Pixel<D> pixel) {
            UNROLLED for (int axis = 0; axis < D; ++axis) {
                const float step = squared_step(image, shape.size(), count, pixel.index, pixel.next(axis));
                const float share = decay(has_open_face(pixel, axis, labels) ? scale * step : 0.0f);
                shares[pixel.face_after(axis)] = least + (1 - least) * share;
            }
        });
    });
}

// Copies so many planes, each turned to have this `height` and `width` if they differ from the source's.
template <class T>
__device__ void copy_planes(Phases& phases, const T* from, T* to, Index planes, Index height, Index width,
                            bool turns) {
    constexpr int ITEMS = 4096;
    const Index rows = planes * height, per_job = ceiling_quotient(ITEMS, width);
    phases.run(ceiling_quotient(rows, per_job), [=](Index job) {
        ROLLED for (Index row = job * per_job; row < lesser((job + 1) * per_job, rows); ++row) {
            const Index y = turns ? row % height : 0;
            const T* source = from + (row - y) * width + y;
            ROLLED for (int x : block_share(int(width))) to[row * width + x] =
                source[x * (turns ? height : 1)];
        }
    });
}

// Each plane is a phase. Where one job holds a whole plane, it takes them all, with barriers between.
template <int D>
__device__ void sweep(Phases& phases, Terrain<D> terrain, int axis, int direction) {
    const Index planes = axis ? terrain.shape[1] : terrain.shape[0];
    const Index spans = terrain.rows_in_plane(axis) * terrain.spans_in_row();
    const Index per_job = THREADS * ABREAST, jobs = ceiling_quotient(spans, per_job),
                depth = jobs == 1 ? planes : 1;
    ROLLED for (Index first = 1; first < planes; first += depth) {
        phases.run(jobs, [=](Index job) {
            ROLLED for (Index passed = first; passed < lesser(first + depth, planes); ++passed) {
                const Index plane = direction > 0 ? passed : planes - 1 - passed;
                ROLLED for (int span : block_share(int(lesser(spans - job * per_job, per_job))))
                    terrain.lower(axis, direction, plane, job * per_job + span);
                __syncthreads();
            }
        });
    }
}

// The last axis is swept on a copy whose last two axes are swapped. `turned` is room for the distances and
// the image, and `turned_labels` for the labels.
template <int D>
__global__ void geodesic_sweeps(const float* sources, const float* image, const Byte* labels,
                                const float* typical, float* distance, float* turned, Byte* turned_labels,
                                Index* scratch, Shape<D> shape, PerAxis<D> spacing, int channels, float toll,
                                int rounds) {
    const Index size = shape.size(), height = shape[D - 2], width = shape[D - 1],
                planes = D == 3 ? shape[0] : 1;
    select_image(size, sources, labels, distance, turned_labels);
    select_image(channels * size, image);
    select_image((1 + channels) * size, turned);
    select_image(STEP_TERMS, typical);
    const Terrain<D> upright = {shape,
                                spacing,
                                distance,
                                image,
                                labels,
                                channels,
                                typical[UPPER_QUARTILE],
                                toll * typical[MEAN_STEP]};
    Terrain<D> aslant = {shape,         spacing,  turned,        turned + size,
                         turned_labels, channels, upright.slack, upright.toll};
    for (int axis = D - 2; axis < D; ++axis) {
        aslant.shape[axis] = shape[2 * D - 3 - axis];
        aslant.spacing[axis] = spacing[2 * D - 3 - axis];
    }

    Phases phases(scratch);
    copy_planes(phases, sources, distance, planes, height, width, false);
    copy_planes(phases, image, turned + size, channels * planes, width, height, true);
    copy_planes(phases, labels, turned_labels, planes, width, height, true);
    ROLLED for (int done = 0; done < rounds * D * 2; ++done) {
        const int axis = done / 2 % D, direction = done % 2 ? -1 : 1;
        const bool is_last = axis == D - 1;
        if (is_last && direction > 0) copy_planes(phases, distance, turned, planes, width, height, true);
        sweep(phases, is_last ? aslant : upright, axis - is_last, direction);
        if (is_last && direction < 0) copy_planes(phases, turned, distance, planes, height, width, true);
    }
    phases.end();
}
