// Runs for work that must know where a pixel lies. To find that costs more than most maths, so a thread does
// it once for a strip: a run within a row, and those that follow it along the first axis.
#pragma once

#include "runs.cuh"
#include "shape.cuh"
#include "threads.cuh"

template <int D>
struct RowRun {
    Shape<D> shape;
    Point<D> point;
    Index index;
    int length;  // Less than RUN only at the end of a row.

    __device__ Point<D> point_at(int k) const {
        Point<D> moved = point;
        moved[D - 1] += k;
        return moved;
    }

    __device__ Pixel<D> pixel(int k) const { return {shape, index + k, point_at(k)}; }

    // Of a whole run. The compiler then sees that its pixels share their neighbours, and loads each once.
    __device__ Pixel<D> pixel_of_whole(int k) const {
        Pixel<D> found = pixel(k);
        if (k > 0) found.is_first[D - 1] = false;
        if (k < RUN - 1) found.is_last[D - 1] = false;
        return found;
    }

    // Calls visit(k, pixel).
    template <class Visit>
    __device__ void for_each_pixel(Visit visit) const {
        if (length == RUN) return for_each_in_run(RUN, [&](int k) { visit(k, pixel_of_whole(k)); });
        ROLLED for (int k = 0; k < length; ++k) visit(k, pixel(k));
    }
};

template <int D>
struct Strip {
    RowRun<D> first;
    int depth;

    template <class Visit>
    __device__ void for_each_run(Visit visit) const {
        RowRun<D> run = first;
        ROLLED for (int done = 0; done < depth; ++done, ++run.point[0], run.index += run.shape.stride(0))
            visit(run);
    }
};

// They are as shallow as gives every thread one, so that a small image still fills the device.
template <int D>
struct Strips {
    static constexpr Index MOST_DEPTH = 8;

    Shape<D> shape, layout;
    Index depth;

    __device__ explicit Strips(Shape<D> shape) : shape(shape), layout(shape) {
        layout[D - 1] = ceiling_quotient(shape[D - 1], RUN);
        depth = lesser(ceiling_quotient(layout.size(), Index(gridDim.x) * THREADS), Index(MOST_DEPTH));
        layout[0] = ceiling_quotient(shape[0], depth);
    }

    __device__ Index count() const { return layout.size(); }

    __device__ Strip<D> operator[](Index number) const {
        Point<D> point = layout.point(number);
        point[0] *= depth;
        point[D - 1] *= RUN;
        const int length = int(lesser(shape[D - 1] - point[D - 1], Index(RUN)));
        return {{shape, point, shape.index(point), length}, int(lesser(shape[0] - point[0], depth))};
    }
};

template <int D, class Visit>
__device__ void for_each_strip(Shape<D> shape, Visit visit) {
    const Strips<D> strips(shape);
    ROLLED for (Index number : grid_share(strips.count())) visit(strips[number]);
}

template <int D, class Visit>
__device__ void for_each_row_run(Shape<D> shape, Visit visit) {
    for_each_strip(shape, [&](Strip<D> strip) { strip.for_each_run(visit); });
}
