"""What is not the picture: frames, padding, dead and stuck lines, codes for no data, and transparent pixels.

Each holds exactly one value. So do a clipped background, a saturated object and a cut-out, which are the
picture. Their shape tells them apart, and a few lines of pixels are enough to see it. Those lines also show
a surround of more values than one, and the seams between tiles.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .overlays import STANDS_OUT, WIDEST_LINE
from .probes import DRAWING_LEVELS, FULL_SCALES, STRAYS, Probes, probe_grids, show_objects, spread_of
from .seams import Tiles, find_tiles
from .surrounds import Surround, find_surround

CODE_GAP = 4
"""In ranges of the other values: how far off one that stands for no data lies."""


class Padding(NamedTuple):
    value: HostArray
    zone: HostArray
    """The points of the overview near which that value is padding."""


@dataclass(frozen=True, eq=False)
class Blemishes:
    sources: list[HostArray]
    """For each axis: the line to show in each line's place, or -1 in a frame."""
    padding: Padding | None
    opaque: float | None
    """If the last channel is alpha, its full value."""
    surround: Surround | None
    codes: list[float]
    """Values that stand for no data."""
    tiles: Tiles | None

    def __bool__(self) -> bool:
        return _replace_lines(self.sources) or any(
            (self.padding, self.opaque, self.surround, self.codes, self.tiles)
        )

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
        if self.padding is not None:
            value, zone = backend.asarray(self.padding.value), backend.asarray(self.padding.zone)
            for axis, (span, lines) in enumerate(zip(spans, self.sources, strict=True)):
                nearest = np.rint(span * (zone.shape[axis] - 1) / max(len(lines) - 1, 1)).astype(int)
                zone = zone.take(backend.asarray(nearest), axis)
            outside = zone & (stack == value.reshape(-1, *[1] * len(spans))).all(axis=0)
        for code in self.codes:
            outside |= (stack == code).all(axis=0)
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
    grid = probe_grids(probes.shape)[0]
    framed = np.ix_(*(np.flatnonzero(each[along] >= 0) for each, along in zip(sources, grid, strict=True)))
    if padding := _padding(np.stack([channel[framed] for channel in overview])):
        from scipy import ndimage

        zone = np.zeros(overview.shape[1:], bool)
        zone[framed] = padding.zone
        padding = Padding(padding.value, ndimage.maximum_filter(zone, 3))
    codes, surround = _no_data_codes(probes), find_surround(probes)
    is_plain = not (padding or codes or surround or _replace_lines(sources))
    tiles = find_tiles(probes) if is_plain and not keeps_surround else None
    # Where its one value has marked it already, that is right to the pixel.
    is_marked = (
        surround and surround.is_exact and (padding or codes or any((lines < 0).any() for lines in sources))
    )
    if is_marked or (surround and keeps_surround and not surround.is_drawn):
        surround = None
    return Blemishes(sources, padding, _opaque(overview) if may_have_alpha else None, surround, codes, tiles)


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
    return sources


def _padding(view: HostArray) -> Padding | None:
    """As a rotation or a round field leaves it: in the corners of a convex picture that meets each side."""
    corners = view[np.ix_(range(len(view)), *[(0, -1)] * (view.ndim - 1))].reshape(len(view), -1).T
    alike = (corners[:, None] == corners).all(-1).sum(1)
    if 2 * alike.max() <= len(corners):
        return None
    value = corners[alike.argmax()]
    flat = (np.moveaxis(view, 0, -1) == value).all(-1)
    plane = flat.squeeze()
    if flat.mean() >= 0.5 or plane.ndim < 2:
        return None
    inside = np.argwhere(~plane)
    if (np.ptp(inside, axis=0) + 1 < (1 - STRAYS) * np.array(plane.shape)).any():
        return None
    from scipy import spatial

    # Joggled, since the points of a thin picture may lie in one plane.
    facets = spatial.ConvexHull(inside, qhull_options="QJ").equations
    beyond = (np.einsum("pa,fa->pf", np.argwhere(plane), facets[:, :-1]) + facets[:, -1]).max(1) > 1e-6
    if beyond.mean() < 1 - STRAYS:
        return None
    zone = np.zeros_like(flat)
    zone[flat] = beyond
    return Padding(value, zone)


def _no_data_codes(probes: Probes) -> list[float]:
    """Such as -9999. Zero may be a cut-out's ground, and where nothing else shows, it is the object."""
    ends = [
        float(end.reduce([end.reduce(view, None) for view in probes.views])) for end in (np.fmin, np.fmax)
    ]
    if not _standing_apart(ends, probes.overview):
        return []
    values = np.concatenate(probes.views, None)
    if not (codes := _standing_apart(ends, values)):
        return []
    scale = spread_of(values[~np.isin(values, codes)])
    rest = [np.where(np.isin(lines, codes), np.nan, lines) / scale for lines in probes.bundles]
    return codes if show_objects(rest) else []


def _standing_apart(ends: Sequence[float], values: HostArray) -> list[float]:
    """Those of the least and the greatest value that lie far from all between."""
    rest = values[(values > ends[0]) & (values < ends[1])]
    if 2 * len(rest) <= values.size:
        return []
    low, high = float(rest.min()), float(rest.max())
    return [
        end for end in ends if end and math.inf > max(low - end, end - high) > CODE_GAP * (high - low) > 0
    ]


def _opaque(view: HostArray) -> float | None:
    """Alpha is nearly all clear or full. Where the colour is flat, it holds the drawing itself."""
    alpha, full = view[-1], view[-1].max()
    is_alpha = full in FULL_SCALES and np.isin(alpha, (0, full)).mean() > 1 - STRAYS
    return float(full) if is_alpha and np.ptp(view[:-1, alpha == full], axis=1).any() else None
