"""Values that stand for no data: a code such as -9999, or what a program has filled gaps with.

Rotating, registering, deskewing and stitching leave such gaps. A cut-out is none: its picture is an object.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Backend, HostArray
from .places import WIDEST_LINE
from .probes import ABRUPT, STRAYS, Probes, lie_at_border, line_origins, show_objects, size_of, spread_of

CODE_GAP = 4
"""In ranges of the other values: how far off a code lies."""


class Fill(NamedTuple):
    value: HostArray
    zone: HostArray
    """The points of the overview near which that value is no data. Elsewhere objects may saturate to it."""
    is_blended: bool = False
    """Whether interpolation has mixed it into the pixels beside it."""

    def within(
        self, backend: Backend, stack: Array, spans: Sequence[HostArray], shape: Sequence[int]
    ) -> Array:
        """Its mask, in the part of an image that has these indices along each axis."""
        zone = backend.asarray(self.zone)
        for axis, (span, size) in enumerate(zip(spans, shape, strict=True)):
            zone = zone.take(backend.asarray(_nearest(span, size, zone.shape[axis])), axis)
        return zone & (stack == backend.asarray(self.value).reshape(-1, *[1] * len(spans))).all(axis=0)


def with_wider_gaps(backend: Backend, stack: Array) -> Array:
    """With NaN beside each NaN."""
    box = [1] * (stack.ndim - 1)
    shares = backend.box_filter(backend.xp.isnan(stack[:1]).astype("float32"), box, 1)
    return backend.xp.where(shares > 0.5 / 3 ** len(box), math.nan, stack)


def find_fills(probes: Probes) -> list[Fill]:
    overview, fills = probes.overview, list(_corner_fill(probes.overview))
    ends = probes.ends
    codes = _standing_apart(ends, overview) and _standing_apart(ends, np.concatenate(probes.views, None))
    others = [Fill(np.full(len(overview), code), np.ones(overview.shape[1:], bool)) for code in codes]
    with np.errstate(invalid="ignore", over="ignore"):
        others += [
            fill
            for end in ends
            if end not in codes and _comes_in_runs(end, probes.bundles)
            for fill in _gap_fill(end, probes)
        ]
    return fills + others if others and _leave_objects(others, probes) else fills


def _leave_objects(fills: Sequence[Fill], probes: Probes) -> bool:
    rest = [
        np.where(np.isin(lines, [fill.value for fill in fills]), np.nan, lines) for lines in probes.bundles
    ]
    scale = spread_of(np.concatenate(rest, None))
    return scale > 0 and show_objects([lines / scale for lines in rest])


def _standing_apart(ends: Sequence[float], values: HostArray) -> list[float]:
    """Those of the two ends that lie far from all between. Zero may be a cut-out's ground."""
    rest = values[(values > ends[0]) & (values < ends[1])]
    if 2 * len(rest) <= values.size:
        return []
    low, high = float(rest.min()), float(rest.max())
    return [
        end for end in ends if end and math.inf > max(low - end, end - high) > CODE_GAP * (high - low) > 0
    ]


def _corner_fill(view: HostArray) -> Iterator[Fill]:
    """As a rotation or a round field leaves it, around a convex picture. That need have no objects."""
    corners = view[np.ix_(range(len(view)), *[(0, -1)] * (view.ndim - 1))].reshape(len(view), -1).T
    alike = (corners[:, None] == corners).all(-1).sum(1)
    if 2 * alike.max() <= len(corners):
        return
    value = corners[alike.argmax()]
    flat = (np.moveaxis(view, 0, -1) == value).all(-1)
    plane = flat.squeeze()
    if plane.ndim < 2 or not _leaves_a_picture(plane):
        return
    from scipy import ndimage, spatial

    # Joggled, since the points of a thin picture may lie in one plane.
    facets = spatial.ConvexHull(np.argwhere(~plane), qhull_options="QJ").equations
    beyond = (np.einsum("pa,fa->pf", np.argwhere(plane), facets[:, :-1]) + facets[:, -1]).max(1) > 1e-6
    if beyond.mean() >= 1 - STRAYS:
        flat[flat] = beyond
        yield Fill(value, ndimage.maximum_filter(flat, 3))


def _comes_in_runs(value: float, bundles: Sequence[HostArray]) -> bool:
    """Noise that is clipped seldom holds it twice in a row."""
    pairs = pixels = 0
    for lines in bundles:
        holds = (lines == value).all(0)
        pairs += int(np.count_nonzero(holds[:, 1:] & holds[:, :-1]))
        pixels += int(np.count_nonzero(holds))
    return 2 * pairs > pixels


def _gap_fill(value: float, probes: Probes) -> Iterator[Fill]:
    """If that value reaches in from the border or forms upright blocks, and meets the picture abruptly."""
    holds = (probes.overview == value).all(0)
    if not (math.isfinite(value) and _leaves_a_picture(holds)):
        return
    runs = [_Runs.of(value, probes, axis) for axis in range(holds.ndim)]
    # An object that the border cuts may meet many of the lines there, but few of the others.
    inner = [~lie_at_border(probes.shape, axis) for axis in range(holds.ndim)]
    crossed = np.concatenate(
        [each.are_gaps[lines[each.lines]] for each, lines in zip(runs, inner, strict=True)]
    )
    if crossed.sum() <= max(STRAYS * np.concatenate(inner).sum(), (1 - 2 * STRAYS) * len(crossed)):
        return
    first, second, third = np.concatenate([each.beyond for each in runs], -1).swapaxes(0, 1) - value
    if len(first.T) and (level := _share_level(second, third)) > 1 / 2:
        zone = _zone(holds, runs, probes.shape)
        yield Fill(np.full(len(first), value), zone, _share_level(first, second) < level - STRAYS)


class _Runs(NamedTuple):
    """Of one value, on the lines along one axis."""

    lines: HostArray
    starts: HostArray
    stops: HostArray
    are_gaps: HostArray
    beyond: HostArray
    """``(channels, 3, ends)``: the pixels that follow each end."""

    @classmethod
    def of(cls, value: float, probes: Probes, axis: int) -> "_Runs":
        bundle, length = probes.bundles[axis], probes.shape[axis]
        lines, ends = np.nonzero(np.diff((bundle == value).all(0), prepend=False, append=False))
        lines, starts, stops = lines[::2], ends[::2], ends[1::2]
        # Strokes and hot pixels of that value say nothing about gaps.
        counts = (stops - starts > WIDEST_LINE) | (starts == 0) | (stops == length)
        lines, starts, stops = lines[counts], starts[counts], stops[counts]
        at_border = lie_at_border(probes.shape, axis)[lines]
        _, kind, count = np.unique(starts * (length + 1) + stops, return_inverse=True, return_counts=True)
        # Amid the picture, any other block may be a bar, or an object that saturates.
        are_tiles = (value == 0) & (stops - starts > STRAYS * length)
        are_blocks = (count[kind] > 1) & (are_tiles | np.isin(kind, kind[at_border]))
        places, on = np.hstack([starts - np.c_[1:4], stops + np.c_[:3]]), np.tile(lines, 2)
        exists = (places[2] >= 0) & (places[2] < length)
        are_gaps = at_border | (starts == 0) | (stops == length) | are_blocks
        return cls(lines, starts, stops, are_gaps, bundle[:, on[exists], places[:, exists]])


def _zone(holds: HostArray, runs: Sequence[_Runs], shape: tuple[int, ...]) -> HostArray:
    """Around the runs that are gaps, and the points of the overview that those lead to."""
    from scipy import ndimage

    zone = np.zeros_like(holds)
    for axis, each in enumerate(runs):
        firsts = line_origins(shape, axis)[:, each.lines[each.are_gaps]]
        lasts = firsts.copy()
        firsts[axis], lasts[axis] = each.starts[each.are_gaps], each.stops[each.are_gaps] - 1
        corners = (_nearest(ends.T, np.array(shape), np.array(zone.shape)) for ends in (firsts, lasts))
        for first, last in zip(*corners, strict=True):
            zone[tuple(map(slice, first, last + 1))] = True
    zone = ndimage.maximum_filter(ndimage.binary_propagation(zone, mask=zone | holds), 3)
    for axis in np.flatnonzero(np.greater(shape, 1)).tolist():
        zone.swapaxes(0, axis)[[0, -1]] = True  # A thin gap may lie between the lines.
    return np.asarray(zone)


def _nearest(places: HostArray, size: int | HostArray, points: int | HostArray) -> HostArray:
    """Of the overview's points along an axis."""
    return np.rint(places * (points - 1) / np.maximum(size - 1, 1)).astype(int)


def _share_level(inner: HostArray, outer: HostArray) -> float:
    """Of pairs of pixels, beside how far they are from the fill."""
    return float(np.mean(ABRUPT * size_of(outer - inner) < size_of(inner)))


def _leaves_a_picture(holds: HostArray) -> bool:
    """Whether the rest is most of the image, and meets every side."""
    return bool(
        holds.mean() < 1 / 2
        and (np.ptp(np.argwhere(~holds), axis=0) + 1 >= (1 - STRAYS) * np.array(holds.shape)).all()
    )
