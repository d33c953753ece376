"""What runs straight and even across a picture: slanted fringes or hum, or a counting chamber's lines.

It is the picture's own unless it has several lines, and several stronger objects lie on it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..backends.protocol import HostArray
from ..caching import lazy
from .bands import PARTS
from .canvas import TRANSECTS, Canvas
from .probes import Probes, lines_of
from .profiles import LAGS, profile_of
from .rulings import SLACK, Ruling
from .slants import repeat_shifted, slid, slope_of
from .summaries import BEYOND_CHANCE, FAR_OUT, MEDIAN_NORMAL_SIZE, are_few, middle, quantiles

LEAST_SIDE, MOST_SIDE = 64, 8192
"""In a smaller image any line is straight. A larger one is stitched, and none is."""
FEWEST_LINES = 3
STRONGER = 1.5
"""Objects are so many times as high. With less, gaps in an array and bends of lamellae pass for some."""
EDGE_WIDTH = 8
"""In pixels: a step over so many climbs all of an object's edge."""


def find_rulings(probes: Probes, canvas: Canvas) -> list[Ruling]:
    """Of a 2D image: at most one along each axis. The probes may be of a part of the canvas."""
    shape, trials, even = canvas.stack.shape[1:], list[_Trial](), list[_Trial]()
    if min(probes.shape) < LEAST_SIDE or max(shape) > MOST_SIDE:
        return []
    with np.errstate(all="ignore"):
        for axis in (0, 1) if any(map(repeat_shifted, probes.bundles)) else ():
            spans = _some_rows(shape, axis)
            part = canvas.picked(spans) - sum(each.ruling.offsets_at(spans) for each in even)
            part[np.isinf(part)] = np.nan
            if trial := _Trial.of(lines_of(part, 1 - axis), spans[axis], axis, shape[axis]):
                trials.append(trial)
                if trial.is_even():
                    even.append(trial)
        if not (even and even[-1].leaves_a_ground()):
            return []
        # Lines that stay must not pass for objects on the others.
        height = max(map(_Trial.greatest_height, trials))
        return [each.ruling for each in even] if even[-1].bears_objects(height) else []


def _some_rows(shape: Sequence[int], axis: int) -> list[HostArray]:
    """At random, since a pattern that repeats could fall in step with even ones."""
    spans = list(map(np.arange, shape))
    spans[axis] = np.sort(np.random.default_rng(0).permutation(shape[axis])[:TRANSECTS])
    return spans


@dataclass(frozen=True, eq=False)
class _Trial:
    ruling: Ruling
    upright: HostArray
    """Grey rows, slid so that the ruling's long lines are their columns."""
    profile: HostArray
    """Along those."""

    @classmethod
    def of(cls, lines: HostArray, rows: HostArray, axis: int, row_count: int) -> "_Trial | None":
        from scipy.ndimage import gaussian_filter1d, median_filter

        if (slope := slope_of(lines, rows)) is None:
            return None
        lean = slope * row_count
        first = min(-lean, 0)
        upright = slid(lines, first + slope * rows, lines.shape[-1] + math.ceil(abs(lean)) + 1)
        known = np.isfinite(upright[0]).sum(0)
        if (are_long := 2 * known > known.max()).sum() < LEAST_SIDE / 2:
            return None
        profiles = np.array(list(map(profile_of, upright)))
        light = [median_filter(each, 3 * LAGS[-1]) for each in profiles]
        profiles -= gaussian_filter1d(light, LAGS[-1])
        profiles -= quantiles(profiles[:, are_long].T)[:, None]
        # In a corner, one object can cover all of a line.
        ends = (end(profiles[:, are_long], 1, keepdims=True) for end in (np.min, np.max))
        ruling = Ruling(axis, slope, first, profiles.clip(*ends))
        return cls(ruling, upright.sum(0)[:, are_long], profiles.sum(0)[are_long])

    def is_even(self) -> bool:
        """Whether it has several clear lines, along which the picture varies as it does elsewhere.

        The edges of lamellae wander, and the rows of an array or of a text are rougher than their gaps.
        """
        upright, crest = self.upright, self.profile[abs(self.profile).argmax()]
        is_high = self.profile / crest > 1 / 2
        if np.count_nonzero(is_high[1:] > is_high[:-1]) < FEWEST_LINES:
            return False
        unrest = np.mean([quantiles(abs(upright[lag:] - upright[:-lag])) for lag in LAGS[1:]], 0)
        unrest, steepness = np.nan_to_num(unrest), np.square(np.gradient(self.profile))
        at_edges = unrest @ steepness / steepness.sum() - middle(unrest[steepness <= middle(steepness)])
        on_lines = unrest[is_high].mean() - unrest[~is_high].mean()
        # Jagged lines are rough themselves, but nothing except objects makes the rest so.
        is_alike = max(at_edges, on_lines, -2 * on_lines) < SLACK * abs(crest)
        return bool(is_alike and 2 * abs(crest) > middle(unrest))

    @lazy
    def _steps_along(self) -> HostArray:
        """Its lines take none, and the edges of objects do."""
        return np.asarray(self.upright[EDGE_WIDTH:] - self.upright[:-EDGE_WIDTH])

    def leaves_a_ground(self) -> bool:
        """Whether the calmest quarter then holds little but noise. That of a lattice of cells holds more."""
        along = self._steps_along
        steps, noise = (
            quantiles(abs(each).ravel(), 1 / 4) for each in (along, np.diff(along) / math.sqrt(2))
        )
        return bool(steps - noise < SLACK / 4 * self.ruling.height)

    def greatest_height(self) -> float:
        """In the tile where its steps are highest, as under a spot of light."""
        own, steps = self.profile[2:] - self.profile[:-2], self.upright[:, 2:] - self.upright[:, :-2]
        most = FAR_OUT * abs(own).max()
        shared, energy = (
            _tile_sums(np.where(np.isnan(steps), 0, each * own)) for each in (steps.clip(-most, most), own)
        )
        return self.ruling.height * float((shared / energy)[2 * energy > energy.mean()].max(initial=1))

    def bears_objects(self, height: float) -> bool:
        """Whether many clear steps along its lines are well over that, and are not all of some dirt."""
        from scipy.ndimage import label, median_filter

        if not (known := np.isfinite(self._steps_along)).any():
            return False
        rises = np.zeros_like(self._steps_along)
        rises[known] = median_filter(self._steps_along[known], EDGE_WIDTH // 2 + 1)
        steps = abs(rises[known])
        least = max((1 - SLACK) * height, BEYOND_CHANCE * middle(steps) / MEDIAN_NORMAL_SIZE)
        clear, needed = steps[steps > least], max(STRONGER * height, (1 + SLACK) * least)
        # Noise piles up just over the least.
        if len(clear) <= PARTS * EDGE_WIDTH or middle(clear, 3 / 4) <= needed:
            return False
        return not are_few(np.bincount(label(rises > needed, np.ones((3, 3)))[0].ravel())[1:])


def _tile_sums(values: HostArray) -> HostArray:
    bands = np.array([part.sum(0) for part in np.array_split(values, PARTS)])
    return np.array([part.sum(1) for part in np.array_split(bands, PARTS, 1)])
