"""The log ratio of densities, with a prior from the hint and a boundary that prefers edges."""

from dataclasses import dataclass

from ..backends.protocol import Array, SpeedForm
from ..image.problem import Problem
from ..statistics.weights import contrast_weights
from .densities import DensityModel, Recipe
from .energy import Criterion, Energy, Price, Statistics, halving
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

    has_bounded_reach = False

    def find_start(self, problem: Problem) -> Array | None:
        if not problem.hints.locate_object:
            raise ValueError("model Guided needs a hint: init, box or object seeds")
        return hint_prior(problem).start

    def energy(self, problem: Problem, start: Array) -> Energy:
        return self.energy_from(self._statistics(problem, RECIPE), problem)

    def energy_from(self, source: Statistics | Criterion, problem: Problem) -> Energy:
        """With statistics that may come from another image."""
        prior = hint_prior(problem)
        coarsest = cell_for(prior.size, COARSE_CELLS)
        price = PRICE * max(prior.size, 1) / coarsest / (problem.dimensions - 1)
        prices = tuple(Price(cell, price * cell) for cell in halving(coarsest))
        return Energy(source, prices, prior=prior.force, edges=contrast_weights)
