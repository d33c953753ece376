"""What to take the densities of, where brightness marks out no object."""

from typing import Literal

import numpy as np

from ..backends.protocol import HostArray, Tally
from ..image.picture import Picture, measured_once
from ..image.summaries import middle
from ..models.starts import shows_pattern
from ..statistics.blocks import BLOCK_SIDE, WIDESPREAD, Blocks, brightness_varies, measure_blocks
from ..statistics.choice import best_view, telling_trend
from ..statistics.contrast import CONVINCING, MOSTLY_NOISE
from ..statistics.halos import find_halos
from ..statistics.light import NARROW, local_mean
from ..statistics.measures import grain, measure_steps
from ..statistics.storage import block_tint
from ..statistics.views import LEAST_SHARE, View, view_of
from .faint import faint_region

UNEVEN = 0.5
"""In deviations of the image: a range of the light that is wide enough to hide a pattern from the blocks."""
LOPSIDED, ONE_SIDED = 0.25, 0.8
"""The mean cube of the departures from the light, over its mean size. Objects on one side give nearly 1."""
MARKS_IN_REGION = {2: 2.0, 3: 0.75}
"""Their outline over their region's. Lone spots give under half as much, since blocks widen them."""
FEW_TIES = 0.1
"""Of neighbours. With fewer than eight photons a pixel, the light changes the shape of the noise."""


@measured_once
def telling_features(picture: Picture) -> Literal["intensity", "detail", "standardised"]:
    """Uneven light is taken off, if an object shows without it."""
    if shows_pattern_on_light(picture):
        return "detail"
    if not brightness_varies(picture) or not _shows_only_noise(picture) or faint_region(picture) is not None:
        return "intensity"
    if shows_pattern(picture, "standardised") and _has_edge(measure_blocks(picture, "standardised")):
        return "standardised"
    if shows_pattern(picture, "detail") and _has_edge(blocks := measure_blocks(picture, "detail")):
        light = picture.backend.pool(picture.brightness[0], picture.labels, blocks.factors)
        if _has_edge(blocks.without(light)):  # Noise may grow with the light.
            return "detail"
    return "intensity"


@measured_once
def shows_pattern_on_light(picture: Picture) -> bool:
    """Whether marks of both signs make up a region, many to each piece of it. Lone spots are objects."""
    if not _swings_about_light(picture) or ((halos := find_halos(picture)) and halos.are_plain):
        return False
    blocks = measure_blocks(picture, "detail")
    if blocks.dependence < WIDESPREAD or not _has_edge(blocks):  # Soft edges alone vary the detail a little.
        return False
    view, tally = best_view(picture), Tally._make(picture.backend.to_host(blocks.grid.tally_of(blocks.split)))
    outline = tally.energy / (tally.inside + tally.outside)
    return view is not None and view.outline(None) > MARKS_IN_REGION[picture.dimensions] * outline


def _swings_about_light(picture: Picture) -> bool:
    """Whether thin marks lie as far below uneven light as above it, as those of a pattern do."""
    if grain(picture) > MOSTLY_NOISE and not brightness_varies(picture):  # A quick test.
        return False
    brightness = picture.intensities.brightness
    if np.ptp(view_of(picture, brightness, 1).trend) < UNEVEN and not brightness_varies(picture):
        return False
    view = view_of(picture, brightness, 1, telling_trend(picture))
    if np.ptp(view.trend) < UNEVEN or view.thickness(view.best_cut()) > BLOCK_SIDE[picture.dimensions]:
        return False
    if view.lesser_share < LEAST_SHARE**picture.dimensions:  # What swings is then the noise.
        return False
    if _lopsidedness(_about_local_mean(view)) > LOPSIDED:
        return False
    best = best_view(picture)
    # Heavy noise swings too. Only once it is smoothed away does an object lie plainly to one side.
    return (
        best is not None and best.mixture == brightness and _lopsidedness(best.sample.pixels[1]) < ONE_SIDED
    )


def _about_local_mean(view: View) -> HostArray:
    """The sample's values. No trend follows all light, and what is left outweighs a pattern's cubes."""
    levels = view.lattice.levels - view.trend
    light = view.lattice.at(local_mean(levels, ~np.isnan(levels), 2 * NARROW))
    heights = view.sample.neighbourhoods[0, 0] - light.nearest(view.sampled_places)
    return heights[~np.isnan(heights)]


def _lopsidedness(values: HostArray) -> float:
    cubes = (values - middle(values)) ** 3
    return float(abs(cubes.sum()) / (abs(cubes).sum() or 1))


def _shows_only_noise(picture: Picture) -> bool:
    """Without enough of it, the detail holds the steps between few levels, or those of a JPEG's hue."""
    return best_view(picture) is None and measure_steps(picture).ties < FEW_TIES and not block_tint(picture)


def _has_edge(blocks: Blocks) -> bool:
    return blocks.dependence > 1 and blocks.verdict.agreement > CONVINCING
