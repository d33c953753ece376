"""What is not the picture: frames, dead and stuck lines, filled gaps, and transparent pixels.

Each holds exactly one value. So do a clipped background, a saturated object and a cut-out, which are the
picture. Their shape tells them apart, and a few lines of pixels are enough to see it. Those lines also show
a surround of more values than one, and the seams between tiles.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .fills import Fill, find_fills
from .overlays import STANDS_OUT, WIDEST_LINE
from .probes import DRAWING_LEVELS, FULL_SCALES, STRAYS, Probes
from .seams import Tiles, find_tiles
from .surrounds import Surround, find_surround

WIDEST_MARGIN = 1 / 4
"""Of the image's side."""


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
    overview = probes.overview
    sources = [_line_sources(lines.swapaxes(1, 2), probes.spread) for lines in probes.bundles]
    if math.prod((each >= 0).mean() for each in sources) < 0.5:
        sources = [np.where(each < 0, np.arange(len(each)), each) for each in sources]
    sound = [lines == np.arange(len(lines)) for lines in sources]
    fills, surround = find_fills(probes, sound), find_surround(probes)
    is_plain = not (fills or surround or _replace_lines(sources))
    tiles = find_tiles(probes) if is_plain and not keeps_surround else None
    # Where its one value has marked it already, that is right to the pixel.
    is_marked = surround and surround.is_exact and (fills or any((lines < 0).any() for lines in sources))
    if is_marked or (surround and keeps_surround and not surround.is_drawn):
        surround = None
    return Blemishes(sources, fills, _opaque(overview) if may_have_alpha else None, surround, tiles)


def _replace_lines(sources: Sequence[HostArray]) -> bool:
    return any((lines != np.arange(len(lines))).any() for lines in sources)


def _line_sources(lines: HostArray, spread: float) -> HostArray:
    """From ``(channels, lines, probes)``."""
    count, sources = lines.shape[1], np.arange(lines.shape[1])
    # Another blemish may cross a line, but its strays are too few to spoil all of so many pairs.
    paired = lines[..., : 2 * math.ceil(STRAYS * lines.shape[2])]
    if lines.shape[2] <= DRAWING_LEVELS or not (paired[..., ::2] == paired[..., 1::2]).all(0).any():
        return sources
    values = np.sort(lines)[..., lines.shape[2] // 2, None]
    flat = (lines == values).all(0).mean(1) > 1 - STRAYS
    continues = np.r_[False, flat[1:] & flat[:-1] & (values[:, 1:] == values[:, :-1]).all((0, 2)), False]
    starts, stops = np.flatnonzero(flat & ~continues[:-1]), np.flatnonzero(flat & ~continues[1:]) + 1
    for start, stop in zip(starts, stops, strict=True):
        beside = [line for line in (start - 1, stop) if 0 <= line < count]
        if not beside or flat[beside].any() or np.isinf(values[:, start]).any():
            continue
        # If the value runs on into the next line, it is the picture's own ground.
        gap = np.median(np.abs(lines[:, beside].astype(float) - values[:, [start]]).max(0), axis=1).min()
        if len(beside) == 1 and gap > 0:
            sources[start:stop] = -1
        elif stop - start <= WIDEST_LINE and gap > STANDS_OUT * spread:
            sources[start:stop] = np.where(2 * np.arange(start, stop) < start + stop - 1, start - 1, stop)
    # A figure's margin holds a colour bar or labels, and is blank again next to the picture.
    for way in 1, -1:
        is_blank = (flat & (values == values[:, ::way][:, :1]).all((0, 2)))[::way]
        width = np.flatnonzero(is_blank[: int(WIDEST_MARGIN * count)]).max(initial=0) + 1
        is_picture = (lines[:, ::way][:, min(width, count - 1)] != values[:, ::way][:, 0]).any(0)
        if is_blank[0] and width > 1 and is_picture.mean() > 1 - STRAYS:
            sources[::way][:width] = -1
    return sources


def _opaque(view: HostArray) -> float | None:
    """Alpha is nearly all clear or full. Where the colour is flat, it holds the drawing itself."""
    alpha, full = view[-1], view[-1].max()
    is_alpha = full in FULL_SCALES and np.isin(alpha, (0, full)).mean() > 1 - STRAYS
    return float(full) if is_alpha and np.ptp(view[:-1, alpha == full], axis=1).any() else None
