"""Regions of noise whose edge does not show. Light varies the brightness too, so they need a proof."""

from ..backends.protocol import Array
from ..engine.descent import VANISHING, Candidate, Descent
from ..engine.progress import Log
from ..engine.settings import check_settings
from ..image.picture import Picture, measured_once
from ..image.problem import pose
from ..models import Bhattacharyya
from ..statistics.blocks import measure_blocks
from ..statistics.mottle import is_noisy
from ..statistics.sides import start_from_blocks
from .confidence import DOUBTFUL, confidence_in_force

DEPENDENT = 1.3
"""Of `Blocks.dependence`. A boundary that is a little off leaves up to this much."""
LEFT_OVER = 0.25
"""Of the blocks' differences beyond chance and the light. Two levels leave 0.36 of a Gaussian haze."""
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
    return found.mask if found.reason != "no object" and _explains_blocks(picture, found) else None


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
