"""Separate objects, and what is measured on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..backends import select_backend
from ..backends.protocol import Backend
from ..caching import lazy
from ..image.arrays import readable, upload
from ..image.inputs import check_inputs
from ..image.layout import ChannelAxis
from ..statistics.bodies import Bodies
from .source import Source
from .tables import Levels, Table, intensity_columns, shape_columns


@dataclass(frozen=True, eq=False, repr=False)
class Objects:
    """Numbered objects. ``len`` counts them.

    Attributes
    ----------
    labels : array of int32
        0 for no object, and then from 1 in the order of each object's first pixel. It is the same
        kind of array as the image, on the same device.
    spacing : tuple of float
        The pixel size along each axis, as given.
    """

    labels: Any
    spacing: tuple[float, ...]
    _count: int
    _backend: str | Backend
    _source: Source

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<{len(self)} object{'s' * (len(self) != 1)} in an image of shape {tuple(self.labels.shape)}>"

    @lazy
    def table(self) -> Table:
        """A NumPy column for each measure, with a row for each object, as ``pandas.DataFrame`` takes it.

        Names and values are those of ``skimage.measure.regionprops_table``, with ``spacing``. Beside
        them are ``perimeter`` or ``surface_area``, by Crofton's formula, and ``touches_border``.
        """
        return self._table_in(self._source)

    def measure(self, image: Any, *, channel_axis: ChannelAxis = "auto") -> Table:
        """The `table`, with the intensities of another image or channel of the same scene.

        NaN, infinite and masked pixels are left out. ``channel_axis="auto"`` takes the one axis that
        the image has more than the labels.
        """
        shape = tuple(self.labels.shape)
        return self._table_in(self._source_of(image, _channel_axis(np.shape(image), shape, channel_axis)))

    def _table_in(self, source: Source) -> Table:
        shapes = shape_columns(self._bodies, tuple(self.labels.shape), self.spacing)
        return shapes | intensity_columns(self._levels(source), source.has_channels)

    def _source_of(self, image: Any, channel_axis: int | None) -> Source:
        inputs = check_inputs(image, select_backend(self._backend), channel_axis=channel_axis)
        return Source.copied_from(inputs, self._source.window)

    @lazy
    def _bodies(self) -> Bodies:
        backend, window = select_backend(self._backend), self._source.window
        with backend.device_of(self.labels):
            bodies = Bodies.of(backend, self._numbers(backend), len(self), self.spacing)
        return bodies.moved([side.start for side in window])

    def _levels(self, source: Source) -> Levels:
        backend = select_backend(self._backend)
        with backend.device_of(self.labels):
            return Levels.of(backend, self._numbers(backend), len(self), source.on(backend))

    def _numbers(self, backend: Backend) -> Any:
        return upload(readable(self.labels, "labels", backend)[self._source.window], backend, "int32")


def _channel_axis(given: tuple[int, ...], shape: tuple[int, ...], channel_axis: ChannelAxis) -> int | None:
    without = {None: tuple(given)} | {axis: (*given[:axis], *given[axis + 1 :]) for axis in range(len(given))}
    fitting = [axis for axis, rest in without.items() if rest == shape]
    if channel_axis != "auto":
        named = {channel_axis, channel_axis if channel_axis is None else channel_axis + len(given)}
        fitting = [axis for axis in fitting if axis in named]
    if not fitting:
        raise ValueError(f"image has shape {tuple(given)}, which does not go with labels of shape {shape}")
    if len(fitting) > 1:
        raise ValueError(f"the channels of an image of shape {tuple(given)} are unclear: pass channel_axis")
    return fitting[0]
