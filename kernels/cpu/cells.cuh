// The loops of gpu/cells.cuh, by whole rows of cells.
#pragma once

#include "grids.cuh"
#include "streams.cuh"

// A Vector for each column of pixels, stored item by item.
template <class Values>
struct Columns {
    typename Values::Item* items;
    Index width;

    Values get(Index x) const {
        Values values;
        for (int k = 0; k < Values::LENGTH; ++k) values[k] = items[k * width + x];
        return values;
    }

    void set(Index x, Values values) const {
        for (int k = 0; k < Values::LENGTH; ++k) items[k * width + x] = values[k];
    }
};

// The cells that a thread takes at a time: a row of them, from `first` on.
template <int D>
struct CellGroup {
    Tiling<D> tiling;
    Index first;
    Index count = tiling.cells[D - 1], width = tiling.pixels[D - 1];
    Index factor = lesser(tiling.factors[D - 1], width);

    // Calls visit(start) for each row of pixels.
    template <class Visit>
    void for_each_row(Visit visit) const {
        tiling.for_each_row(first, [&](Index start, Index) { visit(start); });
    }

    // Calls run(columns), with a last cell that is padded to a whole one.
    template <class Values, class Run>
    void with_columns(Run run) const {
        const Buffer<typename Values::Item> room(Values::LENGTH * count * factor);
        run(Columns<Values>{room, count * factor});
    }

    // Adds down the columns, and then across those of each cell.
    template <class TermsAt, class Deliver>
    void sum(TermsAt terms_at, Deliver deliver) const {
        using Sums = decltype(terms_at(first));
        with_columns<Sums>([&](Columns<Sums> columns) {
            memset(columns.items, 0, columns.width * sizeof(Sums));
            for_each_row([&](Index start) {
                INDEPENDENT for (Index x = 0; x < width; ++x)
                    columns.set(x, columns.get(x) + terms_at(start + x));
            });
            specialise<2, 4>(factor, [&](Index side) {
                INDEPENDENT for (Index cell = 0; cell < count; ++cell) {
                    Sums sums = columns.get(cell * side);
                    for (Index x = 1; x < side; ++x) sums = sums + columns.get(cell * side + x);
                    deliver(first + cell, sums);
                }
            });
        });
    }

    // Calls visit(i, of_cell(the cell of i)) for each pixel.
    template <class OfCell, class Visit>
    void spread(OfCell of_cell, Visit visit) const {
        using Values = decltype(of_cell(first));
        with_columns<Values>([&](Columns<Values> columns) {
            specialise<2, 4>(factor, [&](Index side) {
                INDEPENDENT for (Index cell = 0; cell < count; ++cell) {
                    const Values values = of_cell(first + cell);
                    for (Index x = 0; x < side; ++x) columns.set(cell * side + x, values);
                }
            });
            for_each_row([&](Index start) {
                INDEPENDENT for (Index x = 0; x < width; ++x) visit(start + x, columns.get(x));
            });
        });
    }
};

template <int D, class Visit>
void for_each_cell_group(Tiling<D> tiling, int planes, Visit visit) {
    const Index across = tiling.cells[D - 1];
    for (Index row : grid_share(tiling.cells.size() / across)) {
        for (int plane = 0; plane < planes; ++plane) visit(plane, CellGroup<D>{tiling, row * across});
    }
}

template <int D, class Result, class OfCell, class Compute, class... T>
void map_pixels_in_cells(Tiling<D> tiling, Result* result, OfCell of_cell, Compute compute,
                         const T*... arrays) {
    for_each_cell_group(tiling, 1, [&](int, const CellGroup<D>& group) {
        group.spread(of_cell,
                     [&](Index i, auto values) { result[i] = compute(i, values, item(arrays, i)...); });
    });
}
