"""What surrounds a picture without holding exactly one value.

That is a field stop, a scanner's border, a data bar, the air around a core, or a frame after JPEG. It is of
one level, and meets the picture in a circle or in straight lines. So does the ground around a large coin, so
the picture must also have objects of its own.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from .crossings import MOSTLY, NEAR, Crossings, levels_at_border
from .outlines import Outline, outlines_through
from .probes import Probes, show_objects, size_of
from .specimens import are_specimens
from .summaries import middle

LEAST_SIDE = {2: 96, 3: 48}
"""In a smaller image, any outline is nearly round or nearly straight."""
LEAST_AREA, LEAST_SPAN = 1 / 3, 0.9
"""Of the image, and of its shorter side. A circle that spans so much of a wide screen covers 0.36."""
WIDEST_RISE = 0.04
"""Of the shorter side: how far an outline may be blurred."""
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


def find_surround(probes: Probes) -> Surround | None:
    shape = probes.shape
    least = LEAST_SIDE[max(2, sum(size > 1 for size in shape))]
    planes = itertools.combinations([axis for axis, size in enumerate(shape) if size >= least], 2)
    with np.errstate(invalid="ignore", over="ignore"):
        trials = [trial for axes in planes for trial in _sound_trials(probes, axes)]
        return max(trials, key=lambda trial: trial.share).surround if trials else None


def _sound_trials(probes: Probes, axes: tuple[int, ...]) -> Iterator["_Trial"]:
    """At most one for each level."""
    bundles = [probes.bundles[axis] for axis in axes]
    for level, contrast in levels_at_border(probes.overview, bundles, axes):
        lines = Crossings([(each - level) / contrast for each in bundles], axes, probes.shape)
        outlines = outlines_through(lines.entries, (lines.shape - 1) / 2, lines.tolerance)
        trials = list(filter(_Trial.is_often_crossed, (_Trial(lines, outline) for outline in outlines)))
        if any(trial.spans_the_image() or trial.outline.is_upright(lines.shape) for trial in trials):
            # Part of an outline would fit too, and might pass where the whole has failed.
            yield from filter(_Trial.is_sound, itertools.islice(filter(_Trial.fits, trials), 1))


@dataclass(frozen=True, eq=False)
class _Trial:
    lines: Crossings
    outline: Outline

    @property
    def surround(self) -> Surround:
        return Surround(self.lines.axes, self.outline, self._margin, self._is_drawn, self._is_exact)

    @property
    def share(self) -> float:
        """Of the image, beyond the outline."""
        return float(np.mean(self._depth < 0))

    def is_often_crossed(self) -> bool:
        on_it = abs(self.outline.depth(*self.lines.entries)) < 2 * self.lines.tolerance
        return bool(on_it.sum() >= FEWEST_ENTRIES)

    def fits(self) -> bool:
        return self._parts_the_levels() and self._fits_the_edge() and self._levels_off()

    def is_sound(self) -> bool:
        if self.share > (1 / 2 if self._is_exact else 1 - LEAST_AREA):
            return False  # More is the ground of an object, or of a cut-out.
        # Only a drawn bar or frame may lie on one side, or look like the objects.
        is_bar = self._is_drawn and self.outline.is_upright(self.lines.shape)
        is_around = self._encloses() and (self._is_drawn or not self._has_holes())
        return (is_bar or is_around) and self._has_objects()

    @lazy
    def _depth(self) -> HostArray:
        return np.concatenate([self.outline.depth(*places).ravel() for places in self.lines.places])

    @property
    def _is_exact(self) -> bool:
        return not (self.lines.sizes[self._depth < -1] > 0).any()

    def _parts_the_levels(self) -> bool:
        outside = self.lines.sizes[self._depth < 0]
        return bool(len(outside) and (outside >= NEAR).mean() < 1 - MOSTLY)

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

    def _levels_off(self) -> bool:
        """Whether the rise is twice that of as long a stretch after it. A vignette keeps rising."""
        width, sizes = max(self._rise, self.lines.tolerance), self.lines.sizes
        rings = (sizes[(abs(self._depth - step * width) < 1) & ~np.isnan(sizes)] for step in (-1, 2, 5))
        foot, top, beyond = (middle(ring) if len(ring) else 0.0 for ring in rings)
        return top - foot > 2 * (beyond - top)

    @lazy
    def _is_drawn(self) -> bool:
        """Whether it is sharp and often flat, and either the very darkest or brightest, or the quieter."""
        steps, depth = size_of(np.diff(self.lines.values)), self._depth[1:]
        beyond, within = steps[depth < 0], steps[depth > self._margin]
        is_flat = self._rise == 0 and (beyond == 0).sum() > (1 - MOSTLY) * len(beyond)
        is_extreme = not ((self.lines.values < 0).any() and (self.lines.values > 0).any())
        return bool(is_flat and (is_extreme or (len(within) and middle(beyond) <= middle(within) / 2)))

    def spans_the_image(self) -> bool:
        """Whether it reaches across, and leaves every corner out."""
        shape = self.lines.shape
        widths = np.diff(np.clip(self.outline.span(np.arange(shape[0]), 0), 0, shape[1]), axis=0)
        extent = max(widths.max(), np.count_nonzero(widths > 0))
        return bool(
            extent > LEAST_SPAN * shape.min() and self._corners.max() < 1 + 2 * WIDEST_RISE * shape.min()
        )

    @lazy
    def _corners(self) -> HostArray:
        return self.outline.depth(*np.ix_(*([0, size - 1] for size in self.lines.shape)))

    def _encloses(self) -> bool:
        # Dim corners may rise like the top of an edge whose foot does not show.
        has_foot = self._corners.min() < -self._rise
        return bool(has_foot and self._corners.max() < self._margin and self.spans_the_image())

    def _has_holes(self) -> bool:
        """Then it is a porous body on its ground."""
        sizes = self.lines.sizes[self._depth > self._margin]
        if (sizes < NEAR / 2).sum() <= (1 - MOSTLY) * (sizes < 1 - NEAR).sum():
            return False
        is_lit = np.nansum(self.lines.values) > 0
        marks, depths = self.lines.sizes < NEAR, self._depth - self._margin
        return not (is_lit and are_specimens(marks, depths, 1, self.lines.tolerance))

    def _has_objects(self) -> bool:
        # The bays of a wavy edge are none.
        inside = self.lines.split(self._depth > self._margin + WIDEST_RISE * self.lines.shape.min())
        return show_objects(
            [np.where(*pair, np.nan) for pair in zip(inside, self.lines.bundles, strict=True)]
        )
