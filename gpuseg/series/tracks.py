"""The objects of a series."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from ..image.layout import ChannelAxis
from ..image.loading import spacing_ratios
from ..results.objects import Objects
from ..results.tables import Table
from .frames import check_frames, each_frame, naming_frame
from .lineage import Lineage
from .linking import Linker
from .packing import Packed, on_host
from .records import Kind, Record, restored


@dataclass(frozen=True, eq=False, repr=False)
class Tracks:
    """Objects that keep their labels over time. ``len`` counts the labels.

    Attributes
    ----------
    spacing : tuple of float
        The pixel size along each spatial axis, as given.
    """

    spacing: tuple[float, ...]
    _layers: Sequence[Packed]
    _parents: HostArray
    _records: Sequence[Record]
    _kind: Kind

    def __len__(self) -> int:
        return len(self._parents) - 1

    def __repr__(self) -> str:
        return f"<Tracks of {len(self)} object{'s' * (len(self) != 1)} in {len(self._layers)} frames>"

    @lazy
    def labels(self) -> Any:
        """int32, with time first, as the frames' kind of array: 0, or from 1 in the order of appearance."""
        return self._kind.stack(self._layers)

    def labels_in(self, frame: int) -> Any:
        """One frame of `labels`, which is all that has to fit in memory."""
        return self._kind.give(self._layers[frame].unpack())

    @lazy
    def table(self) -> Table:
        """As `Objects.table`, with a row for each object in each frame, by ``frame`` and then by ``label``.

        ``parent`` is the label of the object that this one came from by division, or 0.
        """
        return self._joined(self._table_of(index) for index in range(len(self._layers)))

    def measure(self, frames: Any, *, channel_axis: ChannelAxis = "auto") -> Table:
        """The `table`, with the intensities of other frames of the same scene, such as another channel's."""
        check_frames(frames)
        tables = []
        for index, frame in enumerate(each_frame(frames)):
            if index == len(self._layers):
                raise ValueError(f"frames has more than the {index} frames of the series")
            tables.append(self._table_of(index, frame, channel_axis))
        if len(tables) < len(self._layers):
            raise ValueError(f"frames has {len(tables)} frames, but the series has {len(self._layers)}")
        return self._joined(tables)

    def _table_of(self, index: int, image: Any = None, channel_axis: ChannelAxis = "auto") -> Table:
        result, labels = restored(self._records[index], self._kind), self._layers[index].unpack()
        present = np.unique(labels[labels > 0])
        numbers = np.zeros(len(self._parents), np.int32)
        numbers[present] = np.arange(1, len(present) + 1)
        objects = Objects(
            self._kind.give(numbers[labels]), self.spacing, len(present), result._backend, result._source
        )
        with naming_frame(index):
            table = objects.table if image is None else objects.measure(image, channel_axis=channel_axis)
        label = present.astype(table["label"].dtype)
        identity = {
            "frame": np.full_like(label, index),
            "label": label,
            "parent": self._parents[present].astype(label.dtype),
        }
        return identity | table | identity

    @staticmethod
    def _joined(tables: Iterable[Table]) -> Table:
        tables = list(tables)
        return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def track(records: Sequence[Record], kind: Kind, split: bool, min_size: float | None, gap: int) -> Tracks:
    shape, spacing = records[0].mask.shape, records[0].bare.spacing
    linker, numbers = Linker(shape, spacing_ratios(spacing, shape), split, gap), []
    for index, record in enumerate(records):
        with naming_frame(index):
            own = restored(record, kind).objects(split, min_size).labels
        numbers.append(Packed.of(linker.link(index, on_host(own, kind.backend))))
    lineage = Lineage(linker.lives)
    layers = list(map(Packed.of, lineage.relabel(map(Packed.unpack, numbers))))
    return Tracks(spacing, layers, np.array(lineage.parents), records, kind)
