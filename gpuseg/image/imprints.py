"""What a camera or a display puts at one place in every slice of a stack: hot pixels and overlays."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .blemishes import Spans
from .canvas import Canvas, filtered
from .layout import stack_axis
from .overlays import drawn_places
from .places import Places
from .probes import Probes, probe_positions

DEPTHS = np.array([0.1, 0.5, 0.9])
"""Of the slices that are read."""


class Imprints(NamedTuple):
    axis: int
    """The one along which the slices follow each other."""
    indices: HostArray
    """``(2, n)``, in a slice."""
    stand_ins: HostArray
    """Likewise. They are negative for what is too wide to fill in."""

    def uncovered(self, backend: Backend, stack: Array, corner: Sequence[int]) -> Array:
        """The part of the image that begins at `corner`, without them."""
        stack = stack.copy()
        slices = backend.xp.moveaxis(stack, 1 + self.axis, 1)
        own, other = (each - np.c_[np.delete(corner, self.axis)] for each in (self.indices, self.stand_ins))
        is_here, is_filled = (
            ((each >= 0) & (each < np.c_[list(slices.shape[2:])])).all(0) for each in (own, other)
        )
        is_filled &= is_here
        slices[..., *backend.asarray(own[:, is_here])] = np.nan
        slices[..., *backend.asarray(own[:, is_filled])] = slices[..., *backend.asarray(other[:, is_filled])]
        return stack


def find_imprints(probes: Probes, canvas: Canvas, spans: Spans) -> Imprints | None:
    """`spans` are the indices that are still the picture."""
    axis = stack_axis(probes.shape)
    height, width = np.delete(probes.shape, axis).tolist()
    depths = spans[axis].take((DEPTHS * len(spans[axis])).astype(int), mode="clip")
    found = _overlays(canvas, axis, depths, (height, width))
    if probes.least_spike and len(np.unique(depths)) == len(depths):
        marked = filtered(canvas.with_lines(depths, axis), partial(_mark_spikes, axis, probes.least_spike), 1)
        found = np.union1d(found, marked.with_lines(np.arange(1), axis).holding(np.ones(1)))
    if not len(found):
        return None
    places = Places(found, (height, width))
    return Imprints(axis, places.indices, np.array(np.divmod(places.stand_ins(), width)))


def _overlays(canvas: Canvas, axis: int, depths: HostArray, shape: tuple[int, int]) -> HostArray:
    """The places of those of any slice, if most have much the same. A label's digits change."""

    def drawn_at(depth: int) -> HostArray:
        plane = canvas.with_lines(np.array([depth]), axis)
        return drawn_places(Probes.of(plane.at(probe_positions(shape)), shape), plane)

    found = list(map(drawn_at, depths[:-1]))
    if any(map(len, found)):
        found.append(drawn_at(depths[-1]))
    places, counts = np.unique(np.concatenate(found), return_counts=True)
    return places if 2 * (counts > 1).sum() > len(places) else places[:0]


def _mark_spikes(axis: int, least: float, backend: Backend, slices: Array) -> Array:
    """1 where a pixel or two stand out from their slice's others in all slices, and else 0."""
    xp = backend.xp
    with np.errstate(invalid="ignore", over="ignore"):
        grey = xp.ascontiguousarray(xp.moveaxis(slices.sum(axis=0), axis, 0), "float32")
        # As one plane, in which no pixel has its twin beside it. As a volume, it needs no other kernel.
        rows = grey.reshape(1, -1, grey.shape[2])
        labels = xp.zeros(rows.shape, "uint8")
        backend.ignore_non_finite(rows[None], labels)
        rises = (rows - backend.despike(rows, labels)).reshape(grey.shape)
        is_spike = abs(rises).min(axis=0) > least * len(slices) ** 0.5
    return xp.broadcast_to(xp.expand_dims(is_spike.astype(slices.dtype), axis), slices.shape)
