"""Many regions from the two-region solver: each in turn may take pixels from all the others.

These are the expansion moves of Boykov, Veksler and Zabih (2001), from coarse to fine.
"""

from ..backends.protocol import Array, Faces
from ..image.pixels import Pixels
from ..models.energy import halving
from ..solvers import Convex

FEWEST_CELLS = 8
STEPS = 20
FIRST_SWEEPS = 2
"""Over all regions, on the coarsest grid. A finer one starts nearly right, and takes one."""


def settle(pixels: Pixels, costs: Array, coarsest: int) -> Array:
    """Each pixel's region, counted from 0, given a stack of costs in units of one face's price."""
    backend, regions, earlier = pixels.backend, None, pixels.shape
    for cell in halving(coarsest):
        if cell > 1 and pixels.mean_side < FEWEST_CELLS * cell:
            continue
        factors = pixels.factors(cell)
        grid = pixels.pooled(factors)
        pooled = costs if cell == 1 else backend.pool(costs, pixels.labels, factors, cell)
        sweeps = FIRST_SWEEPS if regions is None else 1
        regions = backend.cheapest(pooled) if regions is None else _finer(pixels, regions, earlier, factors)
        weights, earlier = [cell / step for step in grid.spacing], factors
        for region in [*range(len(costs))] * sweeps:
            regions = _expanded(grid, pooled, regions, region, weights)
    return regions


def _finer(pixels: Pixels, regions: Array, coarse: tuple[int, ...], fine: tuple[int, ...]) -> Array:
    backend = pixels.backend
    for axis, (size, wide, narrow) in enumerate(zip(pixels.shape, coarse, fine, strict=True)):
        regions = regions.take(backend.xp.arange(0, size, narrow) // wide, axis)
    return regions


def _expanded(grid: Pixels, costs: Array, regions: Array, region: int, weights: list[float]) -> Array:
    backend = grid.backend
    force, shares, labels, held = backend.expansion(costs, regions, grid.labels, region, weights)
    bound = Pixels(backend, labels, grid.spacing, grid.complete)
    taken = Convex().begin(bound, held, Faces(weights, shares), refines=True).advance(force, STEPS)
    return backend.xp.where(taken, backend.xp.uint8(region), regions)
