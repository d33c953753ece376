"""An image as its cleaning sees it, wherever it is kept."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .blemishes import Spans
from .overlays import Readable
from .probes import Probes, probe_positions

Change = Callable[[Backend, Array, Sequence[int]], Array]
"""Of a part of the stack, given where that begins."""


class Canvas(Readable, Protocol):
    """A float stack. No method changes it in place."""

    def probes(self, spans: Spans) -> Probes:
        """Of the block that has these indices."""

    def changed(self, change: Change) -> Self: ...

    def filtered(self, change: Callable[[Backend, Array], Array], reach: int) -> Self: ...

    def with_lines(self, sources: HostArray, axis: int) -> Self:
        """With those lines in the place of its own along a spatial axis."""


C = TypeVar("C", bound=Canvas)


class InMemory(NamedTuple):
    backend: Backend
    stack: Array

    def holding(self, value: HostArray) -> HostArray:
        holds = (self.stack == self.backend.asarray(value.reshape(-1, *[1] * (self.stack.ndim - 1)))).all(
            axis=0
        )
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

    def changed(self, change: Change) -> Self:
        return self._replace(stack=change(self.backend, self.stack, [0] * (self.stack.ndim - 1)))

    def filtered(self, change: Callable[[Backend, Array], Array], reach: int) -> Self:
        return self._replace(stack=change(self.backend, self.stack))

    def with_lines(self, sources: HostArray, axis: int) -> Self:
        return self._replace(stack=self.stack.take(self.backend.asarray(sources), 1 + axis))
