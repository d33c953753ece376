"""Regions of noise whose edge does not show. Light varies the brightness too, so they need a proof."""

from ..backends.protocol import Array
from ..engine.descent import VANISHING, Candidate, Descent
from ..engine.progress import Log
from ..engine.settings import check_settings
from ..image.picture import Picture, measured_once
from ..image.problem import pose
from ..models import Bhattacharyya
from ..statistics.blocks import measure_blocks
from ..statistics.moments import mean_difference
from ..statistics.mottle import is_noisy
from ..statistics.sides import start_from_blocks
from .confidence import DOUBTFUL, confidence_in_force

DEPENDENT = 1.3
"""Of `Blocks.dependence`. A boundary that is a little off leaves up to this much."""
LEFT_OVER = 0.25
"""Of the blocks' differences beyond chance and the light. Two levels leave 0.36 of a Gaussian haze."""
AT_EDGE = 0.6
"""Of the step between a region's sides: what shows within a block of its edge."""
WAVY_LIGHT = 4
"""The degree of a polynomial that follows one wave."""


@measured_once
def faint_region(picture: Picture) -> Array | None:
    """A mask whose two sides account for how the blocks' histograms differ, if there is one."""
    if not is_noisy(picture):
        return None
    blocks = measure_blocks(picture, "intensity")
    if blocks.dependence < DEPENDENT or blocks.without_trend().dependence < DEPENDENT:
        return None
    problem, settings = pose(picture), check_settings(backend=picture.backend)
    start = start_from_blocks(problem, blocks)
    found = Descent(problem, Bhattacharyya().energy(problem, start), settings, Log(), VANISHING).run(start)
    is_region = found.reason != "no object" and _explains_blocks(picture, found)
    return found.mask if is_region and not _cuts_a_slope(picture, found.mask) else None


def _cuts_a_slope(picture: Picture, mask: Array) -> bool:
    """Light that is far stronger than the noise fills one bin after another, which passes for an edge."""
    beside = picture.along_outline(mask, measure_blocks(picture, "intensity").factors)
    moments = (picture.backend.moments(picture.brightness, mask, each.labels) for each in (picture, beside))
    overall, at_edge = (mean_difference(each)[0] for each in picture.download(*moments))
    return bool(abs(overall) > 1 and at_edge / overall < AT_EDGE)


def _explains_blocks(picture: Picture, found: Candidate) -> bool:
    """Whether it does so far better than light could, alone or, if it has an edge, together with light."""
    blocks = measure_blocks(picture, "intensity")
    pixels = blocks.counts.sum(axis=0)
    inside = pixels * picture.backend.pool(found.mask, picture.labels, blocks.factors)
    rest = blocks.without(inside - pixels * (inside.sum() / pixels.sum()))
    most = LEFT_OVER * blocks.without_trend(WAVY_LIGHT).surplus.excess_along(blocks.axis)
    if rest.surplus.agreement < DEPENDENT and rest.surplus.excess_along(blocks.axis) < most:
        return True
    has_edge = confidence_in_force(picture, found) > DOUBTFUL
    return has_edge and rest.without_trend(WAVY_LIGHT).surplus.excess_along(blocks.axis) < most
