"""The log ratio of densities, with a prior from the hint and a boundary that prefers edges."""

from dataclasses import dataclass
from functools import partial

from ..backends.protocol import Array, SpeedForm
from ..engine.energy import Energy, Stage
from ..image.problem import Problem
from ..statistics.edges import contrast_weights
from .densities import DensityModel, Recipe
from .priors import cell_for, hint_prior

RECIPE = Recipe(SpeedForm.LOG_RATIO)
COARSE_CELLS = 80
"""The object is at most this many cells across on the first grid."""
PRICE = 0.22
"""Of a face, in nats for each cell of the object's width."""


@dataclass(frozen=True)
class Guided(DensityModel):
    """Cut a hinted object out of a cluttered scene, such as a photograph or an ultrasound image.

    It needs `init`, `box` or object `seeds`.

    Parameters
    ----------
    bins, bandwidth, features
        As for `Bhattacharyya`.
    """

    bins: int = 128

    def find_start(self, problem: Problem) -> Array | None:
        if not problem.hints.locate_object:
            raise ValueError("model Guided needs a hint: init, box or object seeds")
        return hint_prior(problem).start

    def energy(self, problem: Problem, start: Array) -> Energy:
        prior = hint_prior(problem)
        coarsest = cell_for(prior.size, COARSE_CELLS)
        price = PRICE * max(prior.size, 1) / coarsest / (problem.dimensions - 1)
        stages = [Stage(coarsest, price * coarsest, rounds=8, steps=60, tolerance=0.02)]
        while (cell := stages[-1].cell // 2) >= 1:
            stages.append(Stage(cell, price * cell, steps=30, tolerance=0.1, refines=True))
        return Energy(
            self._evidence(problem, RECIPE),
            tuple(stages),
            prior=prior.force,
            edges=partial(contrast_weights, problem),
        )
