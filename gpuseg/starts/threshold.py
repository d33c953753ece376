"""A start for uneven light: a threshold that follows the brightness found on nearby edges."""

from ..backends.protocol import Array
from ..measures import otsu_threshold, visible_edges
from ..problem import Problem, measured_once
from ..sides import oriented
from ..windows import CELLS_IN_RADIUS, SlidingWindow
from .blocks import block_start, ordered_in_brightness

RADII = (1 / 4, 1 / 8, 1 / 16)
"""Of the windows that refine the threshold in turn, as shares of the image's side."""
SHRINKAGE = 0.1
NOISE_MEDIANS = 4


@measured_once
def edges_bound_brightness(problem: Problem) -> bool:
    """Whether the image shows edges between a brighter and a darker region."""
    return visible_edges(problem) is not None and ordered_in_brightness(problem)


@measured_once
def threshold_start(problem: Problem) -> Array | None:
    """Threshold by the edges if there are any to go by, and split the blocks if not."""
    edges = visible_edges(problem)
    if edges is None or not edges_bound_brightness(problem):
        return block_start(problem)
    backend, xp = problem.backend, problem.backend.xp
    slope = xp.sqrt(edges.strength[0])
    strong = slope > otsu_threshold(problem, slope)
    weight = xp.maximum(edges.strength - NOISE_MEDIANS * edges.median, 0) * strong

    cell = RADII[-1] * problem.mean_side // CELLS_IN_RADIUS
    factors = problem.factors(cell)
    sums = backend.pool(xp.concatenate([weight, weight * edges.blurred]), problem.labels, factors)
    usual = xp.maximum(sums[0].mean(), 1e-20)
    threshold = sums[1].mean() / usual
    for radius in RADII:
        near = SlidingWindow(problem, radius * problem.mean_side, cell).smooth(sums)
        threshold = (near[1] + SHRINKAGE * usual * threshold) / (near[0] + SHRINKAGE * usual)
    return oriented(problem, edges.blurred[0] > problem.spread(threshold, factors))
