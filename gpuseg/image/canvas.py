"""An image as its cleaning sees it, wherever it is kept."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .blemishes import Spans
from .overlays import Readable
from .probes import Probes, evenly, lines_of, probe_positions

TRANSECTS, TRANSECT_PIXELS = 256, 1 << 19
"""At least so many are read, and more if they are short."""

Change = Callable[[Backend, Array, Sequence[int]], Array]
"""Of a part of the stack, given where that begins."""


class Canvas(Readable, Protocol):
    """A float stack. No method changes it in place."""

    @property
    def stack(self) -> Any: ...

    def probes(self, spans: Spans) -> Probes:
        """Of the block that has these indices."""

    def picked(self, indices: Spans) -> HostArray:
        """The stack at these sorted indices along each axis."""

    def changed(self, change: Change, reach: int = 0) -> Self:
        """A pixel's new value may depend on those within that reach."""

    def with_lines(self, sources: HostArray, axis: int) -> Self:
        """With those lines in the place of its own along a spatial axis."""


C = TypeVar("C", bound=Canvas)


def filtered(canvas: C, change: Callable[[Backend, Array], Array], reach: int) -> C:
    """By a change that is the same everywhere."""
    return canvas.changed(lambda backend, stack, _: change(backend, stack), reach)


def transects(canvas: Canvas, axis: int) -> HostArray:
    """``(channels, lines, length)``: lines along that axis, spread evenly."""
    shape = canvas.stack.shape[1:]
    count = math.ceil(max(TRANSECTS, TRANSECT_PIXELS / shape[axis]) ** (1 / (len(shape) - 1)))
    grid = [evenly(size, size if each == axis else count) for each, size in enumerate(shape)]
    lines = lines_of(canvas.picked(grid), axis)
    return np.where(np.isinf(lines), np.nan, lines)


class InMemory(NamedTuple):
    backend: Backend
    stack: Array

    def holding(self, value: HostArray) -> HostArray:
        holds = (self.stack.reshape(len(value), -1) == self.backend.asarray(value.reshape(-1, 1))).all(axis=0)
        return self.backend.to_host(self.backend.xp.flatnonzero(holds))

    def at(self, places: HostArray) -> HostArray:
        pixels = self.stack.reshape(len(self.stack), -1)
        return self.backend.to_host(pixels.take(self.backend.asarray(places), 1))

    def probes(self, spans: Spans) -> Probes:
        whole, shape = self.stack.shape[1:], tuple(map(len, spans))
        places = probe_positions(shape)
        if shape != whole:
            places = np.ravel_multi_index(tuple(map(np.take, spans, np.unravel_index(places, shape))), whole)
        return Probes.of(self.at(places), shape)

    def picked(self, indices: Spans) -> HostArray:
        return self.backend.to_host(self.stack[:, *map(self.backend.asarray, np.ix_(*indices))])

    def changed(self, change: Change, reach: int = 0) -> Self:
        return self._replace(stack=change(self.backend, self.stack, [0] * (self.stack.ndim - 1)))

    def with_lines(self, sources: HostArray, axis: int) -> Self:
        return self._replace(stack=self.stack.take(self.backend.asarray(sources), 1 + axis))
