"""Patterns under uneven light. Brightness outlines their stripes well, but the object is their region."""

import math

import numpy as np

from ..backends.protocol import HostArray, Tally
from ..image.picture import Picture, measured_once
from ..image.summaries import middle
from ..statistics.blocks import BLOCK_SIDE, WIDESPREAD, Blocks, brightness_varies, measure_blocks
from ..statistics.choice import best_view, telling_trend
from ..statistics.contrast import CONVINCING, MOSTLY_NOISE, shows_broad_objects
from ..statistics.halos import find_halos
from ..statistics.light import NARROW, local_mean
from ..statistics.measures import grain
from ..statistics.moments import mean_difference
from ..statistics.views import LEAST_SHARE, View, view_of

UNEVEN = 0.5
"""In deviations of the image: a range of the light that is wide enough to hide a pattern from the blocks."""
LOPSIDED, ONE_SIDED = 0.25, 0.8
"""The mean cube of the departures from the light, over its mean size. Objects on one side give nearly 1."""
MARKS_IN_REGION = {2: 2.0, 3: 0.75}
"""Their outline over their region's. Lone spots give under half as much, since blocks widen them."""
LEVEL = 1 / 3
"""Of the marks' height: the step into their region. Grains that fill half of it on one side give about 1."""


@measured_once
def shows_pattern_on_light(picture: Picture) -> bool:
    """Whether marks of both signs make up a region, many to each piece of it. Lone spots are objects."""
    view = _swinging_view(picture)
    if view is None or ((halos := find_halos(picture)) and halos.are_plain):
        return False
    blocks = measure_blocks(picture, "detail")
    if blocks.dependence < WIDESPREAD or not has_edge(blocks):  # Soft edges alone vary the detail a little.
        return False
    tally = Tally._make(picture.backend.to_host(blocks.grid.tally_of(blocks.split)))
    outline = tally.energy / (tally.inside + tally.outside)
    if view.outline(None) <= MARKS_IN_REGION[picture.dimensions] * outline:
        return False
    squares = _about_local_mean(_finest_view(picture)) ** 2
    return abs(_step_into(picture, blocks)) < LEVEL * math.sqrt(squares @ squares / squares.sum())


def has_edge(blocks: Blocks) -> bool:
    return blocks.dependence > 1 and blocks.verdict.agreement > CONVINCING


def _swinging_view(picture: Picture) -> View | None:
    """The best view, if its marks are thin, and lie as far below uneven light as above it."""
    if grain(picture) > MOSTLY_NOISE and not brightness_varies(picture):  # A quick test.
        return None
    brightness = picture.intensities.brightness
    is_level = np.ptp(view_of(picture, brightness, 1).trend) < UNEVEN
    # Broad objects show that brightness varies, without a pass over the whole image.
    if is_level and not shows_broad_objects(picture) and not brightness_varies(picture):
        return None
    view = _finest_view(picture)
    if np.ptp(view.trend) < UNEVEN or view.thickness(view.best_cut()) > BLOCK_SIDE[picture.dimensions]:
        return None
    if view.lesser_share < LEAST_SHARE**picture.dimensions:  # What swings is then the noise.
        return None
    if _lopsidedness(_about_local_mean(view)) > LOPSIDED:
        return None
    best = best_view(picture)
    # Heavy noise swings too. Only once it is smoothed away does an object lie plainly to one side.
    swings = best and best.mixture == brightness and _lopsidedness(best.sample.pixels[1]) < ONE_SIDED
    return best if swings else None


def _finest_view(picture: Picture) -> View:
    return view_of(picture, picture.intensities.brightness, 1, telling_trend(picture))


def _step_into(picture: Picture, blocks: Blocks) -> float:
    """In brightness, across their split. Light's slope counts double in the wider band, and so cancels."""
    levels = picture.backend.pool(picture.brightness[0], picture.labels, blocks.factors)[None]
    bands = (blocks.grid.along_outline(blocks.split, [reach] * len(blocks.factors)) for reach in (2, 4))
    moments = (picture.backend.moments(levels, blocks.split, band.labels) for band in bands)
    narrow, wide = (mean_difference(each)[0] for each in picture.download(*moments))
    return float(2 * narrow - wide)


def _about_local_mean(view: View) -> HostArray:
    """The sample's values. No trend follows all light, and what is left outweighs a pattern's cubes."""
    levels = view.lattice.levels - view.trend
    light = view.lattice.at(local_mean(levels, ~np.isnan(levels), 2 * NARROW))
    heights = view.sample.neighbourhoods[0, 0] - light.nearest(view.sampled_places)
    return heights[~np.isnan(heights)]


def _lopsidedness(values: HostArray) -> float:
    cubes = (values - middle(values)) ** 3
    return float(abs(cubes.sum()) / (abs(cubes).sum() or 1))
