"""What surrounds a picture without holding exactly one value.

That is a field stop, a scanner's border, a data bar, or a frame or padding after JPEG. It is of one level,
and meets the picture in a circle or in straight lines. So does the ground around a large coin, so the
picture must also have objects of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from .outlines import Outline, outlines_through
from .summaries import MEDIAN_NORMAL_SIZE, middle

LEAST_SIDE = 96
"""In a smaller image, any outline is nearly round or nearly straight."""
LEAST_AREA, LEAST_SPAN = 1 / 4, 0.8
"""Of the image, and of its shorter side. A circle that spans so much of a wide screen covers 0.28."""
NEAR = 0.25
"""Of the way from the surround's level to the picture's."""
MOSTLY = 0.7
"""The share of anything that must keep a rule. Text, noise and objects at the outline take the rest."""
TOLERANCE, WIDEST_RISE = 0.005, 0.04
"""Of the shorter side: how far a sharp outline may stray beyond one pixel, and how far it may be blurred."""
FEWEST_ENTRIES = 20
"""Of lines that cross the outline. An object in each corner can give fewer."""
STANDS_OUT, LEAST_CONTRAST = 6, 0.08
"""An object's edge is so many deviations of the steps high, and this share of the surround's edge."""


class Surround(NamedTuple):
    outline: Outline
    margin: float
    """The depth at which its blurred edge has ended."""
    is_drawn: bool
    """Whether it was added afterwards, and not seen through the camera."""
    is_exact: bool
    """Whether it holds one value after all."""


def find_surround(views: Sequence[HostArray], grids: Sequence[Sequence[HostArray]]) -> Surround | None:
    """From the pixels of a 2D stack at its `probe_grids`."""
    if min(views[1].shape[1], views[2].shape[2]) < LEAST_SIDE:
        return None
    with np.errstate(invalid="ignore", over="ignore"):
        for level, contrast in _levels_at_border(views):
            lines = _Lines.of(views, grids, level, contrast)
            for outline in outlines_through(lines.entries, (lines.shape - 1) / 2, lines.tolerance):
                if found := _Trial(lines, outline).surround():
                    return found
    return None


def _levels_at_border(views: Sequence[HostArray]) -> Iterator[tuple[HostArray, float]]:
    """Those that the corners or a side hold and the picture does not, and how far from each it lies."""
    overview, down, across = views
    third = overview.shape[1] // 3
    centre = overview[:, third:-third, third:-third].reshape(len(overview), -1, 1)
    corners = overview[:, [0, 0, -1, -1], [0, -1, 0, -1]]
    parts = np.stack(
        [
            np.resize(corners.T, down[:, 0].T.shape).T,
            down[:, 0],
            down[:, -1],
            across[..., 0],
            across[..., -1],
        ],
        -1,
    )
    levels = np.sort(parts, 1)[:, [parts.shape[1] // 2]]
    contrasts = np.sort(_size(centre - levels), 0)[centre.shape[1] // 2]
    is_held = (_size(parts - levels) < NEAR * contrasts).mean(0) > MOSTLY
    while is_held.any():
        level, contrast = levels[..., [is_held.argmax()]], contrasts[is_held.argmax()]
        yield level[:, 0], contrast
        is_held &= _size(levels - level)[0] >= NEAR * contrast


@dataclass(frozen=True, eq=False)
class _Lines:
    """Lines across the whole image, end to end. The surround's level is 0, and the picture's is 1 away."""

    values: HostArray
    """``(channels, n)``."""
    places: HostArray
    """``(2, n)``."""
    shape: HostArray
    """The image's. As many lines run down it as across."""

    @classmethod
    def of(
        cls,
        views: Sequence[HostArray],
        grids: Sequence[Sequence[HostArray]],
        level: HostArray,
        contrast: float,
    ) -> "_Lines":
        def joined(down: HostArray, across: HostArray) -> HostArray:
            return np.hstack([each.reshape(len(each), -1) for each in (down.swapaxes(1, 2), across)])

        places = (np.array(np.meshgrid(*grid, indexing="ij")) for grid in grids[1:])
        shape = np.array([views[1].shape[1], views[2].shape[2]])
        return cls((joined(*views[1:]) - level) / contrast, joined(*places), shape)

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
        found, count = [], self.places.shape[1] // self.shape.sum()
        for start, length in zip((0, count * self.shape[0]), self.shape, strict=True):
            forth = start + np.arange(count * length).reshape(count, length)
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

    def surround(self) -> Surround | None:
        if not (self._parts_the_levels() and self._fits_the_edge()):
            return None
        # Only a drawn bar or frame may lie on one side, or look like the objects.
        is_bar = self._is_drawn and self.outline.is_upright(self.lines.shape)
        is_around = self._encloses() and (self._is_drawn or not self._has_holes())
        if not (is_bar or is_around) or not self._has_objects():
            return None
        return Surround(
            self.outline, self._margin, self._is_drawn, not (self.lines.sizes[self._depth < -1] > 0).any()
        )

    @lazy
    def _depth(self) -> HostArray:
        return self.outline.depth(*self.lines.places)

    def _parts_the_levels(self) -> bool:
        outside = self.lines.sizes[self._depth < 0]
        return bool(
            0 < len(outside) < (1 - LEAST_AREA) * len(self._depth) and (outside >= NEAR).mean() < 1 - MOSTLY
        )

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
        on_it = (abs(self.outline.depth(*lines.entries)) < tolerance).sum()
        if on_it < FEWEST_ENTRIES or self._rise > WIDEST_RISE * lines.shape.min():
            return False
        outer, inner = (lines.sizes[abs(self._depth - side * tolerance) < 1] for side in (-1, 1))
        strays = (outer >= NEAR).sum() / max(len(outer), 1) + (inner < NEAR).sum() / max(len(inner), 1)
        return bool(strays < 1 - MOSTLY)

    @lazy
    def _is_drawn(self) -> bool:
        """Whether it is sharp, often flat, and quieter than the picture."""
        steps, depth = _size(np.diff(self.lines.values)), self._depth[1:]
        beyond, within = steps[depth < 0], steps[depth > self._margin]
        is_flat = self._rise == 0 and (beyond == 0).sum() > (1 - MOSTLY) * len(beyond)
        return bool(is_flat and len(within) and middle(beyond) < middle(within))

    def _encloses(self) -> bool:
        shape, extent = self.lines.shape, np.ptp(self.lines.places[:, self._depth > 0], axis=1)
        corners = self.outline.depth(*np.ix_([0, shape[0] - 1], [0, shape[1] - 1]))
        # Dim corners may rise like the top of an edge whose foot does not show.
        has_foot = corners.min() < -self._rise
        return bool(has_foot and corners.max() < self._margin and extent.max() > LEAST_SPAN * shape.min())

    def _has_holes(self) -> bool:
        """Then it is a porous body on its ground."""
        sizes = self.lines.sizes[self._depth > self._margin]
        return bool((sizes < NEAR / 2).sum() > (1 - MOSTLY) * (sizes < 1 - NEAR).sum())

    def _has_objects(self) -> bool:
        """Whether some steps stand out from the picture's noise, at a scale at which the surround's would."""
        from scipy.ndimage import median_filter

        lines = self.lines
        within = np.minimum(lines.places, lines.shape[:, None] - 1 - lines.places).min(0)
        known = ~np.isnan(lines.sizes)
        room, values = np.minimum(self._depth - self._margin, within)[known], lines.values[:, known]
        for reach in 2, 4, 8:
            smooth = np.array([median_filter(channel, 2 * reach - 1) for channel in values])
            steps = abs(np.roll(smooth, reach, 1) - np.roll(smooth, -reach, 1))[:, room > 2 * reach]
            for channel in steps if steps.size else ():
                least = max(STANDS_OUT * middle(channel) / MEDIAN_NORMAL_SIZE, LEAST_CONTRAST)
                if least < 1 and (channel > least).sum() > 4 * reach:  # Two lines through one object.
                    return True
        return False


def _size(values: HostArray) -> HostArray:
    """The greatest over the channels."""
    return np.asarray(abs(values).max(0))
