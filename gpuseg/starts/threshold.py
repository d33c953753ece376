"""A start for uneven light: a threshold that follows the brightness found on nearby edges."""

import numpy as np

from ..backends.protocol import Array
from ..image.problem import Problem, measured_once
from ..statistics.blocks import ordered_in_brightness
from ..statistics.measures import visible_edges
from ..statistics.sides import start_from_cells
from ..statistics.windows import CELLS_IN_RADIUS, SlidingWindow
from .blocks import block_start

RADII = (1 / 2, 1 / 4, 1 / 8, 1 / 16)
"""Of the windows in which edges set the threshold, as shares of the image's side."""
WIDER_SHARE = 0.1
"""What each window counts for beside the next narrower one."""
NOISE_MEDIANS = 4


def edges_bound_brightness(problem: Problem) -> bool:
    """Whether the image shows edges between a brighter and a darker region."""
    return ordered_in_brightness(problem) and visible_edges(problem) is not None


@measured_once
def threshold_start(problem: Problem) -> Array | None:
    """Threshold by the edges if there are any to go by, and split the blocks if not."""
    if not edges_bound_brightness(problem) or (edges := visible_edges(problem)) is None:
        return block_start(problem)
    backend, grid, slopes = problem.backend, problem.pooled(edges.factors), edges.distribution
    cell = RADII[-1] * problem.mean_side / CELLS_IN_RADIUS
    widest, *narrower = (SlidingWindow(grid, share * problem.mean_side, cell) for share in RADII)
    sums = backend.edge_sums(
        edges.brightness,
        edges.slopes,
        grid.labels,
        widest.factors,
        slopes.otsu_threshold,
        NOISE_MEDIANS * slopes.median**2,
    )
    near = widest.smooth(sums)
    for window in narrower:
        near = backend.blend(window.smooth(sums), near, WIDER_SHARE)
    cells = backend.above_local_mean(edges.brightness, near, widest.factors)
    return start_from_cells(problem, cells, edges.factors)


def edged_start(problem: Problem) -> Array | None:
    """`threshold_start`, less the parts that no edge bounds, where strong light has crossed the threshold."""
    start = threshold_start(problem)
    if not edges_bound_brightness(problem) or (edges := visible_edges(problem)) is None:
        return start
    backend, least = problem.backend, np.expand_dims(edges.distribution.otsu_threshold, -1)
    shortfall = backend.mix(edges.slopes[None], -np.eye(1), least)[0]
    strong = backend.sign_step(shortfall, None, problem.pooled(edges.factors).labels)
    return backend.keep_touched(start, backend.expand(strong, problem.labels, edges.factors))
