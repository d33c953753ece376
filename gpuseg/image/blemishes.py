"""What is not the picture, as a few lines of pixels show it: spoilt lines, fills, surrounds and seams."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .fills import Fill, find_fills
from .lines import flat_lines, spoilt_lines
from .outlines import Outline
from .probes import FULL_SCALES, STRAYS, Probes
from .seams import find_tiles
from .surrounds import find_surround
from .vessels import find_vessel

Spans = Sequence[HostArray]
"""The indices of a part of the image, along each axis."""


class Blemish(NamedTuple):
    cleared: Callable[[Backend, Array, Spans], Array]
    """A part of the stack without it, or with NaN for it."""
    sources: Sequence[HostArray] = ()
    """For each axis, the line to show in each line's place. A gap would cut objects in two."""
    is_blended: bool = False
    """Whether interpolation has mixed it into the pixels beside it."""


def find_blemishes(probes: Probes, may_have_alpha: bool, keeps_surround: bool) -> list[Blemish]:
    """Those of the surest kind that a stack has. Any one may hide or mimic the later kinds."""
    if may_have_alpha and (opaque := _opaque(probes.overview)):
        return [Blemish(partial(_without_transparent, opaque))]
    surround, lines = find_surround(probes), _of_lines(flat_lines(probes))
    if surround and keeps_surround and not surround.is_drawn:
        surround = None
    around = _beyond(surround.outline, surround.axes, surround.margin) if surround else []
    # Lines and fills are right to the pixel, but of a surround with many values they take only a part.
    if surround and not surround.is_exact:
        return lines + ([] if surround.is_drawn else _of_vessel(probes)) + around
    return (
        lines
        or _of_fills(probes)
        or around
        or _of_lines(spoilt_lines(probes))
        or ([] if keeps_surround else _of_vessel(probes) or _of_seams(probes))
    )


def _of_lines(sources: Sequence[HostArray] | None) -> list[Blemish]:
    return [Blemish(partial(_without_frame, sources), sources)] if sources else []


def _of_fills(probes: Probes) -> list[Blemish]:
    return [
        Blemish(partial(_without_fill, fill, probes.shape), (), fill.is_blended)
        for fill in find_fills(probes)
    ]


def _of_vessel(probes: Probes) -> list[Blemish]:
    axes = tuple(axis for axis, size in enumerate(probes.shape) if size > 1)
    inside = find_vessel(probes.squeezed) if len(axes) == 2 else None
    return _beyond(inside, axes, 0) if inside else []


def _beyond(outline: Outline, axes: tuple[int, ...], margin: float) -> list[Blemish]:
    return [Blemish(partial(_within_outline, outline, axes, margin))]


def _of_seams(probes: Probes) -> list[Blemish]:
    return [Blemish(tiles.levelled)] if (tiles := find_tiles(probes)) else []


def _opaque(view: HostArray) -> float | None:
    """Alpha is nearly all clear or full. Where the colour is flat, it holds the drawing itself."""
    alpha, full = view[-1], view[-1].max()
    is_alpha = full in FULL_SCALES and np.isin(alpha, (0, full)).mean() > 1 - STRAYS
    return float(full) if is_alpha and np.ptp(view[:-1, alpha == full], axis=1).any() else None


def _without_transparent(opaque: float, backend: Backend, stack: Array, spans: Spans) -> Array:
    return backend.xp.where(stack[-1] < opaque, math.nan, stack)


def _without_frame(sources: Sequence[HostArray], backend: Backend, stack: Array, spans: Spans) -> Array:
    if all(lines.min() >= 0 for lines in sources):
        return stack
    outside = [backend.asarray(lines[span] < 0) for span, lines in zip(np.ix_(*spans), sources, strict=True)]
    return backend.xp.where(reduce(or_, outside), math.nan, stack)


def _without_fill(fill: Fill, shape: tuple[int, ...], backend: Backend, stack: Array, spans: Spans) -> Array:
    return backend.xp.where(fill.within(backend, stack, spans, shape), math.nan, stack)


def _within_outline(
    outline: Outline, axes: tuple[int, ...], margin: float, backend: Backend, stack: Array, spans: Spans
) -> Array:
    rows, columns = (np.ix_(*spans)[axis] for axis in axes)
    ends = outline.span(rows.ravel(), margin)
    left, right = backend.asarray(np.reshape(ends, (2, *rows.shape)))
    columns = backend.asarray(columns)
    return backend.xp.where((columns <= left) | (columns >= right), math.nan, stack)
