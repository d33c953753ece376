"""What is not the picture, as a few lines of pixels show it: spoilt lines, fills, surrounds and seams."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .fills import Fill, find_fills
from .lines import flat_lines, sound_lines, spoilt_lines
from .probes import FULL_SCALES, STRAYS, Probes
from .seams import Tiles, find_tiles
from .surrounds import Surround, find_surround


@dataclass(frozen=True, eq=False)
class Blemishes:
    sources: list[HostArray]
    """For each axis: the line to show in each line's place, or -1 in a frame."""
    fills: list[Fill]
    opaque: float | None
    """If the last channel is alpha, its full value."""
    surround: Surround | None
    tiles: Tiles | None

    def __bool__(self) -> bool:
        return _replace_lines(self.sources) or any((self.fills, self.opaque, self.surround, self.tiles))

    def mendings(self) -> Iterator[tuple[int, HostArray]]:
        """The axes with stuck lines, and the nearest sound line for each. A gap would cut objects in two."""
        for axis, lines in enumerate(self.sources):
            own = np.arange(len(lines))
            if ((lines >= 0) & (lines != own)).any():
                yield axis, np.where(lines < 0, own, lines)

    def set_aside(self, backend: Backend, stack: Array, corner: Sequence[int]) -> Array:
        """The part of the image that begins at `corner`, level, and with NaN for what is not the picture."""
        spans = [np.arange(start, start + size) for start, size in zip(corner, stack.shape[1:], strict=True)]
        level = stack if self.tiles is None else self.tiles.levelled(backend, stack, spans)
        return backend.xp.where(self._outside(backend, stack, spans), math.nan, level)

    def _outside(self, backend: Backend, stack: Array, spans: Sequence[HostArray]) -> Array:
        outside = backend.xp.zeros(stack.shape[1:], bool)
        for fill in self.fills:
            outside |= fill.within(backend, stack, spans, list(map(len, self.sources)))
        for span, lines in zip(np.ix_(*spans), self.sources, strict=True):
            outside |= backend.asarray(lines[span] < 0)
        if self.surround is not None:
            rows, columns = (np.ix_(*spans)[axis] for axis in self.surround.axes)
            ends = self.surround.outline.span(rows.ravel(), self.surround.margin)
            left, right = backend.asarray(np.reshape(ends, (2, *rows.shape)))
            columns = backend.asarray(columns)
            outside |= (columns <= left) | (columns >= right)
        return outside if self.opaque is None else outside | (stack[-1] < self.opaque)


def find_blemishes(probes: Probes, may_have_alpha: bool, keeps_surround: bool) -> Blemishes:
    """In a stack that is no drawing."""
    sources = flat_lines(probes)
    fills, surround = find_fills(probes, sound_lines(sources)), find_surround(probes)
    # Where its one value has marked it already, that is right to the pixel.
    if surround and surround.is_exact and (fills or any((lines < 0).any() for lines in sources)):
        surround = None
    if not (fills or surround):
        sources = spoilt_lines(probes, sources)
    is_plain = not (fills or surround or keeps_surround or _replace_lines(sources))
    tiles = find_tiles(probes) if is_plain else None
    if surround and keeps_surround and not surround.is_drawn:
        surround = None
    return Blemishes(sources, fills, _opaque(probes.overview) if may_have_alpha else None, surround, tiles)


def _replace_lines(sources: Sequence[HostArray]) -> bool:
    return not all(lines.all() for lines in sound_lines(sources))


def _opaque(view: HostArray) -> float | None:
    """Alpha is nearly all clear or full. Where the colour is flat, it holds the drawing itself."""
    alpha, full = view[-1], view[-1].max()
    is_alpha = full in FULL_SCALES and np.isin(alpha, (0, full)).mean() > 1 - STRAYS
    return float(full) if is_alpha and np.ptp(view[:-1, alpha == full], axis=1).any() else None
