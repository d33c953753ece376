"""What surrounds a picture without holding exactly one value.

That is a field stop, a scanner's border, a data bar, the air around a core, or a frame after JPEG. It is of
one level, and meets the picture in a circle or in straight lines. So does the ground around a large coin, so
the picture must also have objects of its own.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from .outlines import Outline, outlines_through
from .probes import lines_of, probe_grids, show_objects
from .summaries import middle

LEAST_SIDE = {2: 96, 3: 48}
"""In a smaller image, any outline is nearly round or nearly straight."""
LEAST_AREA, LEAST_SPAN = 1 / 3, 0.9
"""Of the image, and of its shorter side. A circle that spans so much of a wide screen covers 0.36."""
NEAR = 0.25
"""Of the way from the surround's level to the picture's."""
MOSTLY = 0.7
"""The share of anything that must keep a rule. Text, noise and objects at the outline take the rest."""
TOLERANCE, WIDEST_RISE = 0.005, 0.04
"""Of the shorter side: how far a sharp outline may stray beyond one pixel, and how far it may be blurred."""
FEWEST_ENTRIES = 20
"""Of lines that cross the outline. An object in each corner can give fewer."""


class Surround(NamedTuple):
    axes: tuple[int, ...]
    """The outline's plane. In a volume it is the same in every slice."""
    outline: Outline
    margin: float
    """The depth at which its blurred edge has ended."""
    is_drawn: bool
    """Whether it was added afterwards, and not seen through the camera."""
    is_exact: bool
    """Whether it holds one value after all."""


def find_surround(views: Sequence[HostArray], shape: tuple[int, ...]) -> Surround | None:
    """From the pixels of a stack at its `probe_grids`."""
    least = LEAST_SIDE[max(2, sum(size > 1 for size in shape))]
    planes = itertools.combinations([axis for axis, size in enumerate(shape) if size >= least], 2)
    with np.errstate(invalid="ignore", over="ignore"):
        trials = [trial for axes in planes for trial in _sound_trials(views, axes, shape)]
        return max(trials, key=lambda trial: trial.share).surround if trials else None


def _sound_trials(
    views: Sequence[HostArray], axes: tuple[int, ...], shape: tuple[int, ...]
) -> Iterator["_Trial"]:
    """At most one for each level."""
    bundles = [lines_of(views[1 + axis], axis) for axis in axes]
    for level, contrast in _levels_at_border(views[0], bundles, axes):
        lines = _Lines([(each - level) / contrast for each in bundles], axes, shape)
        outlines = outlines_through(lines.entries, (lines.shape - 1) / 2, lines.tolerance)
        trials = (_Trial(lines, outline) for outline in outlines)
        yield from itertools.islice(filter(_Trial.is_sound, trials), 1)


def _levels_at_border(
    overview: HostArray, bundles: Sequence[HostArray], axes: tuple[int, ...]
) -> Iterator[tuple[HostArray, float]]:
    """Those that the corners or a side hold and the picture does not, and how far from each it lies."""
    plane = np.moveaxis(overview, np.add(axes, 1).tolist(), (1, 2))
    third = plane.shape[1] // 3
    centre = plane[:, third:-third, third:-third].reshape(len(plane), -1, 1)
    corners = plane[:, [0, 0, -1, -1], [0, -1, 0, -1]].reshape(len(plane), -1)
    # A bar may have a border of its own.
    sides = [lines[..., end] for lines in bundles for end in (0, -1, 3, -4)]
    count = sides[0].shape[1]
    parts = np.stack([corners[:, np.arange(count) * corners.shape[1] // count], *sides], -1)
    levels = np.sort(parts, 1)[:, [count // 2]]
    contrasts = np.sort(_size(centre - levels), 0)[centre.shape[1] // 2]
    sizes = _size(parts - levels)
    is_held = (sizes < NEAR * contrasts).mean(0) > MOSTLY
    is_held[1:] &= (sizes[:, 1:] == 0).mean(0) > 1 - MOSTLY  # On one side alone, it has to be drawn.
    while is_held.any():
        level, contrast = levels[..., [is_held.argmax()]], contrasts[is_held.argmax()]
        yield level, contrast
        is_held &= _size(levels - level)[0] >= NEAR * contrast


@dataclass(frozen=True, eq=False)
class _Lines:
    """Those along two axes. The surround's level is 0, and the picture's is 1 away."""

    bundles: Sequence[HostArray]
    """For each axis, ``(channels, lines, length)``."""
    axes: tuple[int, ...]
    image_shape: tuple[int, ...]

    def split(self, joined: HostArray) -> list[HostArray]:
        """One value for each pixel, as ``(lines, length)`` for each axis."""
        parts = np.split(joined, [self.bundles[0][0].size])
        return [part.reshape(lines.shape[1:]) for part, lines in zip(parts, self.bundles, strict=True)]

    @lazy
    def values(self) -> HostArray:
        """``(channels, n)``: all of them, end to end."""
        return _joined(self.bundles)

    @lazy
    def places(self) -> HostArray:
        """``(2, n)``."""
        grids = probe_grids(self.image_shape)
        each = [lines_of(np.array(np.meshgrid(*grids[1 + axis], indexing="ij")), axis) for axis in self.axes]
        return _joined(each)[list(self.axes)]

    @lazy
    def shape(self) -> HostArray:
        return np.take(self.image_shape, self.axes)

    @lazy
    def tolerance(self) -> float:
        return float(1 + TOLERANCE * self.shape.min())

    @lazy
    def sizes(self) -> HostArray:
        """NaN where a pixel is missing."""
        return np.nan_to_num(_size(self.values), nan=np.nan, posinf=np.nan)

    @lazy
    def entries(self) -> HostArray:
        """``(2, n)``: where lines that start in the surround enter the picture."""
        found = []
        for forth in self.split(np.arange(len(self.sizes))):
            both = np.vstack([forth, forth[:, ::-1]])
            # The stretch in which the surround leads by most, so that text and noise do not end it.
            lead = np.where(self.sizes[both] >= NEAR, -1, 1).cumsum(1)
            (line,) = np.nonzero((lead.max(1) > 0) & (lead.max(1) - lead[:, -1] > self.shape.min() / 8))
            last, first = (self.places[:, both[line, lead[line].argmax(1) + step]] for step in (0, 1))
            found.append((last + first) / 2)
        return np.hstack(found)


@dataclass(frozen=True, eq=False)
class _Trial:
    lines: _Lines
    outline: Outline

    @property
    def surround(self) -> Surround:
        is_exact = not (self.lines.sizes[self._depth < -1] > 0).any()
        return Surround(self.lines.axes, self.outline, self._margin, self._is_drawn, is_exact)

    @property
    def share(self) -> float:
        """Of the image, beyond the outline."""
        return float(np.mean(self._depth < 0))

    def is_sound(self) -> bool:
        on_it = abs(self.outline.depth(*self.lines.entries)) < 2 * self.lines.tolerance
        if on_it.sum() < FEWEST_ENTRIES or not (self._parts_the_levels() and self._fits_the_edge()):
            return False
        # Only a drawn bar or frame may lie on one side, or look like the objects.
        is_bar = self._is_drawn and self.outline.is_upright(self.lines.shape)
        is_around = self._encloses() and (self._is_drawn or not self._has_holes())
        return (is_bar or is_around) and self._has_objects()

    @lazy
    def _depth(self) -> HostArray:
        return self.outline.depth(*self.lines.places)

    def _parts_the_levels(self) -> bool:
        outside = self.lines.sizes[self._depth < 0]
        return bool(0 < self.share < 1 - LEAST_AREA and (outside >= NEAR).mean() < 1 - MOSTLY)

    @lazy
    def _rise(self) -> float:
        """The depth by which the picture has three quarters of its level."""
        near = (self._depth > 0) & (self._depth < 4 * WIDEST_RISE * self.lines.shape.min())
        near &= ~np.isnan(self.lines.sizes)
        ring, sizes = self._depth[near].astype(int), self.lines.sizes[near]
        if not len(ring):
            return np.inf
        has_risen = sizes >= (1 - NEAR) * middle(sizes[2 * ring >= ring.max()])
        return float((np.bincount(ring, has_risen) > (1 - MOSTLY) * np.bincount(ring)).argmax())

    @property
    def _margin(self) -> float:
        """From a quarter of its height, a blurred step takes twice as long to end as to reach three."""
        return 1 + 2 * self._rise

    def _fits_the_edge(self) -> bool:
        """Whether the surround lies just outside, and the picture just inside. Light rises slowly."""
        lines, tolerance = self.lines, max(self.lines.tolerance, self._rise / 2)
        if self._rise > WIDEST_RISE * lines.shape.min():
            return False
        outer, inner = (lines.sizes[abs(self._depth - side * tolerance) < 1] for side in (-1, 1))
        strays = (outer >= NEAR).sum() / max(len(outer), 1) + (inner < NEAR).sum() / max(len(inner), 1)
        return bool(strays < 1 - MOSTLY)

    @lazy
    def _is_drawn(self) -> bool:
        """Whether it is sharp and often flat, and has at most half the picture's noise."""
        steps, depth = _size(np.diff(self.lines.values)), self._depth[1:]
        beyond, within = steps[depth < 0], steps[depth > self._margin]
        is_flat = self._rise == 0 and (beyond == 0).sum() > (1 - MOSTLY) * len(beyond)
        return bool(is_flat and len(within) and middle(beyond) <= middle(within) / 2)

    def _encloses(self) -> bool:
        shape = self.lines.shape
        widths = np.diff(np.clip(self.outline.span(np.arange(shape[0]), 0), 0, shape[1]), axis=0)
        extent = max(widths.max(), np.count_nonzero(widths > 0))
        corners = self.outline.depth(*np.ix_([0, shape[0] - 1], [0, shape[1] - 1]))
        # Dim corners may rise like the top of an edge whose foot does not show.
        has_foot = corners.min() < -self._rise
        return bool(has_foot and corners.max() < self._margin and extent > LEAST_SPAN * shape.min())

    def _has_holes(self) -> bool:
        """Then it is a porous body on its ground."""
        sizes = self.lines.sizes[self._depth > self._margin]
        return bool((sizes < NEAR / 2).sum() > (1 - MOSTLY) * (sizes < 1 - NEAR).sum())

    def _has_objects(self) -> bool:
        inside = self.lines.split(self._depth > self._margin)
        return show_objects(
            [np.where(*pair, np.nan) for pair in zip(inside, self.lines.bundles, strict=True)]
        )


def _joined(bundles: Sequence[HostArray]) -> HostArray:
    return np.hstack([lines.reshape(len(lines), -1) for lines in bundles])


def _size(values: HostArray) -> HostArray:
    """The greatest over the channels."""
    return np.asarray(abs(values).max(0))
