"""A dish or a well, known by its round wall. Unlike a surround, what lies beyond it may be of any level."""

import numpy as np

from ..backends.protocol import HostArray
from .crossings import NEAR, TOLERANCE
from .outlines import Circle
from .probes import Probes, grey_of, probe_grids
from .specimens import are_specimens
from .summaries import FAR_OUT, FEW, MEDIAN_NORMAL_SIZE, middle, quantiles
from .surrounds import LEAST_SPAN
from .walls import THICKEST, PooledLines, wall_near

LEAST_SIDE = 192
"""In a smaller image, a cell may be as round as a dish."""
BINS = 64
"""Along the shorter side, in the first look."""
SHIFTS, RADII = np.arange(-8, 9), np.arange(21, 36)
"""In bins: how far off the centre a vessel may lie, and how large it may be."""
LIKELY = 0.65
"""Of a circle's crossings, in the roughest quarter of the bins. Few other images have such a circle."""


def find_vessel(probes: Probes) -> Circle | None:
    """The inside of one that fills most of a picture, and holds the picture's objects."""
    if min(probes.shape) < LEAST_SIDE:
        return None
    with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
        if (rough := _likeliest_circle(probes)) is None:
            return None
        lines = PooledLines.of(probes)
        if (wall := wall_near(lines, rough)) is None:
            return None
        # A mere edge with room around it is that of a large object.
        is_vessel = wall.is_ridge or 2 * rough.radius > LEAST_SPAN * min(probes.shape)
        is_used = is_vessel and (
            _holds_the_objects(lines, wall.inside) or _holds_specimens(lines, wall.inside)
        )
        return wall.inside if is_used else None


def _likeliest_circle(probes: Probes) -> Circle | None:
    """By Hough's transform, on a few lines through the middle."""
    unit, centre = min(probes.shape) / BINS, (np.array(probes.shape) - 1) / 2
    reach, halves = SHIFTS[-1] + RADII[-1], np.arange(RADII[-1] + 1)[:, None]
    votes, crossings = [], 0
    for axis, lines in enumerate(probes.bundles):
        offsets = (probe_grids(probes.shape)[1 + axis][1 - axis] - centre[1 - axis]) / unit
        (chosen,) = np.nonzero(abs(offsets) < BINS / 4 + 1)
        if not len(chosen := chosen[:: max(len(chosen) // 8, 1)]):
            return None
        is_rough = _roughest_bins(grey_of(lines[:, chosen]), unit, reach)
        pairs = is_rough[:, reach + SHIFTS - halves] + is_rough[:, reach + SHIFTS + halves]
        chords = np.sqrt(np.maximum(RADII**2 - (offsets[chosen, None, None] - SHIFTS[:, None]) ** 2, 0))
        met = pairs[np.arange(len(chosen))[:, None, None], chords.round().astype(int)]
        votes.append(met.sum(0, np.uint8))
        crossings += 2 * len(chosen)
    total = votes[0].transpose(2, 0, 1) + votes[1].transpose(0, 2, 1)
    row, column, radius = np.unravel_index(total.argmax(), total.shape)
    circle = Circle(centre + unit * SHIFTS[[row, column]], unit * int(RADII[radius]))
    return circle if total.max() > LIKELY * crossings else None


def _roughest_bins(lines: HostArray, unit: float, reach: int) -> HostArray:
    """As bytes, within so many of the middle. They overlap, so that a rounded circle still meets its edge."""
    lag = round(unit / 2)
    steps = abs(lines[:, lag:] - lines[:, :-lag])
    starts = np.rint((steps.shape[1] - 1) / 2 + unit * np.arange(-reach - 1, reach + 1)).astype(int)
    (seen,) = np.nonzero((starts[1:] > 0) & (starts[:-1] < steps.shape[1]))
    rough = np.zeros((len(lines), len(starts)), steps.dtype)
    rough[:, seen] = np.fmax(np.fmax.reduceat(steps[:, : starts[seen[-1] + 1]], starts[seen].clip(0), 1), 0)
    rough = np.maximum(rough[:, :-1], rough[:, 1:])
    return np.asarray(rough > np.sort(rough, 1)[:, [-len(seen) // 4]]).view(np.uint8)


def _holds_the_objects(lines: PooledLines, inside: Circle) -> bool:
    """Whether it has many small things, which are not holes in it, and do not lie around it too."""
    depths = inside.depth(*lines.places)
    heights, is_known = lines.heights, ~np.isnan(lines.values)
    inner, outer = is_known & (depths > 0), is_known & (depths < -2 * THICKEST * inside.radius)
    if not inner.any():
        return False
    is_thing = abs(heights) > lines.least_contrast(abs(heights[inner]), FAR_OUT)
    if (count := _count(things := is_thing & inner)) < 2 * FEW:
        return False
    if not outer.any():
        return True
    within, beyond = middle(lines.values[inner]), middle(lines.values[outer])
    # Pores hold air, which is dark. Pale colonies may well be as bright as the table.
    toward_beyond = middle((heights / (beyond - lines.values + heights))[things], 3 / 4)
    are_holes = beyond < within and abs(toward_beyond - 1) < NEAR
    halfway = middle(abs(heights[things])) / 2
    are_around = (
        _count(is_thing & outer & (abs(heights) > halfway)) / outer.sum() > NEAR * count / inner.sum()
    )
    return not are_holes and not (are_around and abs(beyond - within) < halfway)


def _holds_specimens(lines: PooledLines, inside: Circle) -> bool:
    """Whether it is lit, and a few dark bodies lie clear of its wall."""
    depths = inside.depth(*lines.places)
    if not len(values := lines.values[(depths > 0) & ~np.isnan(lines.values)]):
        return False
    ground, darkest = middle(values), values.min()
    noise = quantiles(abs(np.diff(lines.values))[depths[1:] > 0]) / MEDIAN_NORMAL_SIZE
    marks = 2 * lines.values < ground + darkest
    if ground - darkest < max(2 * FAR_OUT * noise, values.max() - ground):
        return False
    return are_specimens(marks, depths, lines.step, 1 + TOLERANCE * 2 * inside.radius)


def _count(marks: HostArray) -> int:
    """Their runs of two or more."""
    return int(np.count_nonzero(marks[2:] & marks[1:-1] & ~marks[:-2]))
