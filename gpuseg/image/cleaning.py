"""The steps that take an image's blemishes off it, wherever it is kept."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np

from ..backends import select_backend
from ..backends.protocol import Array, Backend, HostArray, Label
from .arrays import upload
from .bands import find_bands
from .blemishes import Blemish, Spans, find_blemishes
from .canvas import C, InMemory, filtered
from .fading import find_fading
from .fills import with_wider_gaps
from .headers import find_header
from .hints import Window
from .imprints import find_imprints
from .impulses import REACH, find_impulses, without_impulses
from .inputs import Inputs
from .overlays import find_overlay
from .probes import Probes, lines_of, probe_grids
from .raster_search import find_raster
from .ruling_search import find_rulings
from .rulings import WIDEST_BRIDGE
from .stretches import find_stretches
from .wrapping import is_wrapped, unwrapped

MOST_LAYERS = 5
"""Of blemishes, one within or under another."""
WHOLE_PICTURE = 0.8
"""An `init` that marks this share of the picture means the picture itself."""


def cleaned(canvas: C, probes: Probes, may_have_alpha: bool, keeps_surround: bool) -> tuple[C, C]:
    """Mended and levelled, and then with NaN for all that is not the picture. Each may be the one before."""
    if probes.show_drawing:
        return canvas, canvas
    canvas, probes = _mended(canvas, probes)
    whole = list(map(np.arange, probes.shape))
    clean, inner, spans = _peeled(canvas, probes, whole, may_have_alpha, keeps_surround)
    is_stack = len(probes.shape) == 3
    if drawn := find_imprints(probes, canvas, spans) if is_stack else find_overlay(probes, clean):
        clean = clean.changed(drawn.uncovered)
    # These come last, since the others are known by their exact values.
    if raster := find_raster(inner, clean, spans):
        canvas, clean = _both(canvas, clean, partial(filtered, change=raster.removed, reach=raster.reach))
        clean, inner, spans = _peeled(clean, clean.probes(spans), spans, False, keeps_surround)
    if keeps_surround:  # To `partition`, layers are regions.
        return canvas, clean
    return _levelled(canvas, clean, inner, spans)


def _peeled(
    canvas: C, probes: Probes, spans: Spans, may_have_alpha: bool, keeps_surround: bool
) -> tuple[C, Probes, Spans]:
    """With the probes and indices of what is left. Each round looks at that, since one may hide another."""
    for _ in range(MOST_LAYERS):
        if not (found := find_blemishes(probes, may_have_alpha, keeps_surround)):
            break
        for blemish in found:
            canvas = _without(canvas, blemish, spans, canvas.stack.shape[1:])
        spans, may_have_alpha = _what_is_left(found, probes, spans), False
        if (probes := canvas.probes(spans)).show_drawing:
            break
    return canvas, probes, spans


def _levelled(canvas: C, clean: C, probes: Probes, spans: Spans) -> tuple[C, C]:
    """Without fading, bands and rulings. The probes are of those indices of the clean canvas."""
    is_stack = len(spans) == 3
    if is_stack and (fading := find_fading(probes, clean)):
        canvas, clean = _both(canvas, clean, methodcaller("changed", fading.applied))
        probes = clean.probes(spans)
    probed = clean
    for axis in range(len(spans)):
        if bands := find_bands(probes, clean, axis):
            canvas, clean = _both(canvas, clean, methodcaller("changed", bands.applied))
    for ruling in [] if is_stack else find_rulings(probes if clean is probed else clean.probes(spans), clean):
        canvas, clean = _both(canvas, clean, methodcaller("changed", ruling.applied, WIDEST_BRIDGE))
    return canvas, clean


def _mended(canvas: C, probes: Probes) -> tuple[C, Probes]:
    """Without what would pass for other blemishes: wrapping, a header, stretched slices, salt and pepper."""
    whole = list(map(np.arange, probes.shape))
    if is_wrapped(probes):
        canvas = filtered(canvas, unwrapped, 0)
        probes = canvas.probes(whole)
    if header := find_header(probes, canvas.at):
        canvas = canvas.with_lines(*header)
        probes = canvas.probes(whole)
    if len(whole) == 3 and (stretches := find_stretches(probes, canvas)):
        canvas = canvas.changed(stretches.applied)
        probes = canvas.probes(whole)
    if impulses := find_impulses(probes, canvas.at):
        canvas = filtered(canvas, partial(without_impulses, values=impulses), REACH)
    return canvas, probes


def _both(canvas: C, clean: C, step: Callable[[C], C]) -> tuple[C, C]:
    changed = step(canvas)
    return changed, changed if clean is canvas else step(clean)


def _without(canvas: C, blemish: Blemish, spans: Spans, shape: tuple[int, ...]) -> C:
    """It was found in the part of the canvas that has those indices."""
    for axis, (sources, span) in enumerate(zip(blemish.sources, spans, strict=False)):
        lines = np.arange(shape[axis])
        lines[span[sources >= 0]] = span[sources[sources >= 0]]
        if (np.diff(lines) != 1).any():
            canvas = canvas.with_lines(lines, axis)
    canvas = canvas.changed(partial(_cleared, blemish, [(span[0], len(span)) for span in spans]))
    return filtered(canvas, with_wider_gaps, 1) if blemish.is_blended else canvas


def _cleared(
    blemish: Blemish, window: Sequence[tuple[int, int]], backend: Backend, stack: Array, corner: Sequence[int]
) -> Array:
    spans = [
        (np.arange(size) + start - origin).clip(0, length - 1)
        for size, start, (origin, length) in zip(stack.shape[1:], corner, window, strict=True)
    ]
    return blemish.cleared(backend, stack, spans)


def _what_is_left(blemishes: Sequence[Blemish], probes: Probes, spans: Spans) -> list[HostArray]:
    """The indices along each axis, from the first pixel that they leave on the probes to the last."""
    host, left = select_backend("numpy"), []
    for axis, (view, grid) in enumerate(zip(probes.views[1:], probe_grids(probes.shape)[1:], strict=True)):
        is_left = np.all([np.isfinite(each.cleared(host, view, grid)) for each in blemishes], 0)
        kept = np.flatnonzero(lines_of(is_left, axis).any((0, 1)))
        left.append(spans[axis][kept[0] : kept[-1] + 1] if len(kept) else spans[axis])
    return left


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
    canvas = InMemory(backend, raw)
    probes = canvas.probes(list(map(np.arange, raw.shape[1:])))
    canvas, clean = cleaned(canvas, probes, inputs.may_have_alpha, inputs.keeps_surround)
    hints = (None if hint is None else upload(hint[window], backend) for hint in (inputs.seeds, inputs.init))
    if clean is canvas or is_overruled(canvas.stack, clean.stack, *hints):
        return canvas.stack
    return backend.xp.ascontiguousarray(clean.stack, raw.dtype)
