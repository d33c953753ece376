"""What a hint says about the pixels that it does not mark: a force, a start, and the object's size."""

import math
from typing import NamedTuple

import numpy as np

from ..backends.protocol import Array, Label
from ..image.pixels import Pixels, mean_side
from ..image.problem import Problem
from ..statistics.measures import measure_figure
from ..statistics.sides import hinted_start, obeying
from ..statistics.weights import on_cells
from ..statistics.windows import SlidingWindow

GEODESIC_CELLS = 160
"""Distances are measured on a grid on which the object is at most this many cells across."""
SWEEP_ROUNDS = 2
FAR = np.float32(1e30)

BOX_STRENGTH, BOX_TOLL = 2.0, 0.05
GREY_DEPTH = 1.3
"""Grey values often fail to tell the sides apart, so there the deepest pixels also lean to the object."""
SEEDS_STRENGTH, SEEDS_TOLL, BORDER_HANDICAP = 3.0, 0.3, 1 / 16
INIT_STRENGTH, INIT_BLUR = 1.5, 0.5


class Prior(NamedTuple):
    force: Array
    """In nats a pixel."""
    start: Array
    size: float
    """Roughly the object's width, in pixels."""


def cell_for(size: float, most_cells: int) -> int:
    """The least power of two that divides `size` into at most `most_cells`."""
    return 1 << max(0, math.ceil(math.log2(max(size, 1) / most_cells)))


def hint_prior(problem: Problem) -> Prior:
    """The prior of the hint that says most: init, then a box, then seeds."""
    hints, known = problem.hints, problem.measurements
    if Prior not in known:
        measure = _init_prior if hints.init is not None else _seeds_prior if hints.box is None else _box_prior
        known[Prior] = measure(problem)
    return known[Prior]


def _init_prior(problem: Problem) -> Prior:
    """The outline is trusted more, the farther a pixel is from it."""
    init = problem.hints.init
    depth = measure_figure(problem.picture, init).thickness
    window = SlidingWindow(problem, max(INIT_BLUR * depth, 1))
    inside, _, outside, _ = window.side_sums(problem.picture.brightness, init, order=1)
    lean = (outside - inside) / problem.backend.xp.maximum(outside + inside, 1e-6)
    return Prior(problem.spread(INIT_STRENGTH * lean, window.factors), init, 16 * depth)


def _box_prior(problem: Problem) -> Prior:
    """Pixels that can be reached from outside the box without crossing an edge are background."""
    xp, box = problem.backend.xp, problem.hints.box or ()
    size = mean_side(tuple(side.stop - side.start for side in box), problem.spacing)
    paths = _Paths(problem, size)
    grid, outside = paths.grid, paths.grid.labels == Label.BACKGROUND
    # A whole cell before the box is background for sure, which saves a GPU the wait for an answer.
    is_surrounded = grid.complete and any(
        side.start >= cell for side, cell in zip(box, paths.factors, strict=True)
    )
    sources = outside if is_surrounded or outside.any() else _border(grid)
    depth = paths.distance(path_sources(grid, sources), BOX_TOLL)
    depth /= paths.mean(depth, grid.labels == Label.FREE)
    deepest = GREY_DEPTH if len(problem.picture.image) == 1 else 1
    force = problem.spread(BOX_STRENGTH * (1 - xp.minimum(depth, deepest)), paths.factors)
    return Prior(force, hinted_start(problem), size)


def _seeds_prior(problem: Problem) -> Prior:
    """Pixels lean to the kind of seed that is nearer. The image's border is a weak background seed."""
    xp, hints = problem.backend.xp, problem.hints
    paths = _Paths(problem, problem.mean_side)
    grid, border = paths.grid, _border(paths.grid)
    to_object = paths.distance(path_sources(grid, paths.touched_by(hints.object_seeds)), SEEDS_TOLL)
    sources = xp.where(border, BORDER_HANDICAP * paths.mean(to_object, border), FAR)
    if hints.background_seeds is not None:
        sources = xp.where(paths.touched_by(hints.background_seeds), np.float32(0), sources)
    to_background = paths.distance(sources, SEEDS_TOLL)
    lean = (to_object - to_background) / xp.maximum(to_object + to_background, 1e-20)
    force = problem.spread(SEEDS_STRENGTH * lean, paths.factors)
    start = obeying(problem, force < 0)
    volume = int(start.sum()) * math.prod(problem.spacing)
    return Prior(force, start, 1.6 * volume ** (1 / problem.dimensions))


class _Paths:
    """Geodesic distances on a grid that is coarse enough to be cheap."""

    def __init__(self, problem: Problem, size: float) -> None:
        self.cell = cell_for(size, GEODESIC_CELLS)
        self.labels, self.factors = problem.labels, problem.factors(self.cell)
        self.grid = problem.pooled(self.factors)
        self.image, self.steps = on_cells(problem.picture, self.grid, self.factors)

    def touched_by(self, mask: Array) -> Array:
        return self.grid.backend.pool(mask, self.labels, self.factors) > 0

    def distance(self, sources: Array, toll: float) -> Array:
        """Most steps are texture or noise and cost only the `toll`, a share of the mean step."""
        grid = self.grid
        spacing = [step / self.cell for step in grid.spacing]
        return grid.backend.geodesic_sweeps(
            sources, self.image, grid.labels, spacing, self.steps, toll, SWEEP_ROUNDS
        )

    def mean(self, distance: Array, mask: Array) -> Array:
        """Over `mask`. It is positive, and stays on the backend."""
        backend = self.grid.backend
        xp, (count, total) = backend.xp, backend.moments(distance[None], mask, self.grid.labels)[0, 0]
        return xp.maximum(total / xp.maximum(count, 1), 1e-20).astype("float32")


def path_sources(grid: Pixels, mask: Array) -> Array:
    return grid.backend.xp.where(mask, np.float32(0), FAR)


def _border(grid: Pixels) -> Array:
    border = grid.backend.xp.zeros(grid.shape, bool)
    for axis, size in enumerate(grid.shape):
        if size > 1:
            border[(*[slice(None)] * axis, slice(None, None, size - 1))] = True
    return border
