"""The steps that take an image's blemishes off it, wherever it is kept."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from ..backends.protocol import Array, Backend, HostArray, Label
from .arrays import upload
from .blemishes import find_blemishes
from .fills import with_wider_gaps
from .hints import Window
from .impulses import REACH, find_impulses, without_impulses
from .inputs import Inputs
from .overlays import Readable, find_overlay
from .probes import Probes, probe_positions

WHOLE_PICTURE = 0.8
"""An `init` that marks this share of the picture means the picture itself."""

Change = Callable[[Backend, Array, Sequence[int]], Array]
"""Of a part of the stack, given where that begins."""


class Canvas(Readable, Protocol):
    """A float stack. No method changes it in place."""

    def changed(self, change: Change) -> Self: ...

    def filtered(self, change: Callable[[Backend, Array], Array], reach: int) -> Self: ...

    def with_lines(self, sources: HostArray, axis: int) -> Self:
        """With those lines in the place of its own along a spatial axis."""


C = TypeVar("C", bound=Canvas)


def cleaned(canvas: C, probes: Probes, may_have_alpha: bool, keeps_surround: bool) -> tuple[C, C]:
    """Without impulses, and then with NaN for all that is not the picture. Each may be the one before."""
    if probes.show_drawing:
        return canvas, canvas
    if impulses := find_impulses(probes, canvas.at):
        canvas = canvas.filtered(partial(without_impulses, values=impulses), REACH)
    clean = canvas
    if found := find_blemishes(probes, may_have_alpha, keeps_surround):
        for axis, sources in found.mendings():
            clean = clean.with_lines(sources, axis)
        clean = clean.changed(found.set_aside)
        if any(fill.is_blended for fill in found.fills):
            clean = clean.filtered(with_wider_gaps, 1)
    if len(probes.shape) == 2 and (overlay := find_overlay(probes, clean)):
        clean = clean.changed(overlay.uncovered)
    return canvas, clean


def is_overruled(raw: Any, clean: Any, seeds: Any, init: Any) -> bool:
    """Whether an object seed lies on a blemish, or `init` takes the picture itself for the object."""
    if seeds is None and init is None:
        return False
    changed = ((clean != raw) & (raw == raw)).any(axis=0)
    if seeds is not None and (changed & (seeds == Label.OBJECT)).any():
        return True
    return init is not None and bool((~changed & (init != 0)).sum() > WHOLE_PICTURE * (~changed).sum())


def without_blemishes(backend: Backend, raw: Array, inputs: Inputs, window: Window) -> Array:
    """The `cleaned` stack of that window in memory, unless a hint means a blemish to stay."""
    canvas, shape = _InMemory(backend, raw), raw.shape[1:]
    probes = Probes.of(canvas.at(probe_positions(shape)), shape)
    canvas, clean = cleaned(canvas, probes, inputs.may_have_alpha, inputs.keeps_surround)
    hints = (None if hint is None else upload(hint[window], backend) for hint in (inputs.seeds, inputs.init))
    if clean is canvas or is_overruled(canvas.stack, clean.stack, *hints):
        return canvas.stack
    return backend.xp.ascontiguousarray(clean.stack, raw.dtype)


class _InMemory(NamedTuple):
    backend: Backend
    stack: Array

    def holding(self, value: HostArray) -> HostArray:
        holds = (self.stack == self.backend.asarray(value[..., None])).all(axis=0)
        return self.backend.to_host(self.backend.xp.flatnonzero(holds))

    def at(self, places: HostArray) -> HostArray:
        pixels = self.stack.reshape(len(self.stack), -1)
        return self.backend.to_host(pixels.take(self.backend.asarray(places), 1))

    def changed(self, change: Change) -> Self:
        return self._replace(stack=change(self.backend, self.stack, [0] * (self.stack.ndim - 1)))

    def filtered(self, change: Callable[[Backend, Array], Array], reach: int) -> Self:
        return self._replace(stack=change(self.backend, self.stack))

    def with_lines(self, sources: HostArray, axis: int) -> Self:
        return self._replace(stack=self.stack.take(self.backend.asarray(sources), 1 + axis))
