"""The surroundings of a mark, as a small segmentation problem of their own."""

import math
from dataclasses import dataclass, replace
from typing import Self

from ..backends.protocol import Array, Label
from ..caching import lazy
from ..engine.descent import Descent
from ..engine.progress import Log
from ..engine.settings import check_settings
from ..image.hints import Hints, Window
from ..image.inputs import check_inputs
from ..image.loading import load
from ..image.picture import Picture
from ..image.pixels import Pixels, mean_side
from ..image.problem import Problem
from ..models import Guided
from ..models.energy import Energy, Price
from ..models.guided import RECIPE
from ..solvers import Convex
from ..statistics.measures import WHITE_GRAIN, grain
from ..statistics.weights import GradientWeights, contrast_weights
from .canvas import Canvas
from .marks import Region

STEPS, BINS = 50, 32
CELLS = {2: 64, 3: 20}
"""Across a click's patch, at most."""
CELLS_FOR_STROKES = {2: 256, 3: 48}


@dataclass(frozen=True)
class _Disputed(Guided):
    """`Guided`, with the prior and the price that an edit gives it."""

    def energy_with(self, problem: Problem, prior: Array | None, price: float) -> Energy:
        picture, prices = problem.picture, (Price(1, price / (problem.dimensions - 1)),)
        edges = GradientWeights.of(picture) if grain(picture) > WHITE_GRAIN else contrast_weights
        return Energy(self._statistics(problem, RECIPE), prices, prior=prior, edges=edges)


@dataclass(frozen=True, eq=False)
class Patch:
    """A window of a canvas, on a grid of cells. Its object is the side that the mark asks for."""

    canvas: Canvas
    mark: Region
    adds: bool
    window: Window
    cell: int

    @classmethod
    def around(cls, canvas: Canvas, mark: Region, adds: bool, reach: float, cell: float) -> Self:
        """On cells of about this side: finer if the image is small, and coarser if the mark is long."""
        window, dimensions = canvas.around(mark.window, reach + 1), canvas.dimensions
        side = mean_side(tuple(each.stop - each.start for each in window), canvas.spacing)
        cell = max(min(cell, side / CELLS[dimensions]), side / CELLS_FOR_STROKES[dimensions])
        return cls(canvas, mark, adds, window, math.ceil(cell))

    @lazy
    def pixels(self) -> Pixels:
        canvas = self.canvas
        return Pixels(canvas.backend, canvas.labels[self.window].copy(), canvas.spacing, canvas.complete)

    @lazy
    def factors(self) -> tuple[int, ...]:
        return self.pixels.factors(self.cell)

    @lazy
    def grid(self) -> Pixels:
        return self.pixels.pooled(self.factors)

    @lazy
    def picture(self) -> Picture:
        """On a scale of its own, so that a faint object has as much contrast as a bright one."""
        backend, xp = self.canvas.backend, self.canvas.backend.xp
        terrain = xp.ascontiguousarray(self.canvas.terrain[(slice(None), *self.window)])
        cells = backend.pool(terrain, self.pixels.labels, self.factors)
        cells = cells if self.grid.complete else xp.where(self.grid.counted, cells, math.nan)
        inputs = check_inputs(cells, backend, channel_axis=0, spacing=self.grid.spacing)
        return load(inputs, backend, clean=False).picture

    @lazy
    def marked(self) -> Array:
        return self._cells_of(self.mark.within(self.window, self.canvas.backend), 0)

    @lazy
    def disputed_pixels(self) -> Array:
        return (self.canvas.mask[self.window] != self.adds) & self.pixels.counted

    @lazy
    def disputed(self) -> Array:
        """The cells on the side that the mark speaks against. Only they can change."""
        return self._cells_of(self.disputed_pixels, 0.5) | self.marked

    @lazy
    def pinned(self) -> Array:
        """The cells that earlier marks keep on the disputed side."""
        opposed = self.pixels.labels == (Label.BACKGROUND if self.adds else Label.OBJECT)
        return self._cells_of(opposed, 0) & ~self.marked

    @property
    def rim(self) -> Array:
        """The outermost cells, where the image goes on beyond them."""
        return self._outermost(on_border=False)

    @property
    def border(self) -> Array:
        """The outermost cells, where the image ends."""
        return self._outermost(on_border=True)

    def distance_to(self, cells: Array) -> Array:
        """Signed, in pixels of the canvas's finest axis."""
        return self.canvas.backend.signed_distance(cells, self.grid.spacing)

    def solve(self, start: Array, prior: Array, barred: Array, price: float, refines: bool = False) -> Array:
        """The cells that change side, by the densities of the two sides once `start` has changed.

        `price` is in nats for a face, and none of the cells that are `barred` changes.
        """
        problem = self._problem(barred)
        return self._descend(problem, _Disputed(BINS).energy_with(problem, prior, price), start, refines)

    def like_mark(self, barred: Array, price: float) -> Array:
        """As `solve`, by the densities of the marked cells and of all others."""
        problem = self._problem(barred)
        energy = _Disputed(BINS).energy_with(problem, None, price)
        fixed = replace(energy, source=energy.criterion(self.picture, self.marked))
        return self._descend(problem, fixed, self.marked, refines=False)

    def _problem(self, barred: Array) -> Problem:
        picture, backend = self.picture, self.canvas.backend
        kept = (self.pinned | barred).astype("uint8") * Label.BACKGROUND
        labels = backend.xp.where(~self.disputed | self.marked, Label.OBJECT, kept) | picture.labels
        return Problem(backend, labels, picture.spacing, picture.complete, picture, Hints(), "auto")

    def _descend(self, problem: Problem, energy: Energy, start: Array, refines: bool) -> Array:
        """Only what joins the mark counts. A second round of fitting helps an edge, but misleads a search."""
        backend = problem.backend
        settings = check_settings(solver=Convex(STEPS), backend=backend)
        start = backend.expand(start, problem.labels, (1,) * start.ndim)
        found = Descent(problem, energy, settings, Log(most=2 if refines else 1), None).run(start, refines)
        return backend.keep_touched(found.mask & self.disputed, self.marked)

    def _outermost(self, on_border: bool) -> Array:
        cells = self.canvas.backend.xp.zeros(self.grid.shape, bool)
        for axis, (side, size) in enumerate(zip(self.window, self.canvas.shape, strict=True)):
            for end, is_border in (0, side.start == 0), (-1, side.stop == size):
                if is_border == on_border and size > 1:
                    cells[(*[slice(None)] * axis, end)] = True
        return cells

    def _cells_of(self, mask: Array, share: float) -> Array:
        return self.canvas.backend.pool(mask, self.pixels.labels, self.factors) > share
