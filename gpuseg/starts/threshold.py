"""A start for uneven light: a threshold that follows the brightness found on nearby edges."""

from ..backends.protocol import Array
from ..blocks import ordered_in_brightness
from ..measures import visible_edges
from ..problem import Problem, measured_once
from ..sides import start_from_cells
from ..windows import CELLS_IN_RADIUS, SlidingWindow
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
