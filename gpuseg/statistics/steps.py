"""A second look, past steps in the ground: a seam, a field stop, the edge of a tissue.

Such a step may be the strongest edge, and one side of it then passes for the object. But an object holds
only a few parts, where a ground bears many things, or the same things as the ground beyond it.
"""

from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture
from ..image.summaries import BEYOND_CHANCE, middle
from .cuts import MARGIN
from .excerpts import excerpt_of
from .light import NARROW, Ground
from .spikes import despiked
from .storage import still_step
from .terraces import in_points, radius_of, terraces, with_tips
from .views import LEAST_SHARE, View, measure_lattice

REACHES = 1 / 6, 1 / 12
"""Of the side, and twice that in a volume. The second is tried where the first takes terraces for things."""
FEW, MANY = 2, 8
"""Things on each of two terraces, or on one that fills most of the picture, that show it to be ground."""
FAINTEST = 0.15
"""Of the step. What is fainter is the dust or the texture of an object."""
CLEARANCE = 1.6
"""A thing's mean height, in thresholds. The tail of a noise or a texture piles up just over its threshold."""
LOW_SHARES, LOW_NORMALS = (0.1, 0.3), (-1.28, -0.52)
"""Things may cover half of a terrace, so its level and noise are read off these quantiles of a normal."""

Zones: TypeAlias = tuple[HostArray, HostArray]


class Steps(NamedTuple):
    sign: int
    """1 if the things on the terraces are brighter than those."""
    ground: Ground


class _Reading(NamedTuple):
    """A lattice as terraces, and the things that stand on them."""

    side: int
    broad: HostArray
    """The terraces at the level of the first zone."""
    things: HostArray
    clearances: HostArray
    """Their heights, in thresholds."""
    height: float
    """The median thing's."""


def find_steps(view: View, rest: HostArray, floor: float, sign: int) -> Steps | None:
    """If a fit's ground is one terrace of several. `rest` is the lattice's height above that fit's light."""
    mask, known, found = rest > floor, ~np.isnan(rest), None
    reaches = np.multiply(REACHES, view.excerpt.image.dimensions - 1).tolist()
    # A lower terrace hides its things as a higher one swallows them.
    zones = _broad_and_rest(mask, known, reaches[-1]) or _broad_and_rest(rest < -floor, known, reaches[-1])
    if zones is None:
        return None
    for reach in reaches:
        if (reading := _read(rest, zones, reach, floor, view.still)) is None:
            continue
        # A narrower window has to show that some of the wider one's things bear others.
        broad, had = (mask, known) if found else (reading.broad, mask)
        on, beside, missed = _whereabouts(reading, broad, had)
        on_main_terrace = on if 2 * broad[known].mean() > 1 else missed
        if min(on, beside) >= FEW or on_main_terrace >= MANY:
            mask = reading.things
            ground = Ground(1 - mask[known].mean(), MARGIN * reading.height / 2, reach)
            found = Steps(sign * reading.side, ground)
    return found


def _read(rest: HostArray, zones: Zones, reach: float, least_step: float, still: float) -> _Reading | None:
    """None for a crowd on level ground, or for terraces that bear nothing."""
    side, opened = _plainest_ground(rest, reach)
    own, other = (middle(opened[zone]) for zone in zones)
    if abs(own - other) < least_step:
        return None
    least = max(FAINTEST * abs(own - other), still)
    heights, thresholds = _heights_on(side * rest - opened, zones, least)
    whole = with_tips(opened, side * rest, reach, least)
    things = (heights > thresholds) & (whole == opened)
    if not things.any():
        return None
    return _Reading(
        side,
        abs(whole - own) < abs(whole - other),
        things,
        np.where(things, heights / thresholds, 0),
        middle(heights[things]),
    )


def _broad_and_rest(mask: HostArray, known: HostArray, reach: float) -> Zones | None:
    """If a large, broad piece of a mask reaches the border. What lies amid its ground is an object."""
    from scipy.ndimage import label, maximum_filter, uniform_filter

    if 2 * mask.sum() < LEAST_SHARE * known.sum():
        return None
    at_border = mask & _is_near_border(known, radius_of(mask, NARROW))
    if not at_border.any():
        return None
    radius = radius_of(mask, reach)
    pieces = label(uniform_filter(2.0 * mask - known, 2 * radius + 1, mode="nearest") > 0)[0]
    broad = known & (pieces > 0)
    is_large = broad & (np.bincount(pieces.ravel(), known.ravel()) > LEAST_SHARE * known.sum())[pieces]
    if not is_large.any() or broad[known].all():
        return None
    return (broad, known & ~broad) if maximum_filter(is_large, radius)[at_border].any() else None


def _is_near_border(known: HostArray, depth: int) -> HostArray:
    """Within so many known points of an end of one of its lines. So a gap within is no border."""
    near = np.zeros_like(known)
    for axis in np.flatnonzero(np.greater(known.shape, 1)):
        count = known.cumsum(axis, np.int32)
        near |= (count <= depth) | (count > count.take([-1], axis) - depth)
    return near


def _plainest_ground(levels: HostArray, reach: float) -> tuple[int, HostArray]:
    """Under bright things (1) or, negated, over dark ones (-1): that with the least TV-L1 energy."""
    grounds = {side: terraces(side * levels, reach) for side in (1, -1)}

    def energy(side: int) -> float:
        variation = sum(abs(np.diff(grounds[side], axis=axis)).sum() for axis in range(levels.ndim))
        return float(np.nansum(side * levels - grounds[side]) + in_points(levels, reach) * variation)

    side = min(grounds, key=energy)
    return side, grounds[side]


def _heights_on(heights: HostArray, zones: Zones, least: float) -> tuple[HostArray, HostArray]:
    """Above each zone's own level; and those that stand out from its own noise or texture."""
    thresholds = np.full(heights.shape, np.inf)
    for zone in zones:
        low, high = np.quantile(heights[zone], LOW_SHARES)
        noise = (high - low) / (LOW_NORMALS[1] - LOW_NORMALS[0])
        heights[zone] -= high - LOW_NORMALS[1] * noise
        thresholds[zone] = max(BEYOND_CHANCE * noise, least)
    return heights, thresholds


def _whereabouts(reading: _Reading, broad: HostArray, mask: HostArray) -> tuple[int, int, int]:
    """How many things lie amid what is broad, how many beside it, and how many of those the mask leaves out.

    None count unless they make up most of all. In a photograph, most cling to some outline.
    """
    from scipy.ndimage import label, maximum_filter

    things = reading.things
    numbers, count = label(things, np.ones([3] * things.ndim))

    def means(values: HostArray, over: HostArray) -> HostArray:
        sums, sizes = (np.bincount(over.ravel(), each, count + 1)[1:] for each in (values.ravel(), None))
        return np.asarray(sums / sizes.clip(1))

    sizes = np.bincount(numbers[things])[1:]
    counts = (means(reading.clearances, numbers) > CLEARANCE) & (
        sizes > LEAST_SHARE * middle(sizes.repeat(sizes))
    )
    around = means(broad, maximum_filter(numbers, 3) * ~things)
    on, beside = counts & (around > 1 - LEAST_SHARE), counts & (around < LEAST_SHARE)
    if 2 * sizes[on | beside].sum() <= sizes.sum():
        return 0, 0, 0
    return on.sum(), beside.sum(), (beside & (means(mask, numbers) < LEAST_SHARE)).sum()


def stepped_view(picture: Picture, view: View, steps: Steps) -> View:
    """With the terraces for its trend. The risers between them are ignored, so their edges are free."""
    mixture, cell, backend, pixels = view.mixture, view.cell, picture.backend, despiked(picture, view.mixture)
    lattice = measure_lattice(picture, mixture, cell, is_fine=True)
    light = steps.ground.stepped(steps.sign * lattice.levels)
    # The excerpt runs through the strongest edges, which must now be those of the things.
    heights = lattice.at(light).subtract(backend, pixels, steps.sign, list(map(np.arange, picture.shape)))
    excerpt, _ = excerpt_of(picture, heights.clip(0, None), cell)
    values, grid = excerpt.of(pixels), excerpt.pixels
    risers = light - steps.sign * lattice.levels > 2 * steps.ground.margin
    near_risers = lattice.at(1.0 * risers).spread(backend, values, excerpt.places) > 0
    level = View.of(
        mixture,
        cell,
        replace(excerpt, pixels=grid.without(near_risers)),
        values,
        lattice.at(np.where(risers, np.nan, lattice.levels)),
        steps.sign * light,
        still_step(picture, mixture, cell),
        view.spikes,
    )
    return replace(level, terraces=steps.ground)
