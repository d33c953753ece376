"""A few lines of pixels across an image, in which blemishes are looked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from ..backends.protocol import HostArray
from ..backends.sampling import SAMPLE_SIZE
from ..caching import lazy
from .summaries import FAR_OUT, MEDIAN_NORMAL_SIZE, middle, quantiles

PROBES = {2: 33, 3: 6}
"""Along each axis of a line or plane. If a noisy image has one value at them all, it has it between."""
OVERVIEW = {2: 65, 3: 17}
FULL_SCALES = 1, 255, 65535
"""White, or opaque."""
DRAWING_LEVELS = 8
"""An image of no more values is a drawing, in which anything may be flat."""
STANDS_OUT = 0.05
"""Of the image's range. A flat line that is more like its neighbours does no harm."""
ABRUPT = 4
"""A sharp edge's step is so many times the next one, the picture's mean step, and one grey level."""
STRAYS = 0.1
"""The share of a blemish that may break its rule."""
LEAST_CONTRAST = 0.03
"""Of the values' scale. Fainter edges may be those of JPEG's blocks."""


def evenly(size: int, most: int) -> HostArray:
    """Indices along an axis, at even steps from its first to its last."""
    return np.linspace(0, size - 1, min(most, size)).round().astype(int)


@lru_cache(4)
def probe_grids(shape: tuple[int, ...]) -> list[list[HostArray]]:
    """The indices along each axis of the views that are read: an overview, then each axis's lines."""
    dimensions = max(2, sum(size > 1 for size in shape))
    overview, probes = ([evenly(size, count[dimensions]) for size in shape] for count in (OVERVIEW, PROBES))
    across = [[*probes[:axis], np.arange(size), *probes[axis + 1 :]] for axis, size in enumerate(shape)]
    return [overview, *across]


@lru_cache(4)
def probe_positions(shape: tuple[int, ...]) -> HostArray:
    """The flat places of all views, end to end."""
    return np.concatenate(
        [np.ravel(np.ravel_multi_index(np.ix_(*grid), shape)) for grid in probe_grids(shape)]
    )


@lru_cache(12)
def line_origins(shape: tuple[int, ...], axis: int) -> HostArray:
    """``(axes, lines)``: where the lines along that axis begin."""
    grid = [at[:1] if each == axis else at for each, at in enumerate(probe_grids(shape)[1 + axis])]
    return lines_of(np.array(np.meshgrid(*grid, indexing="ij")), axis)[..., 0]


@lru_cache(12)
def lie_at_border(shape: tuple[int, ...], axis: int) -> HostArray:
    """Which of the lines along that axis do."""
    others, sides = np.delete(line_origins(shape, axis), axis, 0), np.c_[np.delete(shape, axis)]
    return np.asarray((((others == 0) | (others == sides - 1)) & (sides > 1)).any(0))


@dataclass(frozen=True, eq=False)
class Probes:
    views: Sequence[HostArray]
    """A stack's pixels at each of the `probe_grids`."""

    @classmethod
    def of(cls, taken: HostArray, shape: tuple[int, ...]) -> Self:
        """From its pixels at the `probe_positions`."""
        sides = [tuple(map(len, grid)) for grid in probe_grids(shape)]
        parts = np.split(taken, np.prod(sides[:-1], 1).cumsum(), axis=1)
        return cls([part.reshape(-1, *each) for part, each in zip(parts, sides, strict=True)])

    @property
    def overview(self) -> HostArray:
        return self.views[0]

    @lazy
    def bundles(self) -> list[HostArray]:
        """``(channels, lines, length)``, for the lines along each axis."""
        return [np.ascontiguousarray(lines_of(view, axis)) for axis, view in enumerate(self.views[1:])]

    @lazy
    def shape(self) -> tuple[int, ...]:
        """The image's."""
        return tuple(view.shape[axis] for axis, view in enumerate(self.views[1:], 1))

    @property
    def squeezed(self) -> "Probes":
        """Without the axes that have one pixel."""
        flat = tuple(axis for axis, size in enumerate(self.shape, 1) if size == 1)
        views = [view.squeeze(flat) for axis, view in enumerate(self.views) if axis not in flat]
        return Probes(views) if flat else self

    @lazy
    def ends(self) -> list[float]:
        """The least and the greatest value."""
        return [
            float(end.reduce([end.reduce(view, None) for view in self.views])) for end in (np.fmin, np.fmax)
        ]

    @lazy
    def spread(self) -> float:
        return spread_of(self.overview)

    @lazy
    def least_spike(self) -> float:
        """A height that the noise does not reach, or 0 for an image that is flat."""
        lines = self.bundles[1]
        with np.errstate(invalid="ignore", over="ignore"):
            steps = size_of(np.diff(lines[:, :: max(lines[0].size // SAMPLE_SIZE, 1)]))
        steps = steps[np.isfinite(steps)]
        return float(max(FAR_OUT * middle(steps), ABRUPT * steps[steps > 0].min())) if steps.any() else 0.0

    @lazy
    def common_steps(self) -> list[HostArray]:
        """For each axis, the places to which most lines take a step that stands out."""
        with np.errstate(invalid="ignore", over="ignore"):
            return [_common_steps(lines, STANDS_OUT * self.spread) for lines in self.bundles]

    def sound(self, lines: Sequence[HostArray]) -> list[HostArray]:
        """For each bundle, the mask of its pixels that lie in those lines of every axis."""
        masks = []
        for axis, own in enumerate(lines):
            origins = line_origins(self.shape, axis)
            others = [each[origins[other]] for other, each in enumerate(lines) if other != axis]
            masks.append(np.all(others, 0)[:, None] & own)
        return masks

    def show_objects(self, lines: Sequence[HostArray], scale: float) -> bool:
        """Within those lines of every axis, and at the scale at which a step so high would show."""
        pairs = zip(self.sound(lines), self.bundles, strict=True)
        return show_objects([np.where(*pair, np.nan) / scale for pair in pairs])

    @property
    def show_drawing(self) -> bool:
        # One line is mostly enough to say no.
        line = self.overview[0, self.overview.shape[1] // 2]
        return all(len(np.unique(values)) <= DRAWING_LEVELS for values in (line, *self.overview))


def _common_steps(lines: HostArray, least: float) -> HostArray:
    if min(lines.shape[1:]) < 2:
        return np.zeros(0, int)
    steps = np.diff(lines)
    central = size_of(steps[:, steps.shape[1] // 2])
    least = max(least, 2 * central[central < np.inf].sum() / len(central))
    # In pairs, since noise of a few grey levels steps as often, but not the same way.
    is_high = size_of(steps[:, 1::2] + steps[:, :-1:2]) > 2 * least
    if not len(found := np.flatnonzero(is_high.sum(0, np.uint8) > len(is_high) // 2)):
        return found
    # Under banding, all lines take some step everywhere.
    common = np.nan_to_num(size_of(quantiles(steps.swapaxes(0, 1))))
    return 1 + found[common[found] > FAR_OUT * middle(common) / MEDIAN_NORMAL_SIZE]


def within(size: int, margin: int) -> HostArray:
    """Which lines along an axis lie so far from both ends."""
    return np.asarray(abs(2 * np.arange(size) + 1 - size) < size - 2 * margin)


def size_of(values: HostArray) -> HostArray:
    """The greatest over the channels."""
    return np.asarray(abs(values).max(0) if len(values) > 1 else abs(values[0]))


def grey_of(values: HostArray) -> HostArray:
    """The sum over the channels."""
    return np.asarray(values.sum(0) if len(values) > 1 else values[0])


def spread_of(values: HostArray) -> float:
    finite = values[np.isfinite(values)]
    return float(finite.max()) - float(finite.min()) if len(finite) else 0.0


def lines_of(view: HostArray, axis: int) -> HostArray:
    """``(channels, lines, length)``, from the view whose lines run along that axis."""
    return np.moveaxis(view, 1 + axis, -1).reshape(len(view), -1, view.shape[1 + axis])


def joined(bundles: Sequence[HostArray]) -> HostArray:
    """``(channels, n)``: lines of several lengths, end to end."""
    return np.hstack([lines.reshape(len(lines), -1) for lines in bundles])


def show_objects(bundles: Sequence[HostArray]) -> bool:
    """Whether some steps along lines stand out from their noise, at a scale at which a step of one would."""
    from scipy.ndimage import median_filter

    values = joined(bundles)
    number = np.concatenate([np.indices(lines.shape[1:])[0].ravel() for lines in bundles])
    known = np.isfinite(values).all(0)
    values, number = values[:, known], number[known]
    for reach in 2, 4, 8:
        smooth = np.array([median_filter(channel, 2 * reach - 1) for channel in values])
        on_one_line = np.roll(number, 2 * reach) == np.roll(number, -2 * reach)
        steps = abs(np.roll(smooth, reach, 1) - np.roll(smooth, -reach, 1))[:, on_one_line]
        for channel in steps if steps.size else ():
            least = max(FAR_OUT * middle(channel) / MEDIAN_NORMAL_SIZE, LEAST_CONTRAST)
            if least < 1 and (channel > least).sum() > 4 * reach:  # Two lines through one object.
                return True
    return False
