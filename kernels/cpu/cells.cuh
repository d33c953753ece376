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

constexpr int BYTES_FOR_A_COLUMN = 12;

// The cells that a thread takes at a time: a row of them, from `first` on.
template <int D>
struct CellGroup {
    Tiling<D> tiling;
    Index first;
    void* room;
    Index count = tiling.cells[D - 1], width = tiling.pixels[D - 1];
    Index factor = lesser(tiling.factors[D - 1], width);

    // Calls visit(start) for each row of pixels.
    template <class Visit>
    void for_each_row(Visit visit) const {
        tiling.for_each_row(first, [&](Index start, Index) { visit(start); });
    }

    // The last cell is padded to a whole one.
    template <class Values>
    Columns<Values> columns_of() const {
        static_assert(sizeof(Values) <= BYTES_FOR_A_COLUMN, "the columns must fit their room");
        return {static_cast<typename Values::Item*>(room), count * factor};
    }

    // Adds down the columns, and then across those of each cell.
    template <class TermsAt, class Deliver>
    void sum(TermsAt terms_at, Deliver deliver) const {
        using Sums = decltype(terms_at(first));
        const Columns<Sums> columns = columns_of<Sums>();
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
    }

    // Calls visit(i, of_cell(the cell of i)) for each pixel.
    template <class OfCell, class Visit>
    void spread(OfCell of_cell, Visit visit) const {
        using Values = decltype(of_cell(first));
        const Columns<Values> columns = columns_of<Values>();
        specialise<1, 2, 4>(factor, [&](Index side) {
            INDEPENDENT for (Index cell = 0; cell < count; ++cell) {
                const Values values = of_cell(first + cell);
                for (Index x = 0; x < side; ++x) columns.set(cell * side + x, values);
            }
        });
        for_each_row([&](Index start) {
            INDEPENDENT for (Index x = 0; x < width; ++x) visit(start + x, columns.get(x));
        });
    }
};

template <int D, class Visit>
void for_each_cell_group(Tiling<D> tiling, int planes, Visit visit) {
    const Index across = tiling.cells[D - 1];
    const Buffer<Byte> room(2 * tiling.pixels[D - 1] * BYTES_FOR_A_COLUMN);  // Padding at most doubles a row.
    for (Index row : grid_share(tiling.cells.size() / across)) {
        for (int plane = 0; plane < planes; ++plane) visit(plane, CellGroup<D>{tiling, row * across, room});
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
