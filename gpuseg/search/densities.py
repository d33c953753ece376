"""What to take the densities of, where brightness marks out no object."""

from typing import Literal

import numpy as np

from ..backends.protocol import HostArray
from ..image.picture import Picture, measured_once
from ..image.summaries import middle
from ..models.starts import shows_pattern
from ..statistics.blocks import BLOCK_SIDE, Blocks, brightness_varies, measure_blocks
from ..statistics.choice import best_view
from ..statistics.contrast import CONVINCING
from ..statistics.light import NARROW, local_mean
from ..statistics.measures import measure_steps
from ..statistics.storage import block_tint
from ..statistics.views import LEAST_SHARE, view_of
from .faint import faint_region

UNEVEN = 0.5
"""In deviations of the image: a range of the light that is wide enough to hide a pattern from the blocks."""
LOPSIDED = 0.4
"""The mean cube of the departures from the light, over its mean size. Objects on one side give nearly 1."""
BROAD_SHARE = 0.25
"""Of the variance about the light's trend."""
FEW_TIES = 0.1
"""Of neighbours. With fewer than eight photons a pixel, the light changes the shape of the noise."""


@measured_once
def telling_features(picture: Picture) -> Literal["intensity", "detail", "standardised"]:
    """Uneven light is taken off, if an object shows without it."""
    if not brightness_varies(picture) or not (_shows_only_noise(picture) or swings_about_light(picture)):
        return "intensity"
    if faint_region(picture) is not None:
        return "intensity"
    if (
        best_view(picture) is None
        and shows_pattern(picture, "standardised")
        and _has_edge(measure_blocks(picture, "standardised"))
    ):
        return "standardised"
    if shows_pattern(picture, "detail") and _has_edge(blocks := measure_blocks(picture, "detail")):
        light = picture.backend.pool(picture.brightness[0], picture.labels, blocks.factors)
        if _has_edge(blocks.without(light)):  # Noise may grow with the light.
            return "detail"
    return "intensity"


def swings_about_light(picture: Picture) -> bool:
    """Whether thin marks lie as far below uneven light as above it, as those of a pattern do."""
    view = view_of(picture, picture.intensities.brightness, 1)
    if np.ptp(view.trend) < UNEVEN or view.thickness(view.best_cut()) > BLOCK_SIDE[picture.dimensions]:
        return False
    if view.lesser_share < LEAST_SHARE**2:  # What swings is then the noise.
        return False
    plain = view.sample.pixels[0]
    if _lopsidedness(plain) > LOPSIDED:
        return False
    # A photograph or wavy light swings too, but over long distances.
    levels = view.lattice.levels - view.trend
    broad = local_mean(levels, ~np.isnan(levels), 2 * NARROW)
    best = best_view(picture) if broad.var() < BROAD_SHARE * plain.var() else None
    if best is None or best.mixture != view.mixture:
        return False
    # Heavy noise swings too. Only once it is smoothed away does an object lie plainly to one side.
    return _lopsidedness(best.sample.pixels[1]) < 2 * LOPSIDED


def _lopsidedness(values: HostArray) -> float:
    cubes = (values - middle(values)) ** 3
    return float(abs(cubes.sum()) / (abs(cubes).sum() or 1))


def _shows_only_noise(picture: Picture) -> bool:
    """Without enough of it, the detail holds the steps between few levels, or those of a JPEG's hue."""
    return best_view(picture) is None and measure_steps(picture).ties < FEW_TIES and not block_tint(picture)


def _has_edge(blocks: Blocks) -> bool:
    return blocks.dependence > 1 and blocks.verdict.agreement > CONVINCING
