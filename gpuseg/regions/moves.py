"""Many regions from the two-region solver: all pixels at once choose between their region and a rival.

These are the fusion moves of Lempitsky, Rother, Roth and Blake (2010), from coarse to fine.
"""

import math
from typing import NamedTuple

from ..backends.protocol import Array, Backend, Faces
from ..image.pixels import Pixels
from ..models.energy import halving
from ..solvers.convex import STRONG_PULL, RelaxedFront


class _Plan(NamedTuple):
    moves: int
    margin: float
    """A region that is not beside a cell must cost less than this above its own."""


FIRST, LATER = _Plan(2, STRONG_PULL), _Plan(1, -STRONG_PULL)
"""On the coarsest grid and on a finer one, where only what was too thin to show before may appear."""
STEPS = 10
FEWEST_CELLS = 8
MOST_EFFORT = 4
NO_REGION = 255


def cheapest(backend: Backend, costs: Array) -> Array:
    """Each pixel's region of least cost, and the first of those that tie."""
    free = backend.xp.zeros(costs.shape[1:], "uint8")
    return backend.rivals(costs, free + NO_REGION, free, 0)


def settle(pixels: Pixels, costs: Array, coarsest: int, smoothness: float = 1.0) -> Array:
    """Each pixel's region, counted from 0, given a stack of costs in units of one face's usual price."""
    backend = pixels.backend
    if not smoothness:
        return cheapest(backend, costs)
    # A dearer boundary moves farther from where the costs alone would put it.
    effort, regions, earlier = math.ceil(min(smoothness, MOST_EFFORT)), None, pixels.shape
    for cell in halving(coarsest * effort):
        if cell > 1 and pixels.mean_side < FEWEST_CELLS * cell:
            continue
        factors, gain = pixels.factors(cell), cell / smoothness
        grid = pixels.pooled(factors)
        pooled = costs if cell == gain == 1 else backend.pool(costs, pixels.labels, factors, gain)
        plan = FIRST if regions is None else LATER
        regions = cheapest(backend, pooled) if regions is None else _finer(pixels, regions, earlier, factors)
        for _ in range(effort * plan.moves):
            rivals = backend.rivals(pooled, regions, grid.labels, plan.margin)
            regions = _fused(grid, pooled, regions, rivals, cell, effort * STEPS)
        earlier = factors
    return regions


def _finer(pixels: Pixels, regions: Array, coarse: tuple[int, ...], fine: tuple[int, ...]) -> Array:
    for axis in reversed(
        range(regions.ndim)
    ):  # The last axis is the slowest, so it goes while there is least.
        regions = regions.take(
            pixels.backend.xp.arange(0, pixels.shape[axis], fine[axis]) // coarse[axis], axis
        )
    return regions


def _fused(grid: Pixels, costs: Array, regions: Array, rivals: Array, cell: int, steps: int) -> Array:
    backend, weights = grid.backend, [cell / step for step in grid.spacing]
    force, shares, labels, held = backend.fusion(costs, regions, rivals, grid.labels, weights)
    bound = Pixels(backend, labels, grid.spacing, grid.complete)
    taken = RelaxedFront(bound, held, Faces(weights, shares)).advance(force, steps)
    return regions + (taken != held) * (rivals - regions)
