"""The table of a lazy label image, reduced block by block."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import dask.array as da
import numpy as np

from ..backends import select_backend
from ..backends.protocol import Backend, HostArray
from ..caching import lazy
from ..results.objects import Objects
from ..results.source import Source
from ..results.tables import Levels, Table, intensity_columns, shape_columns
from ..statistics.bodies import Bodies
from .blocks import block_sides
from .halos import Place, summarise_with_halo
from .inputs import lazy_stack


class Rows(NamedTuple):
    """What some blocks hold of each object, placed in the window that they cover."""

    numbers: HostArray
    bodies: Bodies
    levels: Levels

    @classmethod
    def of(
        cls, backend: Backend, place: Place, numbers: HostArray, image: HostArray, spacing: tuple[float, ...]
    ) -> Self:
        """`numbers` and `image` come with a halo."""
        framed = place.framed(numbers)
        present = np.union1d(framed[framed > 0], 0)
        count, dense = len(present) - 1, backend.asarray(np.searchsorted(present, framed).astype(np.int32))
        bodies = Bodies.of(backend, dense, count, spacing, margin=1).moved(
            np.subtract(place.start, 1).tolist()
        )
        within = backend.xp.ascontiguousarray(dense[(slice(1, -1),) * dense.ndim])
        levels = Levels.of(backend, within, count, Source(image[:, *place.core], (), True).on(backend))
        held = bodies.sizes > 0
        return cls(present[1:][held], bodies.select(held), Levels(*(column[held] for column in levels)))

    @classmethod
    def stacked(cls, blocks: Sequence["Rows"]) -> Self:
        numbers, bodies, levels = zip(*blocks, strict=True)
        return cls(
            np.concatenate(numbers),
            Bodies(*map(np.concatenate, zip(*bodies, strict=True))),
            Levels(*map(np.concatenate, zip(*levels, strict=True))),
        )

    def table(
        self, labels: HostArray, source: Source, shape: tuple[int, ...], spacing: tuple[float, ...]
    ) -> Table:
        """Given the label of each row, which is 0 to drop it."""
        kept = labels > 0
        bodies = self.bodies.select(kept).joined(labels[kept]).moved([side.start for side in source.window])
        levels = Levels(*(column[kept] for column in self.levels)).joined(labels[kept])
        return shape_columns(bodies, shape, spacing) | intensity_columns(levels, source.has_channels)


@dataclass(frozen=True, eq=False, repr=False)
class ChunkedObjects(Objects):
    """`Objects` whose ``labels`` are a lazy Dask array. `measure` reads them and the image once more."""

    _table: Table | None = None

    @lazy
    def table(self) -> Table:
        return self._table or self._table_in(self._source)

    def _source_of(self, image: Any, channel_axis: int | None) -> Source:
        window = self._source.window
        return Source(
            lazy_stack(da.asarray(image), channel_axis)[:, *window], window, channel_axis is not None
        )

    def _table_in(self, source: Source) -> Table:
        labels, halo = self.labels[source.window], (1,) * self.labels.ndim
        block = block_sides(source.pixels.shape, (1, *labels.chunksize), halo)
        measure = partial(_rows, self._backend, self.spacing)
        rows = Rows.stacked(
            summarise_with_halo(measure, [labels, source.pixels], block, halo).compute().ravel()
        )
        return rows.table(rows.numbers, source, self.labels.shape, self.spacing)


def _rows(
    backend: Any, spacing: tuple[float, ...], place: Place, labels: HostArray, image: HostArray
) -> Rows:
    return Rows.of(select_backend(backend), place, labels, image, spacing)
