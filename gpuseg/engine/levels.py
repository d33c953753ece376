"""One outer iteration on one grid: from a model's evidence to the next mask."""

import math

import numpy as np

from ..backends.protocol import Array, Faces, Rest, Tally
from ..image.problem import Problem
from ..models.energy import Energy, Evidence
from ..solvers.protocol import Stage
from ..statistics.sides import anchor
from .progress import Iteration
from .settings import Settings


class Level:
    """A stage's grid of cells, and the solver's front on it."""

    def __init__(
        self, problem: Problem, energy: Energy, stage: Stage, settings: Settings, mask: Array
    ) -> None:
        backend, labels, smooth = problem.backend, problem.labels, settings.smoothness > 0
        self.problem, self.energy, self.stage, self.price = (
            problem,
            energy,
            stage,
            energy.price_on(stage.cell),
        )
        self.factors = factors = problem.factors(stage.cell)
        self.grid = grid = problem.pooled(factors)
        self.is_coarse = grid is not problem

        # Forces go to the solver in units of one face's price.
        self.gain = stage.cell / (self.price.weight * (settings.smoothness or 1))
        self.faces = Faces(
            [smooth * stage.cell / step for step in grid.spacing],
            energy.edges(problem.picture, grid, factors) if energy.edges and smooth else None,
        )
        self.inertia = energy.inertia * self.gain if smooth and energy.inertia else 0.0
        self.prior = None if energy.prior is None else backend.pool(energy.prior, labels, factors, self.gain)
        marks = anchor(problem) if settings.connected else None
        self.anchor = None if marks is None else backend.pool(marks, labels, factors) > 0
        self.start = self.mask = mask
        self.rest: Rest | None = None
        self.cells = backend.pool(mask, labels, factors) > 0.5 if self.is_coarse else mask
        self.front = settings.solver.begin(grid, self.cells, self.faces if smooth else None, stage)

    def advance(self, evidence: Evidence) -> Array:
        """Move `mask` on, under the `evidence` that it gave. The tally stays on the backend."""
        backend, labels = self.problem.backend, self.problem.labels
        unit = self.energy.unit(self.price, self.problem, evidence, self.mask)
        bias = self.prior
        if self.inertia:
            toward_own_side = self.cells * np.float32(-2 * self.inertia) + np.float32(self.inertia)
            bias = toward_own_side if bias is None else bias + toward_own_side
        # The force is pooled and not the image, since means of pixels all look Gaussian.
        force = backend.pool(evidence.force, labels, self.factors, self.gain, unit, bias)

        previous, self.cells = self.cells, self.front.advance(force, self.stage.steps, self.rest)
        if self.anchor is not None:
            self.cells = backend.keep_touched(self.cells, self.anchor)
        tally = backend.tally(self.cells, previous, force, self.faces, self.grid.labels)
        self.mask = backend.expand(self.cells, labels, self.factors) if self.is_coarse else self.cells
        self.rest = Rest(tally, self.stage.tolerance)
        return tally

    def in_pixels(self, tally: Tally) -> Iteration:
        cell, changed = self.stage.cell, round(tally.changed) * math.prod(self.factors)
        return Iteration(tally.energy * cell ** (self.problem.dimensions - 1), changed, cell)
